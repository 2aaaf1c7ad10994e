package hmm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm/internal/simplex"
)

// A Sampler simulates a model. It is for one goroutine at a time.
type Sampler struct {
	model  *Model
	random *rand.Rand
	start  simplex.Lottery
	moves  []simplex.Lottery // by state, over its targets
	to     [][]int32
	state  int32 // -1 before a sequence's first row
}

// Sampler returns a sampler at the start of a sequence. The same seed gives the same rows.
func (m *Model) Sampler(seed uint64) *Sampler {
	n := len(m.orZero().states)
	s := &Sampler{model: m, random: rand.New(rand.NewPCG(seed, 0)), state: -1}
	s.moves, s.to = make([]simplex.Lottery, n), make([][]int32, n)
	if !m.made() {
		return s
	}
	s.start = simplex.NewLottery(m.graph.Start())
	for _, e := range m.graph.Edges() {
		s.moves[e.From], s.to[e.From] = s.moves[e.From].With(e.Probability), append(s.to[e.From], int32(e.To))
	}
	return s
}

// Restart begins a new sequence.
func (s *Sampler) Restart() { s.state = -1 }

// Next returns the next rows of the sequence, with a column for each of [Model.Fields], and the
// states that produced them.
func (s *Sampler) Next(rows int) (*Data, []int32) {
	if rows < 0 || rows > math.MaxInt32 {
		return malformed(fmt.Errorf("cannot draw %d rows at once", rows)), nil
	}
	if !s.model.made() {
		return malformed(errNoModel), nil
	}
	columns := make([]Column, len(s.model.fields))
	for k, f := range s.model.fields {
		if f.Symbolic {
			columns[k] = Coded(f.Column, slices.Clone(f.Symbols), make([]int32, rows))
		} else {
			columns[k] = Numbers(f.Column, make([]float64, rows)...)
		}
	}
	states, values := make([]int32, rows), make([]float64, len(columns))
	for t := range states {
		if s.state < 0 {
			s.state = int32(s.start.Draw(s.random))
		} else {
			s.state = s.to[s.state][s.moves[s.state].Draw(s.random)]
		}
		states[t] = s.state
		for _, f := range s.model.factors {
			f.Sample(values[f.fields.start:f.fields.end], int(s.state), s.random)
		}
		for k, x := range values {
			if c := &columns[k]; c.symbolic {
				c.codes[t] = int32(x)
			} else {
				c.numbers[t] = x
			}
		}
	}
	return Sequence(columns...), states
}
