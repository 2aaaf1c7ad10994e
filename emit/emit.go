// Package emit has the families of distributions that a state can emit from.
//
// Each is a plain struct, with a value of each parameter for each state. With its parameters it is
// an [hmm.Emission]. With just its column it tells package fit what to learn.
package emit

import (
	"fmt"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
)

// checkEach checks that a parameter has a value for each state, and that each is what it must be.
func checkEach(part string, values []float64, states int, must string, valid func(float64) bool) error {
	if len(values) != states {
		return &hmm.ModelError{Part: part, Cause: fmt.Sprintf("has %d values, but needs one for each of %d states", len(values), states)}
	}
	for i, x := range values {
		if !valid(x) {
			return &hmm.ModelError{Part: fmt.Sprintf("%s[%d]", part, i), Cause: fmt.Sprintf("is %v, but must be %s", x, must)}
		}
	}
	return nil
}

// inRows returns a copy of a value for each state, as [hmm.Parameter] has them.
func inRows(values []float64) [][]float64 {
	return simplex.InRows(slices.Clone(values), 1)
}

func flat(p hmm.Parameter) []float64 { return slices.Concat(p.Values...) }

// imagined returns how many observations a prior adds to a state, and their typical value.
func imagined(p hmm.Parameter, state int) (weight, center float64) {
	if p.Weight == 0 {
		return 0, 0
	}
	return p.Weight, p.Center[state][0]
}

// eachGroup calls f with the states, from first up to end, that have one value of a parameter to learn.
func eachGroup(p hmm.Parameter, f func(first, end int)) {
	switch {
	case p.Frozen:
	case p.Shared:
		f(0, len(p.Values))
	default:
		for i := range p.Values {
			f(i, i+1)
		}
	}
}

func set(rows [][]float64, x float64) {
	for _, row := range rows {
		row[0] = x
	}
}

func matrixOf(b *hmm.Block, states int) kernel.Matrix {
	return kernel.Matrix{Values: b.Values, Rows: states, Cols: b.Rows(), Stride: b.Stride}
}
