// Package emit has the families of distributions that a state can emit from.
//
// Each is a plain struct, with a value of each parameter for each state. With its parameters it is
// an [hmm.Emission]. With just its column it tells package fit what to learn.
package emit

import (
	"fmt"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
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

func matrixOf(b *hmm.Block, states int) kernel.Matrix {
	return kernel.Matrix{Values: b.Values, Rows: states, Cols: b.Rows(), Stride: b.Stride}
}
