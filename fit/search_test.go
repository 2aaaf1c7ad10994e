package fit_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
)

func warned(t *testing.T, r *fit.Result, want ...string) {
	t.Helper()
	if !slices.EqualFunc(r.Warnings, want, strings.Contains) {
		t.Errorf("got the warnings %q, want %q", r.Warnings, want)
	}
}

func bellsOf(r *fit.Result) emit.Gaussian { return r.Model.Emissions()[0].(emit.Gaussian) }

func TestEveryMethodRecoversTheModel(t *testing.T) {
	data := sample(20_000)
	for _, o := range []fit.Options{{Method: fit.BaumWelch}, {Method: fit.Viterbi}, {Method: fit.Online}, {Start: fit.Stationary}} {
		o.Restarts = 4
		got := must(fit.Search(t.Context(), data, 3, families, o))
		near(t, "transitions", slices.Concat(got.Model.Chain().(hmm.Matrix).Transitions...), slices.Concat(chain.Transitions...), .03)
		near(t, "means", bellsOf(got).Mean, bells.Mean, .15)
		near(t, "log-likelihood", []float64{got.LogLikelihood}, []float64{logLikelihood(got.Model, data)}, 1e-7)
	}
}

// EM from the truth gives the mark. The states overlap so much that most starts miss it.
func TestSearchDoesAsWellAsAStartFromTheTruth(t *testing.T) {
	hard := must(hmm.New(hmm.Markov([]float64{1, 0, 0, 0}, [][]float64{{.98, .02, 0, 0}, {0, .1, .9, 0}, {0, .85, .1, .05}, {.04, 0, 0, .96}}),
		emit.Gaussian{Column: "x", Mean: []float64{0, -1, 1, 0}, SD: []float64{1.3, .8, .8, .4}}))
	for seed := range uint64(4) {
		data, _ := hard.Sampler(seed).Next(400)
		mark := must(fit.From(t.Context(), hard, data, fit.Options{})).LogLikelihood
		if got := must(fit.Search(t.Context(), data, 4, onlyX, fit.Options{Seed: seed, Restarts: 128})); got.LogLikelihood < mark-0.01 || got.Collapsed {
			t.Errorf("seed %d: got %+v, want %v", seed, got.Report, mark)
		}
	}
}

func TestBICPicksTheTrueNumberOfStates(t *testing.T) {
	data := sample(600)
	for row := 0; row < 600; row += 20 { // ties, on which a fourth state could collapse
		if xs := data.Columns()[0].Numbers(); xs[row] < -1 {
			xs[row] = -2
		}
	}
	results := must(fit.Compare(t.Context(), data, 1, 4, onlyX, fit.Options{Restarts: 48}))
	rising := slices.IsSortedFunc(results, func(a, b *fit.Result) int { return int(math.Copysign(1, a.LogLikelihood-b.LogLikelihood)) })
	if len(results) != 4 || !rising || fit.Pick(results) != results[2] || results[3].Collapsed {
		t.Errorf("got %+v", fit.Pick(results))
	}
}

func TestLeftRightKeepsItsOrder(t *testing.T) {
	moves := [][]float64{{.8, .2, 0}, {0, .9, .1}, {0, 0, 1}}
	sampler := must(hmm.New(hmm.Markov([]float64{1, 0, 0}, moves), emit.Gaussian{Column: "x", Mean: []float64{5, 0, 2}, SD: []float64{1, 1, 1}})).Sampler(1)
	var xs []float64
	lengths := append(slices.Repeat([]int{30}, 200), 1, 0, 2)
	for _, length := range lengths {
		rows, _ := sampler.Next(length)
		xs = append(xs, rows.Columns()[0].Numbers()...)
		sampler.Restart()
	}
	got := must(fit.Search(t.Context(), hmm.Sequences(lengths, hmm.Numbers("x", xs...)), 3, onlyX, fit.Options{LeftRight: true, Share: []string{"sd"}, Restarts: 20}))
	near(t, "means", bellsOf(got).Mean, []float64{5, 0, 2}, .1)
	near(t, "transitions", slices.Concat(got.Model.Chain().(hmm.Matrix).Transitions...), slices.Concat(moves...), .03)
	near(t, "parameters", []float64{float64(got.Parameters)}, []float64{2 + 3 + 1}, 0)
}

