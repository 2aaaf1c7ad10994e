package parquet

import (
	"slices"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A storage is how a file keeps the values of a leaf. It serves as the Origin of a column.
type storage struct {
	physical format.Type
	length   int32 // of an array of fixed length
	annotation
}

// An annotation is Parquet's logical type, in a form that is comparable.
type annotation struct {
	meaning          meaning
	bits             int8 // of an integer
	unsigned         bool
	precision, scale int32 // of a decimal
	tick             time.Duration
	utc              bool
}

type meaning uint8

const (
	asStored meaning = iota
	asString
	asJSON
	asInteger
	asDecimal
	asDate
	asTimeOfDay
	asTimestamp
	asUUID
	asFloat16
	asNull
)

// maxDigits is twice what any known writer allows a decimal.
const maxDigits = 152

// convertedTypes are the older annotations, which some programs still go by.
var convertedTypes = [...]annotation{
	deprecated.UTF8:            {meaning: asString},
	deprecated.Enum:            {meaning: asString},
	deprecated.Json:            {meaning: asJSON},
	deprecated.Date:            {meaning: asDate},
	deprecated.TimeMillis:      {meaning: asTimeOfDay, tick: time.Millisecond, utc: true},
	deprecated.TimeMicros:      {meaning: asTimeOfDay, tick: time.Microsecond, utc: true},
	deprecated.TimestampMillis: {meaning: asTimestamp, tick: time.Millisecond, utc: true},
	deprecated.TimestampMicros: {meaning: asTimestamp, tick: time.Microsecond, utc: true},
	deprecated.Int8:            {meaning: asInteger, bits: 8},
	deprecated.Int16:           {meaning: asInteger, bits: 16},
	deprecated.Uint8:           {meaning: asInteger, bits: 8, unsigned: true},
	deprecated.Uint16:          {meaning: asInteger, bits: 16, unsigned: true},
	deprecated.Uint32:          {meaning: asInteger, bits: 32, unsigned: true},
	deprecated.Uint64:          {meaning: asInteger, bits: 64, unsigned: true},
}

// storageOf ignores an annotation that is unknown, says nothing new or does not suit the values.
func storageOf(e *format.SchemaElement) storage {
	s := storage{physical: e.Type.V, annotation: annotationOf(e)}
	if s.physical == format.FixedLenByteArray {
		s.length = e.TypeLength.V
	}
	if !s.suitsAnnotation() {
		s.annotation = annotation{}
	}
	return s
}

func annotationOf(e *format.SchemaElement) annotation {
	switch t := e.LogicalType.Value.(type) {
	case *format.StringType, *format.EnumType:
		return annotation{meaning: asString}
	case *format.JsonType:
		return annotation{meaning: asJSON}
	case *format.IntType:
		return annotation{meaning: asInteger, bits: t.BitWidth, unsigned: !t.IsSigned}
	case *format.DecimalType:
		return annotation{meaning: asDecimal, precision: t.Precision, scale: t.Scale}
	case *format.DateType:
		return annotation{meaning: asDate}
	case *format.TimeType:
		return annotation{meaning: asTimeOfDay, tick: tickOf(t.Unit), utc: t.IsAdjustedToUTC}
	case *format.TimestampType:
		return annotation{meaning: asTimestamp, tick: tickOf(t.Unit), utc: t.IsAdjustedToUTC}
	case *format.UUIDType:
		return annotation{meaning: asUUID}
	case *format.Float16Type:
		return annotation{meaning: asFloat16}
	case *format.NullType:
		return annotation{meaning: asNull}
	}
	switch converted, ok := e.ConvertedType.Get(); {
	case ok && converted == deprecated.Decimal:
		return annotation{meaning: asDecimal, precision: e.Precision.V, scale: e.Scale.V}
	case ok && uint(converted) < uint(len(convertedTypes)):
		return convertedTypes[converted]
	}
	return annotation{}
}

func (s storage) suitsAnnotation() bool {
	switch s.meaning {
	case asString, asJSON:
		return s.physical == format.ByteArray
	case asInteger:
		return s.physical == format.Int32 && (s.bits == 8 || s.bits == 16 || s.bits == 32 && s.unsigned) ||
			s.physical == format.Int64 && s.bits == 64 && s.unsigned
	case asDecimal:
		return (s.isWhole() || s.isArray()) && 0 <= s.scale && s.scale <= s.precision && s.precision <= maxDigits
	case asDate:
		return s.physical == format.Int32
	case asTimeOfDay:
		return s.isWhole() && s.tick > 0
	case asTimestamp:
		return s.physical == format.Int64 && s.tick > 0
	case asUUID:
		return s.length == 16
	case asFloat16:
		return s.length == 2
	}
	return s.isWhole() || s.isArray()
}

func (s storage) isWhole() bool  { return s.physical == format.Int32 || s.physical == format.Int64 }
func (s storage) isUint64() bool { return s.unsigned && s.bits == 64 }

func (s storage) isArray() bool {
	return s.physical == format.ByteArray || s.physical == format.FixedLenByteArray
}

// element describes an optional column to other programs.
func (s storage) element(name string) format.SchemaElement {
	e := format.SchemaElement{Name: name, Type: thrift.New(s.physical), RepetitionType: thrift.New(format.Optional)}
	if s.length > 0 {
		e.TypeLength.Set(s.length)
	}
	if k := slices.Index(convertedTypes[:], s.annotation); k >= 0 && s.meaning != asStored {
		e.ConvertedType.Set(deprecated.ConvertedType(k))
	}
	switch logical := &e.LogicalType.Value; s.meaning {
	case asString:
		*logical = &format.StringType{}
	case asJSON:
		*logical = &format.JsonType{}
	case asInteger:
		*logical = &format.IntType{BitWidth: s.bits, IsSigned: !s.unsigned}
	case asDecimal:
		*logical = &format.DecimalType{Precision: s.precision, Scale: s.scale}
		e.ConvertedType, e.Precision, e.Scale = thrift.New(deprecated.Decimal), thrift.New(s.precision), thrift.New(s.scale)
	case asDate:
		*logical = &format.DateType{}
	case asTimeOfDay:
		*logical = &format.TimeType{Unit: unitFor(s.tick), IsAdjustedToUTC: s.utc}
	case asTimestamp:
		*logical = &format.TimestampType{Unit: unitFor(s.tick), IsAdjustedToUTC: s.utc}
	case asUUID:
		*logical = &format.UUIDType{}
	}
	return e
}

// tickOf returns 0 for a unit that is unknown.
func tickOf(unit format.TimeUnit) time.Duration {
	if unit.Value == nil {
		return 0
	}
	return unit.Value.Duration()
}

// unitFor returns the longest unit that divides tick.
func unitFor(tick time.Duration) format.TimeUnit {
	switch {
	case tick%time.Millisecond == 0:
		return format.TimeUnit{Value: &format.MilliSeconds{}}
	case tick%time.Microsecond == 0:
		return format.TimeUnit{Value: &format.MicroSeconds{}}
	}
	return format.TimeUnit{Value: &format.NanoSeconds{}}
}
