package parquet

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// origins makes equal types of two files compare as equal, which the library's pointers do not.
var origins sync.Map

// logicalOf takes a type of the library, or a frame's Origin.
func logicalOf(origin any) any {
	if t, ok := origin.(parquet.Type); ok && t.LogicalType() != nil {
		return t.LogicalType().Value
	}
	return nil
}

// suits is false where the library would decode the values as another type than they have.
func suits(t parquet.Type, stored format.Type) bool {
	const maxScale = 152 // twice what any known writer allows
	decimal, isDecimal := logicalOf(t).(*format.DecimalType)
	_, isNull := logicalOf(t).(*format.NullType)
	return isNull || t.Kind() == parquet.Kind(stored) && (!isDecimal || uint(decimal.Scale) <= maxScale)
}

func leafTypes(file *parquet.File) (types []frame.Type) {
	isSparks := func(note format.KeyValue) bool { return strings.HasPrefix(note.Key, "org.apache.spark.") }
	spark := slices.ContainsFunc(file.Metadata().KeyValueMetadata, isSparks)
	var visit func(*parquet.Column)
	visit = func(column *parquet.Column) {
		if column.Leaf() {
			types = append(types, typeOf(column.Type(), spark))
		}
		for _, child := range column.Columns() {
			visit(child)
		}
	}
	visit(file.Root())
	return types
}

func typeOf(t parquet.Type, spark bool) frame.Type {
	origin, _ := origins.LoadOrStore(fmt.Sprint(t, t.Kind(), t.Length()), t)
	switch logical := logicalOf(t).(type) {
	case *format.StringType, *format.EnumType, *format.NullType:
		return frame.Type{Form: frame.Cells}
	case *format.Float16Type:
		return frame.Type{Form: frame.Floats, Single: true}
	case *format.DateType:
		return frame.Type{Form: frame.Times, Tick: frame.Day}
	case *format.TimestampType:
		return frame.Type{Form: frame.Times, Tick: logical.Unit.Value.Duration(), UTC: logical.IsAdjustedToUTC}
	case *format.IntType: // the library gives it to plain integers too
		if logical.BitWidth < 64 {
			return frame.Type{Form: frame.Wholes, Origin: origin}
		} else if logical.IsSigned {
			return frame.Type{Form: frame.Wholes}
		}
	}
	switch kind := t.Kind(); {
	case kind == parquet.Boolean:
		return frame.Type{Form: frame.Bools}
	case kind == parquet.Double, kind == parquet.Float:
		return frame.Type{Form: frame.Floats, Single: kind != parquet.Double}
	case kind == parquet.Int96 && spark: // which has no finer instants, and reaches the years 1 and 9999
		return frame.Type{Form: frame.Times, Tick: time.Microsecond, UTC: true}
	case kind == parquet.Int96:
		return frame.Type{Form: frame.Times, Tick: time.Nanosecond}
	}
	return frame.Type{Form: frame.Cells, Origin: origin}
}

// storedType returns how the writer keeps a column.
func storedType(t frame.Type) parquet.Type {
	switch origin, known := t.Origin.(parquet.Type); {
	case known:
		return origin
	case t.Form == frame.Bools:
		return parquet.BooleanType
	case t.Form == frame.Wholes:
		return parquet.Int64Type
	case t.Form == frame.Floats && t.Single:
		return parquet.FloatType
	case t.Form == frame.Floats:
		return parquet.DoubleType
	case t.Form != frame.Times:
		return parquet.String().Type()
	case t.Tick == frame.Day:
		return parquet.Date().Type()
	case t.Tick%time.Millisecond == 0:
		return parquet.TimestampAdjusted(parquet.Millisecond, t.UTC).Type()
	case t.Tick%time.Microsecond == 0:
		return parquet.TimestampAdjusted(parquet.Microsecond, t.UTC).Type()
	}
	return parquet.TimestampAdjusted(parquet.Nanosecond, t.UTC).Type()
}
