package emit_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/internal/kernel"
)

func alone(t *testing.T, emission hmm.Emission) *hmm.Model {
	model, err := hmm.New(hmm.Markov([]float64{1}, [][]float64{{1}}), emission)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func checkLogDensity(t *testing.T, emission hmm.Emission, value hmm.Column, want, tolerance float64) {
	t.Helper()
	kernel.EachTier(func(tier kernel.Tier) {
		scores, err := alone(t, emission).Score(t.Context(), hmm.Sequence(value))
		if err != nil {
			t.Fatal(err)
		}
		if got := scores[0].LogLikelihood; got != want && !(math.Abs(got/want-1) <= tolerance) {
			t.Errorf("%v: %v at %v: got %v, want %v", tier, emission, value, got, want)
		}
	})
}

func TestGaussianDensity(t *testing.T) {
	for _, n := range []distuv.Normal{{Mu: 0, Sigma: 1}, {Mu: 1e9, Sigma: 0.01}, {Mu: -3e-100, Sigma: 1e-100}} {
		for _, z := range []float64{0, 0.3, -7, 1e5} {
			x := n.Mu + z*n.Sigma
			checkLogDensity(t, emit.Gaussian{Column: "x", Mean: []float64{n.Mu}, SD: []float64{n.Sigma}}, hmm.Numbers("x", x), n.LogProb(x), 1e-14)
		}
	}
}

func TestPoissonDensity(t *testing.T) {
	check := func(rate, x, want, tolerance float64) {
		checkLogDensity(t, emit.Poisson{Column: "n", Rate: []float64{rate}}, hmm.Numbers("n", x), want, tolerance)
	}
	for _, rate := range []float64{1e-9, 0.5, 7, 31, 38, 1000} {
		for _, x := range []float64{0, 1, 6, 31, 32, 33, 1023, 1024, 1221, 1223, 50_000} {
			check(rate, x, distuv.Poisson{Lambda: rate}.LogProb(x), 1e-12)
		}
	}
	check(0, 0, 0, 0)
	check(0, 1, math.Inf(-1), 0)
	check(3, math.NaN(), 0, 0)
	// By Stirling's series in decimals of 60 digits.
	check(1e12, 1000000300000, -14.779449236669008, 1e-12)
	check(1e12, 1200000000000, -18785868167.571163, 1e-12)
	check(1e12, 1300000000000, -41073543822.604, 1e-12)
	check(3, 1000000000000000, -3.2440164106242596e16, 1e-12)
}

func TestCategoricalDensity(t *testing.T) {
	letters := emit.Categorical{Column: "s", Symbols: []string{"a", "b", "c"}, Probabilities: [][]float64{{1, 0x1p-1070, 0}}}
	checkLogDensity(t, letters, hmm.Symbols("s", "b"), -1070*math.Ln2, 1e-15)
	checkLogDensity(t, letters, hmm.Symbols("s", "c"), math.Inf(-1), 0)
	checkLogDensity(t, letters, hmm.Symbols("s", ""), 0, 0)
	checkLogDensity(t, letters, hmm.Coded("s", []string{"unused", "a"}, []int32{1}), 0, 0)
}

func TestPoissonSamples(t *testing.T) {
	const n = 20_000
	for _, rate := range []float64{0, 0.2, 15, 1e6, 1e9, 1e15} {
		data, _ := alone(t, emit.Poisson{Column: "n", Rate: []float64{rate}}).Sampler(1).Next(n)
		mean, variance := stat.MeanVariance(data.Columns()[0].Numbers(), nil)
		if math.Abs(mean-rate) > 5*math.Sqrt(rate/n) || math.Abs(variance-rate) > 0.1*rate {
			t.Errorf("rate %v: got the mean %v and the variance %v", rate, mean, variance)
		}
	}
}
