package fit_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
)

// letters returns a column with a symbol for each letter, where a dot is missing.
func letters(name, text string) hmm.Column {
	symbols := strings.Split(text, "")
	for k := range symbols {
		symbols[k] = strings.Trim(symbols[k], ".")
	}
	return hmm.Symbols(name, symbols...)
}

func TestLabelsAreCounted(t *testing.T) {
	data := hmm.Sequences([]int{5, 2}, hmm.Numbers("x", 1, 3, 2, 10, 14, 2, 12), letters("s", "uuvwwuw"), letters("known", "bbbaaba"))
	families, o := []fit.Family{onlyX[0], emit.Categorical{Column: "s"}}, fit.Options{Labels: "known"}
	r := must(fit.Search(t.Context(), data, 0, families, o))
	chain, symbols := r.Model.Chain().(hmm.Matrix), r.Model.Emissions()[1].(emit.Categorical).Probabilities
	near(t, "start", chain.Start, []float64{0.5 / 3, 2.5 / 3}, 1e-12)
	near(t, "moves", slices.Concat(chain.Transitions...), []float64{1.5 / 2, 0.5 / 2, 2.5 / 5, 2.5 / 5}, 1e-12)
	near(t, "symbols", slices.Concat(symbols...), []float64{1. / 12, 1. / 12, 10. / 12, 10. / 15, 4. / 15, 1. / 15}, 1e-12)
	near(t, "bells", slices.Concat(bellsOf(r).Mean, bellsOf(r).SD), []float64{12, 2, math.Sqrt(8. / 3), math.Sqrt(0.5)}, 1e-12)
	near(t, "report", []float64{r.LogLikelihood, r.Shares[0], float64(r.Labeled)}, []float64{logLikelihood(r.Model, data), 3. / 7, 7}, 1e-12)
	near(t, "resumed", must(fit.From(t.Context(), r.Model, data, o)).Model.Chain().(hmm.Matrix).Start, chain.Start, 1e-12)

	o.Priors = map[string]float64{"transitions": 0}
	near(t, "unsmoothed", must(fit.Search(t.Context(), data, 0, families, o)).Model.Chain().(hmm.Matrix).Transitions[0], []float64{1, 0}, 0)
}

func TestOnlyZerosDoNotRuleOutACount(t *testing.T) {
	data := hmm.Sequence(hmm.Numbers("n", 0, 0, 0, 4, 8), letters("known", "aaabb"))
	m := must(fit.Search(t.Context(), data, 0, []fit.Family{emit.Poisson{Column: "n"}}, fit.Options{Labels: "known"})).Model
	near(t, "rates", m.Emissions()[0].(emit.Poisson).Rate, []float64{0.5 / 4, 6}, 1e-12)
}

func TestASecondOrderIsInterpolatedAsFarAsTheLabelsWarrant(t *testing.T) {
	after := func(labels string) float64 {
		data := hmm.Sequence(letters("s", labels), letters("known", labels))
		m := must(fit.Search(t.Context(), data, 0, []fit.Family{emit.Categorical{Column: "s"}}, fit.Options{Labels: "known", Order: 2})).Model
		return m.Chain().(hmm.SecondOrder).After[0][0][1]
	}
	// "aa" is always followed by b, and "a" half of the time: (50 + 1·0.5) / (50 + 1).
	near(t, "a true second order", []float64{after(strings.Repeat("aab", 50))}, []float64{50.5 / 51}, 1e-12)
	// "aa" never comes, so all that is known is what follows "a".
	near(t, "an unseen pair", []float64{after(strings.Repeat("ab", 50))}, []float64{50.5 / 51}, 1e-12)
}

// One label of each state names it, also where the search takes a sample.
func TestAFewLabelsNameTheStates(t *testing.T) {
	for _, rows := range []int{900, 140_000} {
		data, path := truth.Sampler(1).Next(rows)
		known := slices.Repeat([]int32{-1}, rows)
		for state := range int32(3) {
			for row := rows / 2; known[row-1] != state; row++ {
				if path[row] == state && math.Abs(data.Columns()[0].Numbers()[row]-bells.Mean[state]) < 0.3 {
					known[row] = state
				}
			}
		}
		labeled := hmm.Sequence(append(data.Columns(), hmm.Coded("known", []string{"c", "a", "b"}, known))...)
		near(t, "means", bellsOf(must(fit.Search(t.Context(), labeled, 0, onlyX, fit.Options{Labels: "known", Restarts: 8}))).Mean, []float64{1, 6, -2}, 0.3)
	}
}

func TestLabelsWithEachChain(t *testing.T) {
	data, path := truth.Sampler(1).Next(1200)
	for name, o := range map[string]fit.Options{
		"stationary": {Start: fit.Stationary}, "second order": {Order: 2}, "covariates": {TransitionsOn: []string{"n"}},
		"durations": {Durations: emit.NegBinomial{Column: hmm.StayColumn}}, "viterbi": {Method: fit.Viterbi},
	} {
		for _, every := range []int{1, 4} {
			known := slices.Clone(path)
			for row := range known {
				if row%every > 0 {
					known[row] = -1
				}
			}
			o.Labels = "known"
			r := must(fit.Search(t.Context(), hmm.Sequence(append(data.Columns(), hmm.Coded("known", []string{"c", "a", "b"}, known))...), 0, onlyX, o))
			near(t, fmt.Sprint(name, every), bellsOf(r).Mean, []float64{1, 6, -2}, 0.3)
		}
	}
}

