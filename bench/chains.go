package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

const longestStay = 32

func chainCosts() error {
	fmt.Print("Our nanoseconds a row with one Gaussian column, and that as a multiple of the plain matrix's.\n\n")
	return printCosts("Chain", []variant{
		moving("matrix", func(m hmm.Matrix) hmm.Chain { return m }),
		moving("stationary start", func(m hmm.Matrix) hmm.Chain { return hmm.Matrix{Stationary: true, Transitions: m.Transitions} }),
		moving("end state", func(m hmm.Matrix) hmm.Chain { return hmm.Ending{Chain: m, States: []int{0}} }),
		moving("sparse, a ring", ring),
		moving("second order", secondOrder),
		moving("logit of one covariate", logit),
		moving("callback", callback),
		moving(fmt.Sprintf("durations up to %d", longestStay), semiMarkov),
	})
}

func moving(name string, chain func(hmm.Matrix) hmm.Chain) variant {
	return variant{name, func(plain *workload) (*hmm.Model, error) {
		matrix := hmm.Matrix{Start: plain.Start, Transitions: plain.Transitions}
		return hmm.New(chain(matrix), emit.Gaussian{Column: "x", Mean: plain.Mean[0], SD: plain.SD[0]})
	}}
}

func ring(m hmm.Matrix) hmm.Chain {
	chain := hmm.Sparse{Start: m.Start}
	for i := range m.Start {
		chain.Edges = append(chain.Edges,
			hmm.Edge{From: i, To: i, Probability: stickiness},
			hmm.Edge{From: i, To: (i + 1) % len(m.Start), Probability: 1 - stickiness})
	}
	return chain
}

// secondOrder is drawn back to the state before the last.
func secondOrder(m hmm.Matrix) hmm.Chain {
	after := make([][][]float64, len(m.Start))
	for before := range after {
		for _, row := range m.Transitions {
			row = slices.Clone(row)
			row[before] += 0.1
			rescale(row, 1)
			after[before] = append(after[before], row)
		}
	}
	return hmm.SecondOrder{Start: m.Start, Transitions: m.Transitions, After: after}
}

func logit(m hmm.Matrix) hmm.Chain {
	return hmm.Logit{Start: m.Start, Transitions: m.Transitions, Covariates: []hmm.Covariate{{Column: covariate, Effects: drawEffects(len(m.Start))}}}
}

// callback does next to nothing, so that the time is the library's.
func callback(m hmm.Matrix) hmm.Chain {
	effects := drawEffects(len(m.Start))
	return hmm.Varying{
		Chain:     m,
		Fields:    []hmm.Field{{Column: covariate, Given: true}},
		LogWeight: func(row []float64, from, to int) float64 { return effects[from][to] * row[0] },
	}
}

// drawEffects leaves those on staying at 0.
func drawEffects(states int) (effects [][]float64) {
	r := rand.New(rand.NewPCG(4, 0))
	for i := range states {
		effects = append(effects, shares(r, states, float64(states)/2))
		effects[i][i] = 0
	}
	return effects
}

func semiMarkov(m hmm.Matrix) hmm.Chain {
	var onward [][]float64
	for i, row := range m.Transitions {
		row = slices.Clone(row)
		row[i] = 0
		rescale(row, 1)
		onward = append(onward, row)
	}
	stays := emit.Poisson{Column: hmm.StayColumn, Rate: ramp(len(m.Start)).over(6, 12)}
	return hmm.SemiMarkov{Start: m.Start, Transitions: onward, Stays: stays, Longest: longestStay}
}
