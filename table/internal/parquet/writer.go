package parquet

import (
	"fmt"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/trellis-go/hmm/table/internal/frame"
)

const (
	groupBytes      = 64 << 20
	groupRows       = 1 << 20 // lets other programs share out a narrow table
	dictionaryBytes = 1 << 20
	stepRows        = 1 << 10 // keeps the values in the processor's cache
	stepValues      = 1 << 18 // between looks at the size of the group
)

type writer struct {
	out            *parquet.GenericWriter[any]
	fields         []parquet.Field
	values         []parquet.Value
	symbols        []byte // which the values may refer to
	rows, groupRow int
	groupStart     int64
}

// An orderedGroup keeps its fields in their order. The library's sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// NewWriter returns a writer of optional columns, compressed with Snappy.
func NewWriter(out io.Writer, headings []frame.Heading) (frame.Writer, error) {
	if len(headings) > parquet.MaxColumnIndex {
		return nil, fmt.Errorf("cannot have more than %d columns; write CSV", parquet.MaxColumnIndex)
	}
	root := orderedGroup{Group: parquet.Group{}}
	for _, h := range headings {
		if !utf8.ValidString(h.Name) || root.Group[h.Name] != nil {
			return nil, fmt.Errorf("cannot have the column %q: names must be distinct and UTF-8", h.Name)
		}
		node := parquet.Optional(parquet.Leaf(storedType(h.Type)))
		if h.Form == frame.Times && h.Tick != frame.Day { // Snappy is slow on them, and gains little
			node = parquet.Encoded(node, &parquet.DeltaBinaryPacked)
		}
		root.Group[h.Name], root.fields = node, append(root.fields, parquet.Group{h.Name: node}.Fields()...)
	}
	pageBytes := min(parquet.DefaultPageBufferSize, groupBytes/(len(headings)+1))
	return &writer{fields: root.fields, out: parquet.NewGenericWriter[any](out,
		parquet.NewSchema("schema", root), &parquet.WriterConfig{CreatedBy: "hmm"},
		parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(1), parquet.DataPageStatistics(false),
		parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.RLEDictionary), parquet.DictionaryMaxBytes(dictionaryBytes),
		parquet.PageBufferSize(pageBytes), parquet.ColumnPageBuffers(parquet.NewChunkBufferPool(pageBytes)),
	)}, nil
}

func (w *writer) Close() error { return w.out.Close() }

func (w *writer) Write(b *frame.Batch) error {
	step := min(stepRows, stepValues/(len(w.fields)+1))
	for first := 0; first < b.Rows; first += step {
		w.values = slices.Grow(w.values[:0], step)[:min(step, b.Rows-first)]
		for k, to := range w.out.ColumnWriters() {
			if at, err := w.convert(&b.Columns[k], first, w.fields[k].Type()); err != nil {
				return &frame.Error{Row: w.rows + at + 1, Column: w.fields[k].Name(), Err: err}
			} else if _, err := to.WriteRowValues(w.values); err != nil {
				return err
			}
		}
		if w.rows += len(w.values); w.rows-w.groupRow >= groupRows || w.out.Size()-w.groupStart >= groupBytes {
			if err := w.out.Flush(); err != nil {
				return err
			}
			w.groupRow, w.groupStart = w.rows, w.out.Size()
		}
	}
	return nil
}

// convert sets the values to the rows from first on. With an error it returns the index at fault.
func (w *writer) convert(from *frame.Column, first int, stored parquet.Type) (at int, err error) {
	logical, factor, most := logicalOf(stored), int64(1), int64(math.MaxInt64)
	switch logical := logical.(type) {
	case *format.DateType:
		most = math.MaxInt32
	case *format.TimestampType:
		factor = int64(from.Tick / logical.Unit.Value.Duration())
		most /= factor
	}
	w.symbols = w.symbols[:0]
	for k := range w.values {
		row, v, ok := first+k, &w.values[k], true
		switch {
		case from.IsMissing(row):
			*v = parquet.NullValue()
			continue
		case from.Form == frame.Floats && from.Single:
			*v = parquet.FloatValue(float32(from.Floats[row]))
		case from.Form == frame.Floats:
			*v = parquet.DoubleValue(from.Floats[row])
		case from.Form == frame.Cells:
			ok = parse(v, from.Cell(row, nil).Text, stored, logical)
		case from.Form == frame.Coded:
			start := len(w.symbols)
			w.symbols = append(w.symbols, from.Symbols[from.Codes[row]]...)
			ok = parse(v, w.symbols[start:], stored, logical)
		default: // the library narrows it to the column's type
			*v, ok = parquet.Int64Value(from.Wholes[row]*factor), max(from.Wholes[row], ^from.Wholes[row]) <= most
		}
		if v.SetDefinitionLevel(1); !ok {
			return k, misfit(from.Cell(row, new([]byte)).Text, stored)
		}
	}
	return 0, nil
}

func misfit(text []byte, stored parquet.Type) error {
	if !utf8.Valid(text) {
		return fmt.Errorf("%.40q is not UTF-8, which text in a Parquet file must be", text)
	}
	return fmt.Errorf("%.40q does not fit the column's type, %v", text, stored)
}
