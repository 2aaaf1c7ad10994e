package parquet

import (
	"time"

	"github.com/parquet-go/parquet-go/format"

	"github.com/trellis-go/hmm/table/internal/frame"
)

var (
	stringStorage = storage{physical: format.ByteArray, annotation: annotation{meaning: asString}}
	jsonStorage   = storage{physical: format.ByteArray, annotation: annotation{meaning: asJSON}}
)

// typeOf returns the type in which the reader gives a leaf.
func typeOf(s storage, f *footer[rowGroup], leaf int) frame.Type {
	switch {
	case s.physical == format.Boolean:
		return frame.Type{Form: frame.Bools}
	case s.physical == format.Double:
		return frame.Type{Form: frame.Floats}
	case s.physical == format.Float, s.meaning == asFloat16:
		return frame.Type{Form: frame.Floats, Single: true}
	case s.physical == format.Int96 && isFromSpark(f.Notes):
		// Spark has no finer instants, and nanoseconds would not reach the years 1 and 9999.
		return frame.Type{Form: frame.Times, Tick: time.Microsecond, UTC: true}
	case s.physical == format.Int96:
		return frame.Type{Form: frame.Times, Tick: time.Nanosecond}
	case s.meaning == asTimestamp:
		return frame.Type{Form: frame.Times, Tick: s.tick, UTC: s.utc}
	case s.meaning == asDate:
		return frame.Type{Form: frame.Times, Tick: frame.Day}
	case s.meaning == asString, s.meaning == asNull:
		return frame.Type{Form: frame.Cells}
	case s == storage{physical: format.Int64}:
		return frame.Type{Form: frame.Wholes}
	case s.isPlainNumber() && (!s.isUint64() || fitsInt64(f.Groups, leaf)):
		return frame.Type{Form: frame.Wholes, Origin: s}
	}
	return frame.Type{Form: frame.Cells, Origin: s}
}

// storageFor returns how the writer keeps a column. It heeds an origin that still suits the form.
func storageFor(t frame.Type) storage {
	origin, known := t.Origin.(storage)
	switch {
	case t.Form == frame.Bools:
		return storage{physical: format.Boolean}
	case t.Form == frame.Floats && t.Single:
		return storage{physical: format.Float}
	case t.Form == frame.Floats:
		return storage{physical: format.Double}
	case t.Form == frame.Times && t.Tick == frame.Day:
		return storage{physical: format.Int32, annotation: annotation{meaning: asDate}}
	case t.Form == frame.Times:
		return storage{physical: format.Int64, annotation: annotation{meaning: asTimestamp, tick: tickOf(unitFor(t.Tick)), utc: t.UTC}}
	case t.Form == frame.Wholes && known && origin.isPlainNumber():
		return origin
	case t.Form == frame.Wholes:
		return storage{physical: format.Int64}
	case known && (!origin.isPlainNumber() || origin.isUint64()):
		return origin
	}
	return stringStorage
}

func (s storage) isPlainNumber() bool {
	return s.isWhole() && (s.meaning == asStored || s.meaning == asInteger)
}

// cellKind is the kind of the cells in which the values come, if they do.
func (s storage) cellKind() frame.Kind {
	switch s.meaning {
	case asInteger, asDecimal:
		return frame.Number
	case asNull:
		return frame.Missing
	}
	return frame.Text
}
