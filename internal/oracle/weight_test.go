package oracle

import (
	"math"
	"math/big"
	"testing"
)

func TestExpKeepsItsDigits(t *testing.T) {
	e, _ := newFloat(precision).SetString("2.71828182845904523536028747135266249775724709")
	want := normalise(e, new(big.Int))
	for _, got := range []weight{exp(1), exp(0.6875).times(exp(0.3125)), exp(1).times(exp(-0x3p998)).times(exp(0x1p998)).times(exp(0x2p998))} {
		if miss := got.over(want).log(); math.Abs(miss) > 1e-36 {
			t.Errorf("e is off by %g", miss)
		}
	}
}

func TestLogUndoesExp(t *testing.T) {
	for _, x := range []float64{0, 1e-20, -1e-20, 0.3, -0.7, 800, -5e19, -1e80, -math.MaxFloat64, math.Inf(-1)} {
		if got := exp(x).log(); got != x && !(math.Abs(got/x-1) < 1e-15) {
			t.Errorf("log(exp(%g)) = %g", x, got)
		}
	}
}
