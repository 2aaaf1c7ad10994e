package fit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
)

// inSequences cuts the data into sequences of one length.
func inSequences(d *hmm.Data, length int) *hmm.Data {
	return hmm.Sequences(slices.Repeat([]int{length}, d.Rows()/length), d.Columns()...)
}

func some(r *rand.Rand, names ...string) []string {
	return slices.DeleteFunc(names, func(string) bool { return r.IntN(4) > 0 })
}

// eachFit calls f with random rules, a start that is near the truth, and data.
func eachFit(t *testing.T, count int, f func(t *testing.T, start *hmm.Model, d *hmm.Data, o fit.Options)) {
	for seed := range uint64(count) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			o := fit.Options{Start: fit.Start(1 + r.IntN(2)), Priors: map[string]float64{}}
			o.Share = some(r, "mean", "x.sd", "rate", "probabilities")
			o.Freeze = slices.DeleteFunc(some(r, "transitions", "mean", "rate"), func(name string) bool { return slices.Contains(o.Share, name) })
			for _, name := range some(r, "transitions", "mean", "sd", "rate", "probabilities", "emissions") {
				o.Priors[name] = 10 * r.Float64()
			}
			var loose hmm.Chain = hmm.Matrix{Start: []float64{.4, .3, .3}, Transitions: [][]float64{{.6, .4, 0}, {.2, .6, .2}, {.3, .2, .5}}}
			if r.IntN(3) == 0 {
				loose = hmm.Sparse{Start: []float64{.4, .3, .3}, Edges: []hmm.Edge{
					{From: 0, To: 0, Probability: .6}, {From: 0, To: 1, Probability: .4}, {From: 1, To: 1, Probability: .5},
					{From: 1, To: 2, Probability: .5}, {From: 2, To: 0, Probability: .5}, {From: 2, To: 2, Probability: .5}}}
			}
			d, _ := truth.Sampler(seed).Next(240)
			f(t, must(hmm.New(loose, truth.Emissions()...)), inSequences(d, []int{1, 2, 12, 240}[r.IntN(4)]), o)
		})
	}
}

func objective(m *hmm.Model, d *hmm.Data) float64 { return logLikelihood(m, d) + m.LogPrior() }

func TestTheLikelihoodNeverFalls(t *testing.T) {
	eachFit(t, 40, func(t *testing.T, start *hmm.Model, d *hmm.Data, o fit.Options) {
		for _, o.Method = range []fit.Method{fit.Accelerated, fit.BaumWelch} {
			before := math.Inf(-1)
			for o.MaxIterations = 1; o.MaxIterations <= 10; o.MaxIterations++ {
				got := must(fit.From(t.Context(), start, d, o))
				near(t, "the plain log-likelihood", []float64{got.LogLikelihood}, []float64{logLikelihood(got.Model, d)}, 1e-9)
				now := objective(got.Model, d)
				if now < before-1e-9 {
					t.Fatalf("%+v: fell from %v to %v", o, before, now)
				}
				before = now
			}
		}
	})
}

// No small change that the rules allow may improve a fit. That holds the M steps to the scores, which
// share no formula with them.
func TestAFitIsAMaximumWithinItsRules(t *testing.T) {
	eachFit(t, 40, func(t *testing.T, start *hmm.Model, d *hmm.Data, o fit.Options) {
		o.Tolerance = 1e-8
		got := must(fit.From(t.Context(), start, d, o))
		best, free := objective(got.Model, d), 0
		for k, p := range got.Model.Parameters() {
			given := start.Parameters()[k+len(start.Parameters())-len(got.Model.Parameters())]
			if p.Frozen != slices.Contains(o.Freeze, p.Name) || p.Frozen && !reflect.DeepEqual(p.Values, given.Values) {
				t.Errorf("%s is %+v, from %v", p.Name, p, given.Values)
			}
			given.Rule = p.Rule
			free += given.Free()
			for i := 0; i < len(p.Values) && !p.Frozen && !got.Collapsed; i++ {
				for j := range p.Values[i] {
					for _, factor := range []float64{0.99, 1.01} {
						if other := objective(nudged(got.Model, k, i, j, factor), d); other > best+1e-5 {
							t.Fatalf("%+v: %s[%d][%d] times %v gains %v", o, p.Name, i, j, factor, other-best)
						}
					}
				}
			}
		}
		if got.Parameters != free {
			t.Errorf("got %d parameters, want %d", got.Parameters, free)
		}
	})
}

func nudged(m *hmm.Model, parameter, i, j int, factor float64) *hmm.Model {
	all := m.Parameters()
	p := all[parameter]
	total := 1 + p.Values[i][j]*(factor-1)
	p.Values[i][j] *= factor
	for k := 0; k < len(p.Values[i]) && p.Domain == hmm.Probabilities; k++ {
		p.Values[i][k] /= total
	}
	for k := 0; k < len(p.Values) && p.Shared; k++ {
		p.Values[k] = p.Values[i]
	}
	return must(m.WithParameters(all))
}

func TestPriorsAreImaginedObservations(t *testing.T) {
	one := func(mean, sd, rate, a float64) *hmm.Model {
		return must(hmm.New(hmm.Markov([]float64{1}, [][]float64{{1}}),
			emit.Gaussian{Column: "x", Mean: []float64{mean}, SD: []float64{sd}}, emit.Poisson{Column: "n", Rate: []float64{rate}},
			emit.Categorical{Column: "s", Symbols: []string{"a", "b"}, Probabilities: [][]float64{{a, 1 - a}}}))
	}
	d := hmm.Sequence(hmm.Numbers("x", 1, 3), hmm.Numbers("n", 0, 4), hmm.Symbols("s", "a", "a"))
	values := func(o fit.Options) (all []float64) {
		for _, p := range must(fit.From(t.Context(), one(0, 1, 1, .5), d, o)).Model.Parameters()[2:] {
			all = append(all, p.Values[0][0])
		}
		return all
	}
	// The squares about the mean 5 are 16 + 4 for the data, 2·9 for the mean's prior and 2·25 for the sd's.
	near(t, "typical of a model", values(fit.Options{Priors: map[string]float64{"emissions": 2}, PriorModel: one(8, 5, 10, .25)}),
		[]float64{5, math.Sqrt(88. / 4), 6, 2.5 / 4}, 1e-12)
	near(t, "add one", values(fit.Options{Priors: map[string]float64{"s.probabilities": 1}}), []float64{2, 1, 2, .75}, 1e-12)
}

func TestLeapsSaveUpdates(t *testing.T) {
	data, _ := must(hmm.New(chain, emit.Gaussian{Column: "x", Mean: []float64{0, 1, 2}, SD: []float64{1, 1, 1}})).Sampler(1).Next(2000)
	start := must(hmm.New(chain, emit.Gaussian{Column: "x", Mean: []float64{0, .5, 1}, SD: []float64{2, 2, 2}}))
	plain, quick := must(fit.From(t.Context(), start, data, fit.Options{Method: fit.BaumWelch})), must(fit.From(t.Context(), start, data, fit.Options{}))
	near(t, "log-likelihood", []float64{quick.LogLikelihood}, []float64{plain.LogLikelihood}, 1e-4)
	if !plain.Converged || !quick.Converged || 4*quick.Iterations > plain.Iterations {
		t.Errorf("got %+v against %+v", quick.Report, plain.Report)
	}
	near(t, "a zero", quick.Model.Chain().(hmm.Matrix).Transitions[0][2:], []float64{0}, 0)
}
