package hmm

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/trellis"
)

// A stream is what a [Filter], a [Smoother] and a [Decoder] all keep of their rows.
type stream struct {
	model  *Model
	past   past
	length int
	log    trellis.Sum // of what the recursion has divided by
}

func (m *Model) newStream() stream { return stream{model: m, past: m.orZero().newPast()} }

// A desk is the memory that a row is worked on in. Streams borrow one for each row, and so stay small.
type desk struct {
	trellis.Live
	reader rowReader
	values []float64 // by field
}

// A rowReader has just one row, and is always there.
type rowReader struct {
	reader
	only Density // unless the densities have other parts too
}

func (*rowReader) Seek([]int, int) {}

// LogDensities takes a short cut for the commonest models, whose row costs about as much as the long way.
func (r *rowReader) LogDensities(m kernel.Matrix) {
	if r.only == nil {
		r.reader.LogDensities(m)
		return
	}
	b := &r.block
	b.Columns, b.Values, b.Stride, b.rows = r.tile, m.Values, m.Stride, 1
	r.only.LogDensities(b)
}

var idleDesks = sync.Pool{New: func() any { return &desk{reader: rowReader{reader: reader{source: new(source)}}} }}

func (m *Model) borrowDesk() *desk {
	d := idleDesks.Get().(*desk)
	if r := &d.reader; r.model != m {
		r.model, r.tile, d.values = m, r.tile[:0], slices.Grow(d.values[:0], len(m.fields))[:len(m.fields)]
		for k := range d.values {
			r.tile = append(r.tile, d.values[k:k+1])
		}
		if r.only = nil; len(m.factors) == 1 && !m.graph.IsGrouped() {
			r.only = m.factors[0].Density
		}
		d.Use(m.graph, r, m.ends != nil) // since an end state may be one that is all but ruled out
	}
	return d
}

func (d *desk) giveBack() { idleDesks.Put(d) }

// open returns a desk that has the stream's next row on it.
func (s *stream) open(row []float64) (*desk, error) {
	m := s.model
	if !m.made() {
		return nil, errNoModel
	}
	if len(row) != len(m.columns) {
		return nil, &DataError{Row: -1, Cause: fmt.Sprintf("the row has %d values, but the model reads %d columns", len(row), len(m.columns))}
	}
	for k, x := range row {
		if c := &m.columns[k]; c.Symbolic && !math.IsNaN(x) && !(x >= 0 && x < float64(len(c.Symbols)) && x == math.Trunc(x)) {
			return nil, &DataError{c.Column, s.length, fmt.Sprintf("%v is not the code of one of the model's %d symbols", x, len(c.Symbols))}
		}
	}
	for k := m.weigher.place.fields.start; k < m.weigher.place.fields.end; k++ {
		if cause := covariateFault(row[m.fields[k].column]); cause != "" {
			return nil, &DataError{m.fields[k].Column, s.length, cause}
		}
	}
	d := m.borrowDesk()
	s.past.fill(d.values, m.fields, row)
	return d, nil
}

// accept moves the stream past a row, unless the recursion has found that impossible.
func (s *stream) accept(row []float64, log float64) error {
	if math.IsInf(log, -1) {
		return s.refusal(row)
	}
	s.past.addRow(s.model, row)
	s.log.Add(log)
	s.length++
	return nil
}

func (s *stream) refusal(row []float64) error {
	columns := s.model.blankColumns(1)
	for k, c := range columns {
		if !c.symbolic {
			c.numbers[0] = row[k]
		}
	}
	one, err := newSource(context.Background(), s.model, Sequence(columns...))
	if err == nil {
		err = one.check()
	}
	if fault, ok := err.(*DataError); ok {
		return &DataError{fault.Column, s.length, fault.Cause}
	}
	return &ImpossibleError{Position: s.length}
}

// Code returns the value that stands for a column's symbol in a stream's row. The empty string is missing.
func (m *Model) Code(column, symbol string) (float64, error) {
	fields := m.orZero().fields
	for k := range fields {
		f := &fields[k]
		switch code, known := f.code(symbol); {
		case f.Column != column || !f.Symbolic:
		case known:
			return float64(code), nil
		case symbol == "":
			return math.NaN(), nil
		default:
			return 0, &DataError{column, -1, fmt.Sprintf("has no symbol %q in the model", symbol)}
		}
	}
	return 0, &DataError{column, -1, "is not one of the model's columns of symbols"}
}

// StreamRows returns a function that gives any row of the data as a stream takes it. Each lasts until the next
// call. Like an index, the row must be below d.Rows.
func (m *Model) StreamRows(d *Data) (func(row int) []float64, error) {
	source, err := matchedSource(m, d)
	if err != nil {
		return nil, err
	}
	columns, values := make([]*sourceColumn, len(m.columns)), make([]float64, len(m.columns))
	for k, f := range m.fields {
		columns[f.column] = &source.columns[k]
	}
	return func(row int) []float64 {
		for k, c := range columns {
			values[k] = c.at(row)
		}
		return values
	}, nil
}
