package fit_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
)

var (
	levels      = emit.Gaussian{Column: "x", Mean: []float64{0, 3}, SD: []float64{1, 1}}
	threeLevels = emit.Gaussian{Column: "x", Mean: []float64{0, 3, 6}, SD: []float64{1, 1, 1}}
	swap        = [][]float64{{0, 1}, {1, 0}}
)

var richChains = map[string]struct {
	chain    hmm.Chain
	emission emit.Gaussian
	options  fit.Options
	free     int // in the chain
}{
	"logit": {
		hmm.Logit{Start: []float64{0.5, 0.5}, Transitions: [][]float64{{0.9, 0.1}, {0.2, 0.8}}, Covariates: []hmm.Covariate{{Column: "z", Effects: [][]float64{{0, 1}, {-0.7, 0}}}}},
		levels, fit.Options{TransitionsOn: []string{"z"}}, 1 + 2 + 2,
	},
	"logit of three, left-right": {
		hmm.Logit{Start: []float64{1, 0, 0}, Transitions: [][]float64{{0.95, 0.05, 0}, {0, 0.95, 0.05}, {0, 0, 1}}, Covariates: []hmm.Covariate{{Column: "z", Effects: [][]float64{{0, 1, 0}, {0, 0, -1}, {0, 0, 0}}}}},
		threeLevels, fit.Options{TransitionsOn: []string{"z"}, LeftRight: true}, 2 + 2,
	},
	"second order": {
		hmm.SecondOrder{Start: []float64{0.5, 0.5}, Transitions: [][]float64{{0.5, 0.5}, {0.5, 0.5}}, After: [][][]float64{{{0.2, 0.8}, {0.1, 0.9}}, {{0.9, 0.1}, {0.7, 0.3}}}},
		levels, fit.Options{Order: 2}, 1 + 2 + 4,
	},
	"poisson durations": {
		hmm.SemiMarkov{Start: []float64{0.5, 0.5}, Transitions: swap, Stays: emit.Poisson{Rate: []float64{4, 12}}, Longest: 40},
		levels, fit.Options{Durations: emit.Poisson{Column: hmm.StayColumn}, LongestStay: 40}, 1 + 2,
	},
	"durations with a tail": {
		hmm.SemiMarkov{Start: []float64{0.5, 0.5}, Transitions: swap, Stays: emit.NegBinomial{Mean: []float64{4, 6}, Size: []float64{3, 1}}, Longest: 18},
		levels, fit.Options{Durations: emit.NegBinomial{Column: hmm.StayColumn}, LongestStay: 18}, 1 + 4,
	},
	"durations, left-right": {
		hmm.SemiMarkov{Start: []float64{1, 0, 0}, Transitions: [][]float64{{0, 1, 0}, {0, 0, 1}, {0, 0, 1}}, Stays: emit.Poisson{Rate: []float64{9, 15, 1}}, Longest: 40},
		threeLevels, fit.Options{Durations: emit.Poisson{Column: hmm.StayColumn}, LongestStay: 40, LeftRight: true}, 2,
	},
	"an end": {
		hmm.Ending{Chain: hmm.Markov([]float64{1, 0, 0}, [][]float64{{0.95, 0.05, 0}, {0, 0.95, 0.05}, {0, 0, 1}}), States: []int{2}},
		threeLevels, fit.Options{LeftRight: true, Ends: []int{2}}, 2,
	},
}

