package hmm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
)

// A Sampler simulates a model row by row. Columns that the model is given stay at their Typical values,
// which also stand in for lags before the first row. It is for one goroutine at a time.
type Sampler struct {
	model  *Model
	random *rand.Rand
	start  simplex.Lottery
	moves  []simplex.Lottery // by node, over its targets
	to     [][]int32
	node   int32 // -1 before a sequence's first row
	past   past

	row, values []float64 // by column, and by field
}

// Sampler returns a sampler at the start of a sequence. The same seed gives the same rows.
func (m *Model) Sampler(seed uint64) *Sampler {
	s := &Sampler{model: m, random: rand.New(rand.NewPCG(seed, 0)), node: -1}
	if !m.made() {
		return s
	}
	s.start, s.moves, s.to = simplex.NewLottery(m.graph.Start()), make([]simplex.Lottery, m.Nodes()), make([][]int32, m.Nodes())
	s.past, s.row, s.values = m.newPast(), make([]float64, len(m.columns)), make([]float64, len(m.fields))
	s.Restart()
	for _, e := range m.graph.Edges() {
		s.moves[e.From], s.to[e.From] = s.moves[e.From].With(e.Probability), append(s.to[e.From], int32(e.To))
	}
	return s
}

// Restart begins a new sequence.
func (s *Sampler) Restart() {
	s.node = -1
	for _, f := range s.model.orZero().fields {
		if f.Lag > 0 {
			kernel.Fill(s.past[f.inPast:][:f.Lag], f.Typical)
		}
	}
}

// Next returns the next rows of the sequence, with a column for each of [Model.Fields], and the
// states that produced them. An [Ending] or [Varying] chain needs [Model.SampleLike].
func (s *Sampler) Next(rows int) (*Data, []int32) {
	if rows < 0 || rows > math.MaxInt32 {
		return malformed(fmt.Errorf("cannot draw %d rows at once", rows)), nil
	}
	if !s.model.made() {
		return malformed(errNoModel), nil
	}
	if _, varies := s.model.weigher.weigher.(*varying); varies || s.model.ends != nil {
		return malformed(errors.New("this chain's moves depend on the rows to come, so it can only be simulated whole")), nil
	}
	columns, states := s.model.blankColumns(rows), make([]int32, rows)
	for t := range states {
		if s.node < 0 {
			s.node = int32(s.start.Draw(s.random))
		} else {
			s.node = s.to[s.node][s.moves[s.node].Draw(s.random)]
		}
		states[t] = int32(s.model.graph.StateOf(int(s.node)))
		s.emit(columns, t, int(s.node))
	}
	return Sequence(columns...), states
}

// blankColumns are missing where the model emits them, and else typical.
func (m *Model) blankColumns(rows int) []Column {
	columns := make([]Column, len(m.columns))
	for k, f := range m.columns {
		switch {
		case f.Symbolic:
			columns[k] = Coded(f.Column, slices.Clone(f.Symbols), slices.Repeat([]int32{-1}, rows))
		case f.Given:
			columns[k] = Numbers(f.Column, slices.Repeat([]float64{f.Typical}, rows)...)
		default:
			columns[k] = Numbers(f.Column, slices.Repeat([]float64{math.NaN()}, rows)...)
		}
	}
	return columns
}

// emit draws the values at t.
func (s *Sampler) emit(columns []Column, t, node int) {
	for k := range columns {
		if s.model.columns[k].Given {
			s.row[k] = columns[k].numbers[t]
		}
	}
	s.model.draw(s.row, s.values, s.past, node, s.random)
	for k := range columns {
		if c := &columns[k]; c.symbolic {
			c.codes[t] = int32(s.row[k])
		} else if !s.model.columns[k].Given {
			c.numbers[t] = s.row[k]
		}
	}
}

// draw completes a row that has its given columns, and adds it to the past. Values is room for each field's.
func (m *Model) draw(row, values []float64, p past, node int, random *rand.Rand) {
	for _, f := range m.factors {
		own, fields := values[f.fields.start:f.fields.end], m.fields[f.fields.start:f.fields.end]
		if p.fill(own, fields, row); f.context != nil {
			f.context.SampleAfter(own, node, random)
		} else {
			f.Sample(own, m.graph.StateOf(node), random)
		}
		for k := range fields {
			if !fields[k].Given {
				row[fields[k].column] = own[k]
			}
		}
	}
	p.addRow(m, row)
}

// SampleLike draws sequences as long as those of some data, which also supplies any of the columns that
// the model is given. It heeds every kind of chain, at the cost of [Model.DrawPaths].
func (m *Model) SampleLike(ctx context.Context, like *Data, seed uint64, options ...Option) (*Data, [][]int32, error) {
	if !m.made() {
		return nil, nil, errNoModel
	}
	if err := like.Err(); err != nil {
		return nil, nil, err
	}
	d := &Data{columns: m.blankColumns(like.Rows()), bounds: like.bounds}
	for k, f := range m.columns {
		if f.Given && slices.ContainsFunc(like.columns, func(c Column) bool { return c.name == f.Column }) {
			var err error
			if d.columns[k], err = like.Column(f); err != nil {
				return nil, nil, err
			}
		}
	}
	draws, err := m.DrawPaths(ctx, d, 1, ^seed, options...)
	if err != nil {
		return nil, nil, err
	}
	s, paths := m.Sampler(seed), make([][]int32, d.Len())
	for sequence, draw := range draws {
		s.Restart()
		paths[sequence] = slices.Collect(draw)[0].States
		node := -1
		for position, state := range paths[sequence] {
			node, _, _ = m.graph.Move(node, int(state))
			s.emit(d.columns, d.bounds[sequence]+position, node)
		}
	}
	return d, paths, nil
}