func TestASharedMeanLeavesTheOrderToTheSpreads(t *testing.T) {
	data, _ := must(hmm.New(chain, emit.Gaussian{Column: "x", Mean: []float64{3, 3, 3}, SD: []float64{4, 1, 16}})).Sampler(1).Next(3000)
	got := bellsOf(must(fit.Search(t.Context(), data, 3, onlyX, fit.Options{Share: []string{"mean"}, Restarts: 8})))
	near(t, "means", got.Mean, []float64{3, 3, 3}, .1)
	near(t, "sds over the true ones", []float64{got.SD[0], got.SD[1] / 4, got.SD[2] / 16}, []float64{1, 1, 1}, .15)
}

func TestALoneOutlierGetsItsState(t *testing.T) {
	data := sample(300)
	data.Columns()[0].Numbers()[150] = 1000
	got := must(fit.Search(t.Context(), data, 4, onlyX, fit.Options{Restarts: 64}))
	near(t, "means", bellsOf(got).Mean, append(slices.Clone(bells.Mean), 1000), .6)
	warned(t, got, `state "4" has collapsed`)
}

func TestWhatTheSampleLacksStaysPossible(t *testing.T) {
	data := sample(400_000)
	_, codes := data.Columns()[2].Codes()
	codes[123_456] = 2
	data = hmm.Sequence(data.Columns()[0], hmm.Coded("s", []string{"a", "b", "rare"}, codes))
	got := must(fit.Search(t.Context(), data, 3, []fit.Family{families[0], families[2]}, fit.Options{Restarts: 4}))
	if near(t, "means", bellsOf(got).Mean, bells.Mean, .03); !got.Sampled || !got.Converged || got.Rows != 400_000 {
		t.Errorf("got %+v", got)
	}
}

func TestARareStateIsFoundInLargeData(t *testing.T) {
	two := must(hmm.New(hmm.Markov([]float64{1, 0}, [][]float64{{.98, .02}, {.02, .98}}), emit.Gaussian{Column: "x", Mean: []float64{0, 6}, SD: []float64{1, 1}}))
	data, _ := two.Sampler(1).Next(1_000_000)
	xs := data.Columns()[0].Numbers()
	for row := 700_000; row < 700_300; row++ {
		xs[row] = 3 + math.Sin(float64(row))
	}
	near(t, "means", bellsOf(must(fit.Search(t.Context(), data, 3, onlyX, fit.Options{Restarts: 16}))).Mean, []float64{0, 3, 6}, .1)
}

func TestANarrowStateInRoundedDataIsSound(t *testing.T) {
	data, _ := must(hmm.New(chain, emit.Gaussian{Column: "x", Mean: []float64{25, 20, 120}, SD: []float64{20, 1.5, 20}})).Sampler(1).Next(1500)
	for row, x := range data.Columns()[0].Numbers() {
		data.Columns()[0].Numbers()[row] = math.Round(x)
	}
	got := must(fit.Search(t.Context(), data, 3, onlyX, fit.Options{}))
	near(t, "the narrow sd", bellsOf(got).SD[:1], []float64{1.5}, .2)
	warned(t, got)
}

