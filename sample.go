package hmm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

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
}

// Sampler returns a sampler at the start of a sequence. The same seed gives the same rows.
func (m *Model) Sampler(seed uint64) *Sampler {
	s := &Sampler{model: m, random: rand.New(rand.NewPCG(seed, 0)), node: -1}
	if !m.made() {
		return s
	}
	s.start, s.moves, s.to = simplex.NewLottery(m.graph.Start()), make([]simplex.Lottery, m.Nodes()), make([][]int32, m.Nodes())
	for _, e := range m.graph.Edges() {
		s.moves[e.From], s.to[e.From] = s.moves[e.From].With(e.Probability), append(s.to[e.From], int32(e.To))
	}
	return s
}

// Restart begins a new sequence.
func (s *Sampler) Restart() { s.node, s.past = -1, nil }

// Next returns the next rows of the sequence, with a column for each of [Model.Fields], and the
// states that produced them. An [Ending] or [Varying] chain needs [Model.Simulate].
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
	row := make([]float64, len(s.model.fields))
	for t := range states {
		if s.node < 0 {
			s.node = int32(s.start.Draw(s.random))
		} else {
			s.node = s.to[s.node][s.moves[s.node].Draw(s.random)]
		}
		states[t] = int32(s.model.graph.StateOf(int(s.node)))
		s.emit(columns, t, int(states[t]), row)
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

// emit draws the values at t. Row is room for one value of each field.
func (s *Sampler) emit(columns []Column, t, state int, row []float64) {
	m := s.model
	for _, f := range m.factors {
		own, fields := row[f.fields.start:f.fields.end], m.fields[f.fields.start:f.fields.end]
		for k := range fields {
			if field := &fields[k]; field.Lag > 0 {
				own[k] = s.past.at(field.column, field.Lag, field.Typical)
			} else if field.Given {
				own[k] = columns[field.column].numbers[t]
			}
		}
		f.Sample(own, state, s.random)
		for k := range fields {
			if c := &columns[fields[k].column]; c.symbolic {
				c.codes[t] = int32(own[k])
			} else if !fields[k].Given {
				c.numbers[t] = own[k]
			}
		}
	}
	for k := 0; k < len(columns) && m.lags > 0; k++ {
		if !columns[k].symbolic {
			s.past.add(m, k, columns[k].numbers[t])
		}
	}
}

// Simulate draws sequences as long as those of some data, which also supplies any of the columns that
// the model is given. It heeds every kind of chain, at the cost of [Model.DrawPaths].
func (m *Model) Simulate(ctx context.Context, like *Data, seed uint64, options ...Option) (*Data, [][]int32, error) {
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
	s, paths, row := m.Sampler(seed), make([][]int32, d.Len()), make([]float64, len(m.fields))
	for sequence, draw := range draws {
		s.Restart()
		paths[sequence] = slices.Collect(draw)[0].States
		for position, state := range paths[sequence] {
			s.emit(d.columns, d.bounds[sequence]+position, int(state), row)
		}
	}
	return d, paths, nil
}
