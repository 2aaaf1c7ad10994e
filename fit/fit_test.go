package fit_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

var (
	chain = hmm.Matrix{Start: []float64{1, 0, 0}, Transitions: [][]float64{{.9, .1, 0}, {.1, .8, .1}, {.2, .1, .7}}}
	bells = emit.Gaussian{Column: "x", Mean: []float64{-2, 1, 6}, SD: []float64{1, .5, 2}}
	truth = must(hmm.New(chain, bells,
		emit.Poisson{Column: "n", Rate: []float64{9, 1, 4}},
		emit.Categorical{Column: "s", Symbols: []string{"a", "b"}, Probabilities: [][]float64{{.5, .5}, {.9, .1}, {.2, .8}}}))
	onlyX    = []fit.Family{emit.Gaussian{Column: "x"}}
	families = []fit.Family{onlyX[0], emit.Poisson{Column: "n"}, emit.Categorical{Column: "s"}}
)

func sample(rows int) *hmm.Data {
	data, _ := truth.Sampler(1).Next(rows)
	return data
}

// The values are those of the plain iteration on Li Hang's exercise 10.2.
func TestFromIsTheTextbookIteration(t *testing.T) {
	start := must(must(hmm.New(hmm.Markov([]float64{.2, .3, .5}, [][]float64{{.5, .1, .4}, {.3, .5, .2}, {.2, .2, .6}}),
		emit.Categorical{Column: "ball", Symbols: []string{"r", "w"}, Probabilities: [][]float64{{.5, .5}, {.4, .6}, {.7, .3}}})).WithStates("c", "a", "b"))
	for updates, want := range map[int][]float64{
		1:  {-5.519775739947251, 0.5138605449264885, 0.11164276246296369, 0.3744966926105479},
		10: {-4.522839595803696, 0.37657178423323273, 0.10513988575384811, 0.5182883300129192},
	} {
		got := must(fit.From(t.Context(), start, hmm.Sequence(hmm.Symbols("ball", strings.Split("rwrrwrww", "")...)), fit.Options{MaxIterations: updates, Tolerance: -1}))
		near(t, "likelihood and transitions", append([]float64{got.LogLikelihood}, got.Model.Chain().(hmm.Matrix).Transitions[0]...), want, 1e-12)
		if got.Iterations != updates || got.Converged || !slices.Equal(got.Model.States(), start.States()) {
			t.Errorf("got %+v with the states %v", got.Report, got.Model.States())
		}
	}
}