func TestOnlineKeepsARegimeThatIsOver(t *testing.T) {
	regime := func(mean float64) []float64 {
		data, _ := must(hmm.New(hmm.Markov([]float64{1}, [][]float64{{1}}), emit.Gaussian{Column: "x", Mean: []float64{mean}, SD: []float64{1}})).Sampler(1).Next(20_000)
		return data.Columns()[0].Numbers()
	}
	data := hmm.Sequence(hmm.Numbers("x", slices.Concat(regime(0), regime(5))...))
	o := fit.Options{Method: fit.Online, More: func(yield func(fit.Load, error) bool) {
		for part := 0; part < 10 && yield(fit.Load{Data: hmm.Sequence(hmm.Numbers("x", regime(5)...)), Continued: []bool{true}}, nil); part++ {
		}
	}}
	searched := must(fit.Search(t.Context(), data, 2, onlyX, o))
	near(t, "means", bellsOf(searched).Mean, []float64{0, 5}, .05)
	near(t, "means", bellsOf(must(fit.From(t.Context(), searched.Model, data, o))).Mean, []float64{0, 5}, .05)
}

func TestIdenticalStatesAndTheCapAreNamed(t *testing.T) {
	even := hmm.Markov([]float64{.5, .5}, [][]float64{{.5, .5}, {.5, .5}})
	start := must(hmm.New(even, emit.Gaussian{Column: "x", Mean: []float64{0, 0}, SD: []float64{1, 1}}))
	warned(t, must(fit.From(t.Context(), start, sample(300), fit.Options{})), `states "1" and "2" are identical`)
	warned(t, must(fit.From(t.Context(), truth, sample(300), fit.Options{MaxIterations: 2})), "limit of updates")
	warned(t, must(fit.From(t.Context(), truth, sample(300), fit.Options{})))
	huge := must(hmm.New(even, emit.Poisson{Column: "n", Rate: []float64{1e6, 1.01e6}}))
	counts, _ := huge.Sampler(1).Next(300)
	warned(t, must(fit.From(t.Context(), huge, counts, fit.Options{})))
}

func TestOnlineGoesOnFromPartToPart(t *testing.T) {
	sampler := truth.Sampler(2)
	first, _ := sampler.Next(500)
	more := func(yield func(fit.Load, error) bool) {
		for range 20 {
			if rows, _ := sampler.Next(5001); !yield(fit.Load{Data: rows, Continued: []bool{true}}, nil) {
				return
			}
		}
	}
	far := must(hmm.New(hmm.Markov([]float64{1, 0, 0}, [][]float64{{.5, .3, .2}, {.3, .4, .3}, {.2, .3, .5}}),
		emit.Gaussian{Column: "x", Mean: []float64{-5, 0, 3}, SD: []float64{4, 4, 4}}))
	got := must(fit.From(t.Context(), far, first, fit.Options{Method: fit.Online, More: more}))
	near(t, "transitions", slices.Concat(got.Model.Chain().(hmm.Matrix).Transitions...), slices.Concat(chain.Transitions...), .01)
	near(t, "means", bellsOf(got).Mean, bells.Mean, .05)
	near(t, "sds", bellsOf(got).SD, bells.SD, .05)
	if got.Rows != 100_520 || !math.IsNaN(got.LogLikelihood) || got.Converged {
		t.Errorf("got %+v", got)
	}
}

func TestOnlineAllowsWhatComesLate(t *testing.T) {
	counts, symbols := make([]float64, 5000), slices.Repeat([]string{"a"}, 5000)
	counts[4000], symbols[4500] = 3, "b"
	start := must(hmm.New(hmm.Markov([]float64{1}, [][]float64{{1}}), emit.Poisson{Column: "n", Rate: []float64{1}},
		emit.Categorical{Column: "s", Symbols: []string{"a", "b"}, Probabilities: [][]float64{{.5, .5}}}))
	got := must(fit.From(t.Context(), start, hmm.Sequence(hmm.Numbers("n", counts...), hmm.Symbols("s", symbols...)), fit.Options{Method: fit.Online}))
	near(t, "rate", got.Model.Emissions()[0].(emit.Poisson).Rate, []float64{3. / 5000}, 3./5000)
}