// simulated returns sequences of 50 rows, with a covariate z.
func simulated(t *testing.T, m *hmm.Model, sequences int) *hmm.Data {
	r, z := rand.New(rand.NewPCG(4, 4)), make([]float64, 50*sequences)
	for row := range z {
		z[row] = r.NormFloat64()
	}
	d, _, err := m.SampleLike(t.Context(), hmm.Sequences(slices.Repeat([]int{50}, sequences), hmm.Numbers("z", z...)), 5)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// A fit of the right kind is a maximum, at least as high as the truth, and higher only by what its parameters explain.
func TestRichChainsAreRecovered(t *testing.T) {
	for name, c := range richChains {
		t.Run(name, func(t *testing.T) {
			truth := must(hmm.New(c.chain, c.emission))
			d, states := simulated(t, truth, 60), len(c.emission.Mean)
			c.options.Restarts, c.options.Tolerance = 3, 1e-8
			got := must(fit.Search(t.Context(), d, states, []fit.Family{emit.Gaussian{Column: "x"}}, c.options))
			gain := got.LogLikelihood - must(truth.Expect(t.Context(), d)).LogLikelihood
			if free := c.free + 2*states; got.Parameters != free || gain < 0 || gain > 1.5*float64(free)+5 || !got.Converged {
				t.Errorf("got %+v, which is %v above the truth; want %d parameters", got.Report, gain, free)
			}
			for k, p := range got.Model.Parameters() {
				for n := range 2 * len(p.Values) * len(p.Values[0]) {
					nudged := got.Model.Parameters()
					row := nudged[k].Values[n/2%len(p.Values)]
					if row[n/2/len(p.Values)] *= []float64{0.998, 1.002}[n%2]; p.Domain == hmm.Probabilities && slices.Max(row) > 1 {
						continue
					}
					if gain := must(must(got.Model.WithParameters(nudged)).Expect(t.Context(), d)).LogLikelihood - got.LogLikelihood; gain > 1e-4 {
						t.Errorf("a change of %s gains %v", p.Name, gain)
					}
				}
			}
		})
	}
}

func TestCovariatesAndRegressorsHaveNoUnit(t *testing.T) {
	c := richChains["logit"]
	d := simulated(t, must(hmm.New(c.chain, emit.Regression{Column: "x", On: []string{"z"}, Intercept: []float64{0, 3}, Slopes: [][]float64{{1}, {-1}}, SD: []float64{1, 1}})), 20)
	var want float64
	for k, change := range [][2]float64{{1, 0}, {1e-90, 0}, {-1e9, 1e12}, {1, 1e7}} {
		z := slices.Clone(d.Columns()[1].Numbers())
		for row := range z {
			z[row] = z[row]*change[0] + change[1]
		}
		changed := hmm.Sequences(slices.Repeat([]int{50}, 20), d.Columns()[0], hmm.Numbers("z", z...))
		got := must(fit.Search(t.Context(), changed, 2, []fit.Family{emit.Regression{Column: "x", On: []string{"z"}}}, fit.Options{TransitionsOn: []string{"z"}, Restarts: 4}))
		if k == 0 {
			want = got.LogLikelihood
		}
		if math.Abs(got.LogLikelihood-want) > 1e-4 || !got.Converged {
			t.Errorf("with z·%v + %v: got %+v, want %v", change[0], change[1], got.Report, want)
		}
	}
}

func TestOnlineTrainingOfALogit(t *testing.T) {
	c := richChains["logit"]
	truth := must(hmm.New(c.chain, c.emission))
	start := must(hmm.New(hmm.Logit{Start: []float64{0.5, 0.5}, Transitions: [][]float64{{0.7, 0.3}, {0.3, 0.7}}, Covariates: []hmm.Covariate{{Column: "z", Effects: [][]float64{{0, 0}, {0, 0}}}}}, c.emission))
	got := must(fit.From(t.Context(), start, simulated(t, truth, 1000), fit.Options{Method: fit.Online})).Model.Chain().(hmm.Logit)
	if effects := got.Covariates[0].Effects; math.Abs(effects[0][1]-1) > 0.1 || math.Abs(effects[1][0]+0.7) > 0.1 || math.Abs(got.Transitions[0][1]-0.1) > 0.01 {
		t.Errorf("got %+v", got)
	}
}

func TestColumnsThatCannotServeAreNamed(t *testing.T) {
	d := hmm.Sequence(hmm.Numbers("x", 1, 5, 2, 8, 3, 9, 4), hmm.Numbers("a", 1, 2, 4, 3, 7, 5, 6), hmm.Numbers("twice", 3, 5, 9, 7, 15, 11, 13),
		hmm.Numbers("flat", 2, 2, 2, 2, 2, 2, 2), hmm.Numbers("gap", 1, 2, math.NaN(), 3, 4, 5, 6))
	for _, c := range []struct {
		family     fit.Family
		covariates []string
		want       string
	}{
		{levels, []string{"gap"}, `"gap", row 2: is missing`},
		{levels, []string{"flat"}, `"flat" is constant`},
		{levels, []string{"a", "twice"}, `"twice" is collinear with ["a"]`},
		{emit.Regression{Column: "x", On: []string{"a", "twice"}}, nil, `"twice" is collinear`},
		{emit.Regression{Column: "x", Lags: 6}, nil, "too few distinct rows"},
		{emit.MVGaussian{Columns: []string{"twice", "x", "a"}}, nil, `"a" is collinear`},
		{emit.MVGaussian{Columns: []string{"x", "flat"}}, nil, `"flat" is constant`},
		{emit.Beta{Column: "x"}, nil, "row 0: 1 is not a number above 0 and below 1"},
	} {
		_, err := fit.Search(t.Context(), d, 2, []fit.Family{c.family}, fit.Options{TransitionsOn: c.covariates})
		if !errors.As(err, new(*hmm.DataError)) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got the error %v, want one with %q", err, c.want)
		}
	}
}