func TestSearchRecoversTheModel(t *testing.T) {
	data := sample(20_000)
	got := must(fit.Search(t.Context(), data, 3, families, fit.Options{Restarts: 6}))
	e := got.Model.Emissions()
	near(t, "transitions", slices.Concat(got.Model.Chain().(hmm.Matrix).Transitions...), slices.Concat(chain.Transitions...), .03)
	near(t, "means", e[0].(emit.Gaussian).Mean, bells.Mean, .15)
	near(t, "sds", e[0].(emit.Gaussian).SD, bells.SD, .1)
	near(t, "rates", e[1].(emit.Poisson).Rate, []float64{9, 1, 4}, .15)
	near(t, "symbols", e[2].(emit.Categorical).Probabilities[2], []float64{.2, .8}, .03)
	near(t, "shares", got.Shares, []float64{5. / 9, 3. / 9, 1. / 9}, .03)

	score := must(got.Model.Score(t.Context(), data))[0].LogLikelihood
	near(t, "report", []float64{got.LogLikelihood, got.AIC, got.BIC}, []float64{score, 2*20 - 2*score, 20*math.Log(20_000) - 2*score}, 1e-7)
	if !got.Converged || got.Agreed < 2 || got.Restarts != 6 || len(got.Warnings) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestThreadsChangeNoBit(t *testing.T) {
	for _, rows := range []int{300, 140_000} {
		search := func(threads int) []any {
			got := must(fit.Search(t.Context(), sample(rows), 2, onlyX, fit.Options{Threads: threads, Restarts: 18, MaxIterations: 8}))
			return []any{got.Report, got.Model.Chain(), got.Model.Emissions()}
		}
		if one, five := search(1), search(5); !reflect.DeepEqual(one, five) {
			t.Errorf("%d rows: got %v and %v", rows, one, five)
		}
	}
}

func TestUnitAndOffsetDoNotMatter(t *testing.T) {
	xs := sample(400).Columns()[0].Numbers()
	sds := func(unit, offset float64) (sds []float64) {
		moved := make([]float64, len(xs))
		for row, x := range xs {
			moved[row] = unit * (x + offset)
		}
		for _, sd := range must(fit.Search(t.Context(), hmm.Sequence(hmm.Numbers("x", moved...)), 3, onlyX, fit.Options{Restarts: 32})).Model.Emissions()[0].(emit.Gaussian).SD {
			sds = append(sds, sd/unit)
		}
		return sds
	}
	want := sds(1, 0)
	near(t, "tiny", sds(1e-170, 0), want, 1e-3)
	near(t, "huge", sds(1e170, 0), want, 1e-3)
	near(t, "offset", sds(1, 1e9), want, 1e-3)
}

func TestAStuckSensorIsFoundAndNamed(t *testing.T) {
	bell := must(hmm.New(hmm.Markov([]float64{1}, [][]float64{{1}}), emit.Gaussian{Column: "x", Mean: []float64{5}, SD: []float64{1}}))
	data, _ := bell.Sampler(1).Next(200)
	clear(data.Columns()[0].Numbers()[50:120])
	got := must(fit.Search(t.Context(), data, 2, onlyX, fit.Options{}))
	near(t, "shares", got.Shares, []float64{.35, .65}, 1e-6)
	if len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], `state "1" has collapsed`) {
		t.Errorf("got the warnings %q", got.Warnings)
	}
}

func TestAFillValueDoesNotSetTheFloor(t *testing.T) {
	values := make([]float64, 200_000)
	values[70_000], values[70_001], values[70_002], values[150_000] = 49, 50, 51, 1e10
	third := []float64{1. / 3, 1. / 3, 1. / 3}
	start := must(hmm.New(hmm.Markov(third, [][]float64{third, third, third}),
		emit.Gaussian{Column: "x", Mean: []float64{0, 45, 1e10}, SD: []float64{1, 5, 1}}))
	got := must(fit.From(t.Context(), start, hmm.Sequence(hmm.Numbers("x", values...)), fit.Options{})).Model.Emissions()[0].(emit.Gaussian)
	near(t, "sd", got.SD[1:2], []float64{math.Sqrt(2. / 3)}, 1e-9)
}

func TestAStartOfAnotherScaleRecovers(t *testing.T) {
	start := must(hmm.New(hmm.Markov([]float64{1}, [][]float64{{1}}), emit.Gaussian{Column: "x", Mean: []float64{0}, SD: []float64{1}}))
	for _, c := range []struct{ unit, offset float64 }{{1e-170, 0}, {1, 1e9}, {1e100, 0}} {
		data := hmm.Sequence(hmm.Numbers("x", c.offset+c.unit, c.offset+2*c.unit, c.offset+3*c.unit))
		got := must(fit.From(t.Context(), start, data, fit.Options{})).Model.Emissions()[0].(emit.Gaussian)
		near(t, fmt.Sprint("sd at ", c), []float64{got.SD[0] / c.unit}, []float64{math.Sqrt(2. / 3)}, 1e-12)
	}
}

func TestAnEmptyStateIsNamedOnce(t *testing.T) {
	start := must(hmm.New(chain, emit.Gaussian{Column: "x", Mean: []float64{-2, 3, 500}, SD: []float64{1, 1, 1}}))
	if got := must(fit.From(t.Context(), start, sample(300), fit.Options{})).Warnings; len(got) != 1 || !strings.Contains(got[0], `state "3" explains no rows`) {
		t.Errorf("got the warnings %q", got)
	}
}

