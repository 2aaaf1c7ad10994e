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
	tiling
	block                   Block
	addend, byState, byNode kernel.Buffer
}

var idleReaders = sync.Pool{New: func() any { return new(reader) }}

func (s *source) Open() trellis.Reader { return s.open() }

func (s *source) open() *reader {
	r := idleReaders.Get().(*reader)
	r.source, r.tile = s, slices.Grow(r.tile[:0], len(s.columns))[:len(s.columns)]
	return r
}

func (r *reader) Close() {
	r.source = nil
	r.block.release()
	idleReaders.Put(r)
}

func (r *reader) Seek(starts []int, steps int) { r.seek(r.source, starts, steps) }

func (r *reader) blockFor(fields span, m kernel.Matrix) *Block {
	b := &r.block
	b.Columns, b.Values, b.Stride, b.rows = r.tile[fields.start:fields.end], m.Values, m.Stride, m.Cols
	return b
}

// states returns a matrix with a row for each state, in place of one with a row for each node.
func (r *reader) states(nodes kernel.Matrix) kernel.Matrix {
	if !r.model.graph.IsGrouped() {
		return nodes
	}
	return r.byState.Matrix(len(r.model.states), nodes.Cols)
}

func (r *reader) LogTerms(m kernel.Matrix, written func()) {
	states := r.states(m)
	spread := func() {
		r.model.graph.Spread(m, states)
		written()
	}
	for _, f := range r.model.factors {
		terms, more := f.Density.(splitter)
		if !more {
			f.LogDensities(r.blockFor(f.fields, states))
			spread()
		}
		for term := 0; more; term++ {
			more = terms.LogTerm(r.blockFor(f.fields, states), term)
			spread()
		}
	}
	if r.weighsNodes() {
		r.chainLogs(m)
		written()
	}
	for _, f := range r.model.factors {
		if f.context != nil {
			f.context.LogRatios(r.blockFor(f.fields, m))
			written()
		}
	}
}

func (r *reader) LogDensities(m kernel.Matrix) {
	if r.nodeLogs(m); r.weighsNodes() {
		weights := r.byNode.Matrix(m.Rows, m.Cols)
		r.chainLogs(weights)
		kernel.Add(m, m, weights)
	}
}

// nodeLogs writes the emissions' log-densities for each node.
func (r *reader) nodeLogs(m kernel.Matrix) {
	states := r.states(m)
	r.emissionLogs(states)
	r.model.graph.Spread(m, states)
	for k := 0; r.model.contextual && k < len(r.model.factors); k++ {
		if f := &r.model.factors[k]; f.context != nil {
			ratios := r.byNode.Matrix(m.Rows, m.Cols)
			f.context.LogRatios(r.blockFor(f.fields, ratios))
			kernel.Add(m, m, ratios)
		}
	}
}

// emissionLogs writes a row for each state.
func (r *reader) emissionLogs(m kernel.Matrix) {
	first := r.model.factors[0]
	first.LogDensities(r.blockFor(first.fields, m))
	for _, f := range r.model.factors[1:] {
		addend := r.addend.Matrix(m.Rows, m.Cols)
		f.LogDensities(r.blockFor(f.fields, addend))
		kernel.Add(m, m, addend)
	}
}

// weighsNodes reports whether the chain has a say in this tile's densities.
func (r *reader) weighsNodes() bool { return r.model.weigher.weigher != nil || len(r.lastRows) > 0 }

// chainLogs writes the log of each node's weight at each row, and rules out the ends that are not allowed.
func (r *reader) chainLogs(m kernel.Matrix) {
	if w := r.model.weigher; w.weigher != nil {
		w.logWeights(r.blockFor(w.place.fields, m))
	} else {
		for node := range m.Rows {
			clear(m.Row(node))
		}
	}
	for node, allowed := range r.model.ends {
		for k := 0; k < len(r.lastRows) && !allowed; k++ {
			m.Row(node)[r.lastRows[k]] = math.Inf(-1)
		}
	}
}

func (r *reader) Densities(m kernel.Matrix, offsets []float64) {
	if r.weighsNodes() || r.model.contextual {
		r.LogDensities(m)
		kernel.Exp(m, offsets, r.model.graph.LogFloor())
		return
	}
	states := r.states(m)
	if r.model.densities == nil {
		r.emissionLogs(states)
		kernel.Exp(states, offsets, r.model.graph.LogFloor())
	} else {
		table := r.model.densities()
		kernel.Lookup(states, r.tile[0], table, 1)
		table.Values = table.Values[states.Rows*table.Stride:]
		kernel.Lookup(kernel.Repeated(offsets, 1), r.tile[0], table, 0)
	}
	r.model.graph.Spread(m, states)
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
	r.emissionLogs(logs)
	kernel.Exp(logs, table.Values[states*table.Stride:], m.graph.LogFloor())
	return table
}

func (r *reader) Accumulate(statistics []float64, weights kernel.Matrix) {
	states := r.states(weights)
	if r.model.graph.IsGrouped() {
		r.model.graph.Fold(states, weights)
	}
	r.accumulate(statistics, states, weights)
}

// accumulate needs the weights of the nodes only if their densities differ within a state.
func (r *reader) accumulate(statistics []float64, states, weights kernel.Matrix) {
	for _, f := range r.model.factors {
		if f.Accumulate(f.own(statistics), r.blockFor(f.fields, states)); f.context != nil {
			f.context.AccumulateMoves(f.own(statistics), r.blockFor(f.fields, weights))
		}
	}
	if w := r.model.weigher; w.weigher != nil {
		w.accumulate(w.own(statistics), r.blockFor(w.place.fields, weights))
	}
}
