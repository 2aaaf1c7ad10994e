package parquet

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// A flat is the [pager] of a column that has one value in each row.
type flat struct {
	pages              parquet.Pages
	page               parquet.Page
	values             parquet.ValueReader
	scratch            *[]parquet.Value
	symbols            []string // of the dictionary
	row, rows, present int      // present counts the rows so far that were not null
}

func isFlat(column *parquet.Column) bool { return column.Leaf() && !column.Repeated() }

func (f *flat) ready() (rows int, err error) {
	for f.row == f.rows {
		parquet.Release(f.page)
		if f.page, err = f.pages.ReadPage(); err != nil {
			return 0, cmp.Or(f.pages.Close(), err)
		}
		f.values, f.row, f.rows, f.present = f.page.Values(), 0, int(f.page.NumRows()), 0
	}
	return f.rows - f.row, nil
}

func (f *flat) take(to *frame.Column, rows int) error {
	first, data, dictionary, levels := f.row, f.page.Data(), f.page.Dictionary(), f.page.DefinitionLevels()
	coded := dictionary != nil && to.Origin == nil && dictionary.Type().Kind() == parquet.ByteArray
	if f.row += rows; !coded {
		*f.scratch = slices.Grow((*f.scratch)[:0], rows)[:rows]
		if n, err := f.values.ReadValues(*f.scratch); n < rows {
			return fmt.Errorf("%w: %w", errDamaged, cmp.Or(err, io.ErrUnexpectedEOF))
		}
		return addValues(to, *f.scratch)
	}
	for k := len(f.symbols); k < dictionary.Len(); k++ {
		f.symbols = append(f.symbols, string(dictionary.Index(int32(k)).ByteArray()))
	}
	to.Form, to.Symbols = frame.Coded, f.symbols
	for row, codes := first, data.Int32(); row < f.row; row++ {
		if levels != nil && levels[row] != 1 {
			to.Codes = append(to.Codes, -1)
		} else if code := codes[f.present]; uint(code) < uint(len(f.symbols)) {
			to.Codes, f.present = append(to.Codes, code), f.present+1
		} else {
			return fmt.Errorf("%w: a value is not in its dictionary", errDamaged)
		}
	}
	return nil
}

// addValues appends the library's values to a column of the type that [typeOf] gave.
func addValues(to *frame.Column, values []parquet.Value) (err error) {
	logical := logicalOf(to.Origin)
	for k := 0; k < len(values) && err == nil; k++ {
		switch v := &values[k]; {
		case to.Form == frame.Floats && v.Kind() == parquet.Double:
			to.Floats = append(to.Floats, v.Double())
		case to.Form == frame.Floats:
			to.Floats = append(to.Floats, float64(singleOf(v)))
		case to.Form == frame.Cells && v.IsNull():
			to.Add(frame.Missing, nil)
		case to.Form == frame.Cells:
			err = addCell(to, v, logical)
		case v.Kind() == parquet.Int96:
			err = addInt96(to, v)
		default:
			to.AddWhole(wholeOf(v, logical), v.IsNull())
		}
	}
	return err
}

func wholeOf(v *parquet.Value, logical any) int64 {
	if v.Kind() != parquet.Int32 {
		return v.Int64()
	} else if integer, ok := logical.(*format.IntType); ok && !integer.IsSigned {
		return int64(v.Uint32())
	}
	return int64(v.Int32())
}

func singleOf(v *parquet.Value) float32 {
	if v.IsNull() {
		return float32(math.NaN())
	} else if v.Kind() == parquet.Float {
		return v.Float()
	}
	half := uint32(binary.LittleEndian.Uint16(v.ByteArray()))
	bits := half>>15<<31 | half&0x7fff<<13
	if half>>10&31 == 31 { // infinite, or NaN
		bits |= 0xff << 23
	}
	return math.Float32frombits(bits) * 0x1p112 // the difference of the exponents' biases
}

// addInt96 converts the nanoseconds of a day, and then its Julian number.
func addInt96(to *frame.Column, v *parquet.Value) error {
	const julian1970 = 2440588
	days, perDay := int64(int32(v.Int96()[2]))-julian1970, int64(frame.Day/to.Tick)
	if max(days, -days) >= math.MaxInt64/perDay {
		return fmt.Errorf("has an INT96 time that is %d days from 1970, which cannot be read", days)
	}
	to.AddWhole(days*perDay+v.Int96().Int64()/int64(to.Tick), false)
	return nil
}
