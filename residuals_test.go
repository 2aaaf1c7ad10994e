package hmm_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

func TestResidualsByHand(t *testing.T) {
	bells := emit.Gaussian{Column: "x", Mean: []float64{0, 100}, SD: []float64{1, 2}}
	m := must(hmm.New(hmm.Markov([]float64{1, 0}, [][]float64{{0.75, 0.25}, {0, 1}}), bells))
	got := must(m.Residuals(t.Context(), hmm.Sequences([]int{4, 1}, hmm.Numbers("x", 1.5, 100, math.NaN(), 97, -50)), 1))[0].Numbers()
	for row, want := range map[int]float64{0: 1.5, 1: distuv.UnitNormal.Quantile(0.75 + 0.25/2), 3: -1.5, 4: -8} {
		within(t, "a residual", got[row], want, 1e-9)
	}
	if !math.IsNaN(got[2]) {
		t.Errorf("a missing value has the residual %v", got[2])
	}
}

func TestResidualsOfTheTrueModelAreIndependentAndNormal(t *testing.T) {
	const rows = 6000
	start, sticky := []float64{0.5, 0.5}, [][]float64{{0.9, 0.1}, {0.2, 0.8}}
	emissions := []hmm.Emission{
		emit.Regression{Column: "y", Lags: 1, Intercept: []float64{0, 3}, Slopes: [][]float64{{0.5}, {-0.3}}, SD: []float64{1, 0.5}},
		emit.Poisson{Column: "n", Rate: []float64{0.3, 4}},
		emit.VonMises{Column: "angle", Mean: []float64{3, 0}, Concentration: []float64{2, 5}},
		emit.WithZeros{Zero: []float64{0.4, 0.1}, Positive: emit.Gamma{Column: "step", Mean: []float64{1, 5}, Shape: []float64{1, 3}}},
		emit.Categorical{Column: "s", Symbols: []string{"a", "b", "c"}, Probabilities: [][]float64{{0.7, 0.2, 0.1}, {0.1, 0.1, 0.8}}},
	}
	covariate := make([]float64, rows)
	for row := range covariate {
		covariate[row] = math.Sin(float64(row * row))
	}
	for name, chain := range map[string]hmm.Chain{
		"plain":        hmm.Markov(start, sticky),
		"covariates":   hmm.Logit{Start: start, Transitions: sticky, Covariates: []hmm.Covariate{{Column: "z", Effects: [][]float64{{0, 5}, {-5, 0}}}}},
		"second order": hmm.SecondOrder{Start: start, Transitions: sticky, After: [][][]float64{sticky, {{0.1, 0.9}, {0.5, 0.5}}}},
		"durations":    hmm.SemiMarkov{Start: start, Transitions: [][]float64{{0, 1}, {1, 0}}, Stays: emit.Poisson{Column: hmm.StayColumn, Rate: []float64{2, 5}}, Longest: 20},
	} {
		m := must(hmm.New(chain, emissions...))
		data, _, err := m.SampleLike(t.Context(), hmm.Sequence(hmm.Numbers("z", covariate...)), 1)
		for _, c := range must(m.Residuals(t.Context(), must(data, err), 1)) {
			z, gap := c.Numbers()[1:], 0.0
			for k, x := range slices.Sorted(slices.Values(z)) {
				gap = max(gap, math.Abs(distuv.UnitNormal.CDF(x)-float64(k)/rows))
			}
			if r := stat.Correlation(z[1:], z[:len(z)-1], nil); !(gap < 2/math.Sqrt(rows) && math.Abs(r) < 3.5/math.Sqrt(rows)) {
				t.Errorf("%s, %s: they are %v from normal, with the autocorrelation %v", name, c.Name(), gap, r)
			}
		}
	}
}
