package fit_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
)

func column(name string, rows int, value func(row int) float64) hmm.Column {
	values := make([]float64, rows)
	for row := range values {
		values[row] = value(row)
	}
	return hmm.Numbers(name, values...)
}

func mentions(r *fit.Result, words string) bool {
	return slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.Contains(w, words) })
}

func TestEachFamilyNamesAStateOnARepeatedValue(t *testing.T) {
	for _, family := range []fit.Family{emit.Gamma{Column: "x"}, emit.Beta{Column: "x"}, emit.VonMises{Column: "x"}} {
		for _, stray := range []float64{0, 0.01} { // one row, a step away, keeps the state from its bound
			r := rand.New(rand.NewPCG(1, 2))
			d := hmm.Sequence(column("x", 300, func(row int) float64 {
				switch {
				case row == 150:
					return 0.5 + stray
				case row >= 100 && row < 200:
					return 0.5
				}
				return float64(1+r.IntN(98)) / 100
			}))
			if got := must(fit.Search(t.Context(), d, 2, []fit.Family{family}, fit.Options{})); !mentions(got, "collapsed") && !got.PassedOver {
				t.Errorf("%T, %v astray: got %+v without a warning", family, stray, got.Model.Emissions())
			}
		}
	}
}

func TestATrendChangesOnlyItsSlope(t *testing.T) {
	var scores []float64
	for _, slope := range []float64{1, 1000} {
		r := rand.New(rand.NewPCG(1, 2))
		d := hmm.Sequence(column("t", 200, func(row int) float64 { return float64(row) }),
			column("y", 200, func(row int) float64 { return slope*float64(row) + float64(5*(row/25%2)) + r.NormFloat64() }))
		scores = append(scores, must(fit.Search(t.Context(), d, 2, []fit.Family{emit.Regression{Column: "y", On: []string{"t"}}}, fit.Options{})).LogLikelihood)
	}
	near(t, "log-likelihood", scores[1:], scores[:1], 1e-3)
}

func TestTheDriftsOfARisingSeriesAreFound(t *testing.T) {
	r, level := rand.New(rand.NewPCG(1, 2)), 0.0
	d := hmm.Sequence(column("y", 200, func(row int) float64 {
		level += 20 + float64(5*(row/25%2)) + r.NormFloat64()
		return level
	}))
	for seed := range uint64(5) {
		got := must(fit.Search(t.Context(), d, 2, []fit.Family{emit.Regression{Column: "y", Lags: 1}}, fit.Options{Seed: seed}))
		near(t, "drifts", slices.Sorted(slices.Values(got.Model.Emissions()[0].(emit.Regression).Intercept)), []float64{20, 25}, 0.7)
	}
}

func TestRegressionsThatCannotBeLearntAreRefused(t *testing.T) {
	y := func(row int) float64 { return math.Sin(float64(row * row)) }
	gappy := func(row int) float64 { return []float64{y(row), math.NaN()}[row%2] }
	before := column("before", 50, func(row int) float64 { return y(row - 1) })
	for want, d := range map[string]*hmm.Data{"collinear with the lags": hmm.Sequence(column("y", 50, y), before), "0 have the value": hmm.Sequence(column("y", 50, gappy), before)} {
		_, err := fit.Search(t.Context(), d, 2, []fit.Family{emit.Regression{Column: "y", Lags: 1, On: []string{"before"}}}, fit.Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAMassAtZeroIsNotMixedWithADensity(t *testing.T) {
	d := hmm.Sequence(column("x", 50, func(row int) float64 { return float64(row % 7) }))
	_, err := fit.Search(t.Context(), d, 1, []fit.Family{emit.Mixture{Components: []hmm.Emission{emit.Gamma{Column: "x"}, emit.Gaussian{Column: "x"}}}}, fit.Options{})
	if err == nil || !strings.Contains(err.Error(), "has zeros") {
		t.Errorf("got %v", err)
	}
}

func TestACovariateThatDecidesTheMovesIsNamed(t *testing.T) {
	for _, noise := range []float64{0, 1} {
		r := rand.New(rand.NewPCG(1, 2))
		z := column("z", 300, func(int) float64 { return r.NormFloat64() })
		x := column("x", 300, func(row int) float64 {
			return math.Copysign(5, z.Numbers()[row]+noise*r.NormFloat64()) + r.NormFloat64()
		})
		got := must(fit.Search(t.Context(), hmm.Sequence(x, z), 2, []fit.Family{emit.Gaussian{Column: "x"}}, fit.Options{TransitionsOn: []string{"z"}, Restarts: 2}))
		if mentions(got, `"z" all but decides`) != (noise == 0) {
			t.Errorf("noise %v: got the warnings %q", noise, got.Warnings)
		}
	}
}

func TestALongestStayCanBeRaised(t *testing.T) {
	truth := must(hmm.New(richChains["poisson durations"].chain, levels))
	got := must(fit.From(t.Context(), truth, simulated(t, truth, 4), fit.Options{LongestStay: 45}))
	if longest := got.Model.Chain().(hmm.SemiMarkov).Longest; longest != 45 {
		t.Errorf("got %d, want 45", longest)
	}
}

func TestARegressorFarFromZeroMakesNoTwins(t *testing.T) {
	year, y := column("year", 100, func(row int) float64 { return float64(1900 + row) }), column("y", 100, func(row int) float64 { return float64(row/25%2*3) + math.Sin(float64(row*row)) })
	if r := must(fit.Search(t.Context(), hmm.Sequence(y, year), 2, []fit.Family{emit.Regression{Column: "y", On: []string{"year"}}}, fit.Options{Share: []string{"slopes", "sd"}})); mentions(r, "identical") {
		t.Error(r.Warnings)
	}
}
