package explain

import (
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
)

// A chain has π and A in full, whatever form the model has them in.
type chain struct {
	kind       hmm.Chain // without its ending
	ends       []int     // nil if a path may end anywhere
	pi         []value
	a          [][]value
	stationary bool
}

func chainOf(m *hmm.Model) (c chain, err error) {
	c.kind, c.ends = display.WithoutEnding(m.Chain())
	start, moves := display.PartsOf(c.kind, len(m.States()))
	if c.stationary = start == nil; c.stationary {
		start, err = c.kind.Equilibrium()
	}
	c.pi = display.Map(start, valueOf)
	c.a = display.Map(moves, func(chances []display.Chance) []value {
		row := slices.Repeat([]value{zero}, len(moves))
		for _, move := range chances {
			row[move.Outcome] = valueOf(move.Probability)
		}
		return row
	})
	return c, err
}

func is[Kind any](x any) bool {
	_, ok := x.(Kind)
	return ok
}

// plain reports whether A alone says how the chain moves.
func (c chain) plain() bool { return is[hmm.Matrix](c.kind) || is[hmm.Sparse](c.kind) }

// stepwise reports whether the recursions over single states hold.
func (c chain) stepwise() bool { return c.plain() || is[hmm.Logit](c.kind) }

// movesAfter returns the matrix of a stepwise chain for the move from t to the next step.
func (s *Solution) movesAfter(t int) [][]value {
	logit, varies := s.kind.(hmm.Logit)
	if !varies {
		return s.a
	}
	return tabulate(s.states, func(i int) []value {
		odds := slices.Clone(s.a[i])
		for _, c := range logit.Covariates {
			x, _ := s.data.Column(hmm.Field{Column: c.Column})
			for j := range odds {
				odds[j] += value(c.Effects[i][j] * (x.Numbers()[t+1] - c.Center))
			}
		}
		return shares(odds)
	})
}

// end returns the factor that the end condition has for a state at t, if it has one.
func (s *Solution) end(t, j int) product {
	switch {
	case s.ends == nil || t < s.rows-1:
		return nil
	case slices.Contains(s.ends, j):
		return product{one}
	}
	return product{zero}
}

// gives returns the factors of state j at t: b, and any for the end.
func (s *Solution) gives(t, j int) product { return append(product{s.b[t][j]}, s.end(t, j)...) }
