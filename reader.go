package hmm

import (
	"math"
	"slices"
	"sync"

	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/trellis"
)

// A reader shows the emissions one tile of a source at a time, as [trellis.Reader] describes.
type reader struct {
	*source
	tile   [][]float64 // by field
	places []int       // where each step starts in a tile
	block  Block
	addend []float64
}

var idleReaders = sync.Pool{New: func() any { return new(reader) }}

func (s *source) Open() trellis.Reader {
	r := idleReaders.Get().(*reader)
	r.source, r.tile = s, slices.Grow(r.tile[:0], len(s.columns))[:len(s.columns)]
	return r
}

func (r *reader) Close() {
	r.source, r.block.Values = nil, nil
	idleReaders.Put(r)
}

func (r *reader) Seek(starts []int, steps int) {
	r.places = kernel.Multiples(r.places, steps, len(starts))
	used := steps * len(starts)
	size := kernel.Padded(used)
	for k, column := range r.columns {
		if cap(r.tile[k]) < size {
			r.tile[k] = kernel.Aligned(size)
		}
		values := r.tile[k][:size]
		r.tile[k] = values
		for pad := used; pad < size; pad++ {
			values[pad] = math.NaN()
		}
		if column.symbolic {
			kernel.Transpose(values, r.places, column.codes, starts)
			if column.recode.Values != nil {
				kernel.Lookup(kernel.Repeated(values, 1), values, column.recode, math.NaN())
			}
		} else {
			kernel.Transpose(values, r.places, column.numbers, starts)
		}
	}
}

func (r *reader) blockFor(f factor, m kernel.Matrix) *Block {
	b := &r.block
	b.Columns, b.Values, b.Stride, b.rows = r.tile[f.fields.start:f.fields.end], m.Values, m.Stride, m.Cols
	return b
}

func (r *reader) LogTerms(m kernel.Matrix, written func()) {
	for _, f := range r.model.factors {
		splitter, more := f.Density.(Splitter)
		if !more {
			f.LogDensities(r.blockFor(f, m))
			written()
		}
		for term := 0; more; term++ {
			more = splitter.LogTerm(r.blockFor(f, m), term)
			written()
		}
	}
}

func (r *reader) LogDensities(m kernel.Matrix) {
	first := r.model.factors[0]
	first.LogDensities(r.blockFor(first, m))
	for _, f := range r.model.factors[1:] {
		if len(r.addend) < m.Rows*m.Cols {
			r.addend = kernel.Aligned(m.Rows * m.Cols)
		}
		addend := kernel.Matrix{Values: r.addend, Rows: m.Rows, Cols: m.Cols, Stride: m.Cols}
		f.LogDensities(r.blockFor(f, addend))
		kernel.Add(m, m, addend)
	}
}

func (r *reader) Densities(m kernel.Matrix, offsets []float64) {
	if r.model.densities == nil {
		r.LogDensities(m)
		kernel.Exp(m, offsets, r.model.graph.LogFloor())
		return
	}
	table := r.model.densities()
	kernel.Lookup(m, r.tile[0], table, 1)
	table.Values = table.Values[m.Rows*table.Stride:]
	kernel.Lookup(kernel.Repeated(offsets, 1), r.tile[0], table, 0)
}

// tabulateSymbols fills [Model.densities] from a block that has each symbol once.
func (m *Model) tabulateSymbols() kernel.Matrix {
	states, symbols := len(m.states), len(m.fields[0].Symbols)
	table := kernel.NewTable(states+1, symbols)
	codes := make([]float64, table.Stride)
	for k := range codes {
		if codes[k] = float64(k); k >= symbols {
			codes[k] = math.NaN()
		}
	}
	r := reader{source: &source{model: m}, tile: [][]float64{codes}}
	logs := kernel.Matrix{Values: table.Values, Rows: states, Cols: table.Stride, Stride: table.Stride}
	r.LogDensities(logs)
	kernel.Exp(logs, table.Values[states*table.Stride:], m.graph.LogFloor())
	return table
}

func (r *reader) Accumulate(statistics []float64, weights kernel.Matrix) {
	for _, f := range r.model.factors {
		f.Accumulate(f.own(statistics), r.blockFor(f, weights))
	}
}
