package hmm

import (
	"fmt"
	"slices"

	"github.com/trellis-go/hmm/internal/simplex"
	"github.com/trellis-go/hmm/internal/trellis"
)

// A Chain says how the hidden state starts and moves. The recursions see only the weighted graph
// that it compiles to, so they cost by its edges. [Matrix] is the one kind of chain.
type Chain interface {
	// compile returns a valid copy, and its graph.
	compile() (Chain, *trellis.Graph, error)
	clone() Chain
	parameters() int
	// maximize returns the chain that best explains the counts on its graph.
	maximize(*trellis.Graph, *trellis.Counts) (Chain, []Warning, error)
}

// A Matrix is a Markov chain. Transitions[i][j] is the probability of moving from state i to state j.
type Matrix struct {
	Start       []float64 // for a sequence's first row
	Stationary  bool      // start from [Matrix.Equilibrium], and leave Start nil
	Transitions [][]float64
}

// Markov returns the [Matrix] of these probabilities.
func Markov(start []float64, transitions [][]float64) Chain {
	return Matrix{Start: start, Transitions: transitions}
}

func (c Matrix) checkedTransitions() ([][]float64, error) {
	n := len(c.Transitions)
	if n == 0 || n > MaxStates {
		return nil, &ModelError{"transitions", fmt.Sprintf("has %d rows, but a model has from 1 to %d states", n, MaxStates)}
	}
	rows, fault := simplex.Rows("transitions", c.Transitions, n, n)
	if fault != nil {
		return nil, (*ModelError)(fault)
	}
	return rows, nil
}

func (c Matrix) compile() (Chain, *trellis.Graph, error) {
	var err error
	if c.Transitions, err = c.checkedTransitions(); err != nil {
		return nil, nil, err
	}
	start := c.Start
	if c.Stationary {
		if start != nil {
			return nil, nil, &ModelError{"start", "is both given and stationary"}
		}
		if start, err = c.Equilibrium(); err != nil {
			return nil, nil, &ModelError{"start", "cannot be stationary: " + err.Error()}
		}
	}
	start, fault := simplex.Row("start", start, len(c.Transitions))
	if fault != nil {
		return nil, nil, (*ModelError)(fault)
	}
	if !c.Stationary {
		c.Start = start
	}
	edges := make([]trellis.Edge, 0, simplex.Free(c.Transitions...)+len(start))
	for i, row := range c.Transitions {
		for j, p := range row {
			if p > 0 {
				edges = append(edges, trellis.Edge{From: i, To: j, Weight: p})
			}
		}
	}
	return c, trellis.NewGraph(start, edges), nil
}

func (c Matrix) clone() Chain {
	return Matrix{slices.Clone(c.Start), c.Stationary, simplex.Clone(c.Transitions)}
}

func (c Matrix) parameters() int {
	if c.Stationary {
		return simplex.Free(c.Transitions...)
	}
	return simplex.Free(c.Start) + simplex.Free(c.Transitions...)
}

func (c Matrix) maximize(g *trellis.Graph, counts *trellis.Counts) (Chain, []Warning, error) {
	if c.Stationary {
		// The start then depends on the transitions, and their counts alone no longer give the maximum.
		return nil, nil, &ModelError{"start", "is stationary, which Baum-Welch cannot train; give its probabilities instead"}
	}
	n := len(c.Transitions)
	next := Matrix{Transitions: make([][]float64, n)}
	next.Start, _ = simplex.Estimate(counts.Start, c.Start)
	moves := slices.Collect(slices.Chunk(make([]float64, n*n), n))
	for k, e := range g.Edges() {
		moves[e.From][e.To] = counts.Moves[k]
	}
	var warnings []Warning
	for i, row := range moves {
		var weighted bool
		if next.Transitions[i], weighted = simplex.Estimate(row, c.Transitions[i]); !weighted {
			warnings = append(warnings, Warning{Kind: NoMoves, State: i})
		}
	}
	return next, warnings, nil
}
