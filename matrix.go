package hmm

import (
	"fmt"
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
	"github.com/trellis-go/hmm/internal/trellis"
)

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
		return nil, &ModelError{"transitions", fmt.Sprintf("has %d rows, but a matrix has from 1 to %d states", n, MaxStates)}
	}
	rows, fault := simplex.Rows("transitions", c.Transitions, n, n)
	if fault != nil {
		return nil, (*ModelError)(fault)
	}
	return rows, nil
}

func (c Matrix) compile() (machine, error) { return c.markov() }

func (c Matrix) markov() (*markov, error) {
	var err error
	if c.Transitions, err = c.checkedTransitions(); err != nil {
		return nil, err
	}
	start, err := checkedStart(&c.Start, c.Stationary, len(c.Transitions), c.Equilibrium)
	if err != nil {
		return nil, err
	}
	edges := make([]trellis.Edge, 0, simplex.Free(c.Transitions...)+len(start))
	for i, row := range c.Transitions {
		for j, p := range row {
			if p > 0 {
				edges = append(edges, trellis.Edge{From: i, To: j, Probability: p})
			}
		}
	}
	everyState := kernel.Multiples(nil, len(start), 1)
	return &markov{c, trellis.NewGraph(start, edges), slices.Repeat([][]int{everyState}, len(start))}, nil
}

// Equilibrium implements [Chain].
func (c Matrix) Equilibrium() ([]float64, error) {
	rows, err := c.checkedTransitions()
	if err != nil {
		return nil, err
	}
	return equilibrium(rows)
}

func (c Matrix) stationary() bool { return c.Stationary }

func (c Matrix) with(start []float64, rows [][]float64) Chain {
	return Matrix{start, c.Stationary, rows}
}

func denseRows(states int, edges []trellis.Edge) [][]float64 {
	rows := simplex.Zeros(states, states)
	for _, e := range edges {
		rows[e.From][e.To] = e.Probability
	}
	return rows
}
