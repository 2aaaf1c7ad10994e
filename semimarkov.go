package hmm

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/trellis"
)

// SemiMarkov is a chain whose stays have explicit lengths. A sequence begins with a new stay, and its
// last one is censored: it lasts at least as long as it is seen to.
type SemiMarkov struct {
	Start []float64
	// Transitions says where a stay leads. Its diagonal is 0, or 1 for a state that is never left.
	Transitions [][]float64
	// Stays is a distribution of counts, such as emit.Poisson, for a stay's rows after its first.
	Stays Emission
	// Longest is the length up to which that holds. Stays that reach it go on geometrically, and keep
	// their mean, as far as that is within 65,536 more rows. Time and memory grow in proportion to it.
	Longest int
}

// StayColumn is the Column of the parameters of a [SemiMarkov] chain's stays, and that of the
// family which package fit is to learn them with.
const StayColumn = "(durations)"

// A semiMarkov has a node for each state at each age of a stay. The last stands for all greater ages too.
type semiMarkov struct {
	*markov
	stays   Density
	longest int
	lengths []stayLengths // by state
	ages    *trellis.Graph
}

func (c SemiMarkov) compile() (machine, error) { return c.semiMarkov() }

func (c SemiMarkov) semiMarkov() (s *semiMarkov, err error) {
	s = &semiMarkov{longest: c.Longest}
	if s.markov, err = (Matrix{Start: c.Start, Transitions: c.Transitions}).markov(); err != nil {
		return nil, err
	}
	states, moves := len(c.Transitions), s.moves.Edges()
	for _, e := range moves {
		if e.From == e.To && e.Probability < 1 {
			return nil, &ModelError{fmt.Sprintf("transitions[%d][%[1]d]", e.From), "must be 0, since the durations say how long a state stays, or 1 for a state that is never left"}
		}
	}
	if c.Longest < 1 || c.Stays == nil {
		return nil, &ModelError{"durations", "need a distribution, and a longest stay of at least 1"}
	}
	longest := min(c.Longest, MaxSparseStates+1)
	if err := checkGraphSize("durations", states*longest, (states+len(moves))*longest); err != nil {
		return nil, err
	}
	if s.stays, err = c.Stays.Compile(states); err == nil {
		s.lengths, err = lengthsOf(s.stays, states, c.Longest)
	}
	if err != nil {
		return nil, within("durations", err)
	}
	s.link()
	return s, nil
}

func (s *semiMarkov) isFinal(state int) bool { return s.chain.(Matrix).Transitions[state][state] > 0 }

func (s *semiMarkov) link() {
	bounds := []int{0}
	for i, lengths := range s.lengths {
		if bounds = append(bounds, bounds[i]+lengths.ages()); s.isFinal(i) {
			bounds[i+1] = bounds[i] + 1
		}
	}
	start, edges := make([]float64, bounds[len(s.lengths)]), []trellis.Edge{}
	for i, row := range s.chain.(Matrix).Transitions {
		start[bounds[i]] = s.moves.Start()[i]
		for node := bounds[i]; node < bounds[i+1]; node++ {
			ends, goesOn := s.lengths[i].chances(node - bounds[i])
			if s.isFinal(i) {
				ends, goesOn = 0, 1
			}
			for j, p := range row {
				if j == i && goesOn > 0 {
					edges = append(edges, trellis.Edge{From: node, To: min(node+1, bounds[i+1]-1), Probability: goesOn})
				} else if j != i && p > 0 && ends > 0 {
					edges = append(edges, trellis.Edge{From: node, To: bounds[j], Probability: max(ends*p, leastChance)})
				}
			}
		}
	}
	s.ages = trellis.NewGraph(start, edges).Grouped(bounds)
}

// MeanStays returns the rows that a stay in each state is expected to last.
func (c SemiMarkov) MeanStays() ([]float64, error) {
	s, err := c.semiMarkov()
	if err != nil {
		return nil, err
	}
	means := make([]float64, len(s.lengths))
	for i, lengths := range s.lengths {
		if means[i] = lengths.mean(); s.isFinal(i) {
			means[i] = math.Inf(1)
		}
	}
	return means, nil
}

// Equilibrium implements [Chain].
func (c SemiMarkov) Equilibrium() ([]float64, error) {
	means, err := c.MeanStays()
	if err != nil {
		return nil, err
	}
	shares, err := Matrix{Transitions: c.Transitions}.Equilibrium()
	if err != nil || slices.Contains(shares, 1) {
		return shares, err
	}
	floats.Mul(shares, means)
	floats.Scale(1/floats.Sum(shares), shares)
	return shares, nil
}

func (s *semiMarkov) graph() *trellis.Graph { return s.ages }

func (s *semiMarkov) parameters() []Parameter {
	stays := s.stays.Parameters()
	for k := range stays {
		p := &stays[k]
		p.Column, p.TakesPrior = StayColumn, false
		for i := range s.lengths {
			if s.isFinal(i) {
				p.Idle += Parameter{Domain: p.Domain, Values: p.Values[i : i+1]}.Free()
			}
		}
	}
	return append(s.markov.parameters(), stays...)
}

func (s *semiMarkov) with(p []Parameter) Chain {
	return SemiMarkov{p[0].Values[0], p[1].Values, s.stays.Emission(p[2:]), s.longest}
}

func (s *semiMarkov) maximize(counts *trellis.Counts, _ []float64, p []Parameter) (warnings []Warning) {
	g, n := s.ages, len(s.lengths)
	moves, more, reached, ended := denseRows(n, nil), make([]float64, n), slices.Clone(counts.Start), make([]float64, g.Nodes())
	for k, e := range g.Edges() {
		if e.From == e.To {
			more[g.StateOf(e.To)] = counts.Moves[k]
		} else {
			reached[e.To] += counts.Moves[k]
		}
		if from, to := g.StateOf(e.From), g.StateOf(e.To); from != to {
			moves[from][to] += counts.Moves[k]
			ended[e.From] += counts.Moves[k]
		}
	}
	b, sums := countsBlock(n, s.longest-1+len(s.lengths[0].tail)), make([]float64, s.stays.Statistics())
	for i, lengths := range s.lengths {
		if first, end := g.NodesOf(i); !s.isFinal(i) {
			lengths.complete(b.State(i), reached[first:end], ended[first:end], more[i])
			if end-first == s.longest && reached[end-1] > reached[first]/10 {
				warnings = append(warnings, Warning{Kind: LongStays, State: i})
			}
		}
	}
	s.stays.Accumulate(sums, b)
	s.stays.Maximize(sums, p[2:])
	p[0].Estimate([][]float64{startsByState(g, counts)})
	return append(warnings, noMoves(slices.DeleteFunc(p[1].Estimate(moves), s.isFinal))...)
}

// countsBlock has the counts from 0, and at least so many.
func countsBlock(states, counts int) *Block {
	counts = kernel.Padded(counts)
	return &Block{Columns: [][]float64{floats.Span(make([]float64, counts), 0, float64(counts-1))}, Values: kernel.Aligned(states * counts), Stride: counts, rows: counts}
}