func TestStatesWithoutLabels(t *testing.T) {
	data, path := truth.Sampler(1).Next(1500)
	for row := range path {
		if path[row] != 2 || row%3 > 0 {
			path[row] = -1
		}
	}
	r := must(fit.Search(t.Context(), hmm.Sequence(data.Columns()[0], hmm.Coded("known", []string{"", "", "storm"}, path)), 3, onlyX, fit.Options{Labels: "known"}))
	if means := bellsOf(r).Mean; !slices.Equal(r.Model.States(), []string{"storm", "other1", "other2"}) {
		t.Errorf("got the states %v", r.Model.States())
	} else {
		near(t, "means", append(means[:1:1], min(means[1], means[2]), max(means[1], means[2])), []float64{6, -2, 1}, 0.3)
	}
}

func TestLabelsOfALeftRightChain(t *testing.T) {
	x, o := hmm.Numbers("x", 1, 2, 5, 6, 1, 2, 5, 9, 8), fit.Options{Labels: "known", LeftRight: true}
	r := must(fit.Search(t.Context(), hmm.Sequences([]int{4, 5}, x, letters("known", "zzaa..amm")), 0, onlyX, o))
	if moves := r.Model.Chain().(hmm.Matrix).Transitions; !slices.Equal(r.Model.States(), []string{"z", "a", "m"}) || moves[0][2]+moves[1][0] > 0 {
		t.Errorf("got %v, with %v", r.Model.States(), moves)
	}
	_, err := fit.Search(t.Context(), hmm.Sequences([]int{4, 5}, x, letters("known", "zzaa..azz")), 0, onlyX, o)
	if e, ok := errors.AsType[*hmm.DataError](err); !ok || e.Row != 7 {
		t.Errorf("got %v", err)
	}
}

func TestFaultyLabels(t *testing.T) {
	x := hmm.Numbers("x", 1, 2, 5, 6)
	for want, err := range map[string]error{
		"has no labels":                      second(fit.Search(t.Context(), hmm.Sequence(x, letters("known", "....")), 2, onlyX, fit.Options{Labels: "known"})),
		"needs as many states":               second(fit.Search(t.Context(), hmm.Sequence(x, letters("known", "abc.")), 2, onlyX, fit.Options{Labels: "known"})),
		"is absent":                          second(fit.Search(t.Context(), hmm.Sequence(x), 2, onlyX, fit.Options{Labels: "known"})),
		"needs symbols":                      second(fit.Search(t.Context(), hmm.Sequence(x), 2, onlyX, fit.Options{Labels: "x"})),
		"online training takes":              second(fit.Search(t.Context(), hmm.Sequence(x), 2, onlyX, fit.Options{Labels: "known", Method: fit.Online})),
		`row 2: the model has no state "4"`:  second(fit.From(t.Context(), must(hmm.New(chain, bells)), hmm.Sequence(x, letters("known", "1.4.")), fit.Options{Labels: "known"})),
		"row 1: no path keeps to the labels": second(fit.From(t.Context(), must(hmm.New(chain, bells)), hmm.Sequence(x, letters("known", "1333")), fit.Options{Labels: "known"})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func second[T any](_ T, err error) error { return err }

func TestClasses(t *testing.T) {
	data := hmm.Sequences([]int{6, 2}, hmm.Numbers("x", 1, 10, 3, 14, 2, 2, 11, 13), letters("s", "uwuwuvww"), letters("class", "bababbaa"))
	families := []fit.Family{onlyX[0], emit.Categorical{Column: "s"}}
	classes := must(fit.Classes(t.Context(), data, "class", 1, 1, families, fit.Options{}))
	if a, b := classes[0], classes[1]; a.Name != "a" || a.Sequences != 2 || b.Sequences != 1 || b.Rows != 4 {
		t.Errorf("got %+v and %+v", a, b)
	}
	near(t, "means", slices.Concat(bellsOf(classes[0].Result).Mean, bellsOf(classes[1].Result).Mean), []float64{12, 2}, 1e-12)
	near(t, "symbols that a class never had", classes[0].Model.Emissions()[1].(emit.Categorical).Probabilities[0], []float64{1. / 15, 1. / 15, 13. / 15}, 1e-12)
	adapted := must(fit.ClassesFrom(t.Context(), classes[0].Model, data, "class", fit.Options{}))
	near(t, "adapted", bellsOf(adapted[1].Result).Mean, []float64{2}, 1e-12)

	data.Columns()[0].Numbers()[6] = 11.5
	_, err := fit.ClassesFrom(t.Context(), must(hmm.New(chain, emit.Poisson{Column: "x", Rate: []float64{1, 2, 3}})), data, "class", fit.Options{})
	if e, ok := errors.AsType[*hmm.DataError](err); !ok || e.Row != 6 {
		t.Errorf("got %v", err)
	}
}