func TestRefusals(t *testing.T) {
	search := func(d *hmm.Data, states int, o fit.Options, families ...fit.Family) error {
		_, err := fit.Search(t.Context(), d, states, families, o)
		return err
	}
	from := func(m *hmm.Model, d *hmm.Data) error {
		_, err := fit.From(t.Context(), m, d, fit.Options{})
		return err
	}
	xs := func(values ...float64) *hmm.Data { return hmm.Sequence(hmm.Numbers("x", values...)) }
	words := make([]string, 5000)
	for k := range words {
		words[k] = fmt.Sprint(k)
	}
	none := fit.Options{}
	for want, err := range map[string]error{
		"constant":            search(xs(7, 7, 7), 2, none, onlyX...),
		"no values":           search(xs(math.NaN(), math.NaN()), 2, none, onlyX...),
		"row 2: 1e+200":       search(xs(1, 2, 1e200, 3, 4, 5, 6, 7, 8), 2, none, onlyX...),
		"no rows":             search(xs(), 2, none, onlyX...),
		"no columns":          search(nil, 2, none, onlyX...),
		"row 1: 2.5":          search(xs(1, 2.5), 2, none, emit.Poisson{Column: "x"}),
		"needs symbols":       search(xs(1, 2), 2, none, emit.Categorical{Column: "x"}),
		"5000 symbols":        search(hmm.Sequence(hmm.Symbols("w", words...)), 4000, none, emit.Categorical{Column: "w"}),
		"at least one family": search(xs(1, 2), 2, none),
		"0 states":            search(xs(1, 2), 0, none, onlyX...),
		"negative":            search(xs(1, 2), 2, fit.Options{Restarts: -1}, onlyX...),
		"no model":            from(nil, xs(1, 2)),
		"no parameter \"rate\"; it has start, transitions, mean, sd": search(xs(1, 2), 2, fit.Options{Share: []string{"rate"}}, onlyX...),
		"cannot be shared":           search(xs(1, 2), 2, fit.Options{Share: []string{"transitions"}}, onlyX...),
		"need a model to start from": search(xs(1, 2), 2, fit.Options{Freeze: []string{"sd"}}, onlyX...),
		"weight -1":                  search(xs(1, 2), 2, fit.Options{Priors: map[string]float64{"sd": -1}}, onlyX...),
		"cannot be stationary":       search(xs(1, 2), 2, fit.Options{LeftRight: true, Start: fit.Stationary}, onlyX...),
		"sequence 1 has probability 0: no path explains position 0": from(
			must(hmm.New(chain, emit.Poisson{Column: "x", Rate: []float64{0, 1, 1}})), hmm.Sequences([]int{2, 1}, hmm.Numbers("x", 0, 3, 3))),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want ...%s...", err, want)
		}
	}
}

func TestAnInterruptedFitGivesTheBestSoFar(t *testing.T) {
	for _, c := range []struct {
		rows, updates int
		method        fit.Method
	}{{300, 1, fit.Accelerated}, {300, 200, fit.BaumWelch}, {140_000, 5, fit.Accelerated}, {300, 3, fit.Online}, {300, 2, fit.Viterbi}} {
		ctx, cancel := context.WithCancel(t.Context())
		data, updates := sample(c.rows), 0
		got, err := fit.Search(ctx, data, 3, families, fit.Options{Method: c.method, Progress: func(fit.Progress) {
			if updates++; updates == c.updates {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) || got == nil {
			t.Fatalf("%v: got %v and %v", c, got, err)
		}
		near(t, "log-likelihood", []float64{got.LogLikelihood}, []float64{logLikelihood(got.Model, data)}, 1e-7)
	}
}

func logLikelihood(m *hmm.Model, d *hmm.Data) (log float64) {
	for _, score := range must(m.Score(context.Background(), d)) {
		log += score.LogLikelihood
	}
	return log
}
