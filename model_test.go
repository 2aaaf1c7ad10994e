package hmm_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

var (
	half     = []float64{.5, .5}
	coin     = hmm.Markov(half, [][]float64{half, half})
	twoBells = emit.Gaussian{Column: "x", Mean: []float64{0, 3}, SD: []float64{1, 2}}
	nan      = math.NaN()
)

func TestNewNamesTheFault(t *testing.T) {
	letters := func(symbols []string, rows ...[]float64) []hmm.Emission {
		return []hmm.Emission{emit.Categorical{Column: "s", Symbols: symbols, Probabilities: rows}}
	}
	bells := []hmm.Emission{twoBells}
	for _, c := range []struct {
		chain       hmm.Chain
		emissions   []hmm.Emission
		part, cause string
	}{
		{nil, bells, "transitions", "none"},
		{hmm.Matrix{}, bells, "transitions", "0 rows"},
		{hmm.Markov(nil, make([][]float64, hmm.MaxStates+1)), bells, "transitions", "4096"},
		{hmm.Markov(half, [][]float64{half, {1}}), bells, "transitions[1]", "needs 2"},
		{hmm.Markov(half, [][]float64{half, {nan, 1}}), bells, "transitions[1][0]", "NaN"},
		{hmm.Markov(half, [][]float64{{.9, .3}, {.1, .7}}), bells, "transitions[0]", "transposed"},
		{hmm.Markov([]float64{.5, .48}, [][]float64{half, half}), bells, "start", "0.98"},
		{hmm.Markov([]float64{-.5, 1}, [][]float64{half, half}), bells, "start[0]", "-0.5"},
		{hmm.Matrix{Start: half, Stationary: true, Transitions: [][]float64{half, half}}, bells, "start", "both"},
		{hmm.Matrix{Stationary: true, Transitions: [][]float64{{1, 0}, {0, 1}}}, bells, "start", "no single"},
		{hmm.Sparse{Start: half}, bells, "edges", "0 items"},
		{hmm.Sparse{Start: half, Edges: []hmm.Edge{edge(0, 1, 1), edge(1, 2, 1)}}, bells, "edges[1]", "0 to 1"},
		{hmm.Sparse{Start: half, Edges: []hmm.Edge{edge(0, 1, .5), edge(1, 0, 1), edge(0, 1, .5)}}, bells, "edges[2]", "before"},
		{hmm.Sparse{Start: half, Edges: []hmm.Edge{edge(0, 1, 1), edge(1, 0, nan)}}, bells, "edges[1]", "NaN"},
		{hmm.Sparse{Start: half, Edges: []hmm.Edge{edge(0, 1, 1), edge(1, 1, .2), edge(1, 0, .7)}}, bells, "edges[1]", "0.9"},
		{hmm.Sparse{Start: half, Edges: []hmm.Edge{edge(0, 1, 1)}}, bells, "states[1]", "no edge"},
		{hmm.Sparse{Stationary: true, Edges: []hmm.Edge{edge(0, math.MaxInt, 1)}}, bells, "edges[0]", "131071"},
		{coin, nil, "emissions", "at least one"},
		{coin, []hmm.Emission{nil}, "emissions[0]", "nil"},
		{coin, []hmm.Emission{twoBells, twoBells}, "emissions[1].column", "already"},
		{coin, []hmm.Emission{emit.Poisson{Rate: half}}, "emissions[0].column", "no name"},
		{coin, []hmm.Emission{emit.Poisson{Column: "n", Rate: []float64{1, -1}}}, "emissions[0].rate[1]", "-1"},
		{coin, []hmm.Emission{emit.Gaussian{Column: "x", Mean: half}}, "emissions[0].sd", "0 values"},
		{coin, []hmm.Emission{emit.Gaussian{Column: "x", Mean: half, SD: []float64{1, 0}}}, "emissions[0].sd[1]", "is 0"},
		{coin, []hmm.Emission{emit.Gaussian{Column: "x", Mean: []float64{nan, 0}, SD: half}}, "emissions[0].mean[0]", "NaN"},
		{coin, letters(nil), "emissions[0].symbols", "0 symbols"},
		{coin, letters(make([]string, hmm.MaxSymbols+1)), "emissions[0].symbols", "4194304"},
		{coin, letters([]string{"a", "a"}, half, half), "emissions[0].symbols[1]", "twice"},
		{coin, letters([]string{"a", ""}, half, half), "emissions[0].symbols[1]", "empty"},
		{coin, letters([]string{"a", "b", "c"}, half, half, []float64{0, 0}), "emissions[0].probabilities", "transposed"},
	} {
		_, err := hmm.New(c.chain, c.emissions...)
		if got, ok := errors.AsType[*hmm.ModelError](err); !ok || got.Part != c.part || !strings.Contains(got.Cause, c.cause) {
			t.Errorf("got %v, want %s: ...%s...", err, c.part, c.cause)
		}
	}
	for _, names := range [][]string{{"a"}, {"a", "a"}, {"a", ""}} {
		if _, err := must(hmm.New(coin, twoBells)).WithStates(names...); err == nil {
			t.Errorf("the states %q were taken", names)
		}
	}
}

func TestRowsThatNearlySumToOne(t *testing.T) {
	exact := []float64{.1, .2, .7 + 1e-13}
	got := boxes([]float64{.33, .33, .33}, [][]float64{exact, exact, exact}).Chain().(hmm.Matrix)
	if within(t, "rescaled", got.Start[0], 1./3, 1e-15); !slices.Equal(got.Transitions[0], exact) {
		t.Errorf("got %v, want the bits of %v", got.Transitions[0], exact)
	}
}

func TestAModelNeverChanges(t *testing.T) {
	parts := func() (hmm.Chain, []hmm.Emission) {
		return hmm.Markov([]float64{.4, .6}, [][]float64{{.9, .1}, {.2, .8}}), []hmm.Emission{
			emit.Gaussian{Column: "x", Mean: []float64{0, 1}, SD: []float64{1, 2}},
			emit.Poisson{Column: "n", Rate: []float64{1, 2}},
			emit.Categorical{Column: "s", Symbols: []string{"a", "b"}, Probabilities: [][]float64{{.3, .7}, {1, 0}}},
		}
	}
	spoil := func(chain hmm.Chain, e []hmm.Emission) {
		chain.(hmm.Matrix).Start[0], chain.(hmm.Matrix).Transitions[0][0] = 7, 7
		e[0].(emit.Gaussian).Mean[0], e[0].(emit.Gaussian).SD[0], e[1].(emit.Poisson).Rate[0] = 7, 7, 7
		e[2].(emit.Categorical).Symbols[0], e[2].(emit.Categorical).Probabilities[0][0] = "7", 7
	}
	chain, emissions := parts()
	model := must(hmm.New(chain, emissions...))
	spoil(chain, emissions)
	spoil(model.Chain(), model.Emissions())
	model.States()[0], model.Fields()[2].Symbols[0] = "7", "7"

	chain, emissions = parts()
	got := []any{model.Chain(), model.Emissions(), model.States(), model.Fields()[2].Symbols, free(model)}
	if want := []any{chain, emissions, []string{"1", "2"}, []string{"a", "b"}, 1 + 2 + 4 + 2 + 1}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEquilibrium(t *testing.T) {
	for _, c := range []struct {
		transitions [][]float64
		want        []float64
	}{
		{[][]float64{{.9, .1}, {.3, .7}}, []float64{.75, .25}},
		{[][]float64{{0, 1}, {1, 0}}, half},
		{[][]float64{{.5, .5, 0}, {0, .5, .5}, {0, 0, 1}}, []float64{0, 0, 1}},
		{[][]float64{{1, 1e-300}, {3e-300, 1}}, []float64{.75, .25}},
	} {
		for i, p := range must(hmm.Matrix{Transitions: c.transitions}.Equilibrium()) {
			within(t, "share", p, c.want[i], 1e-15)
		}
	}
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		chain := hostileChain(r, 1+r.IntN(8))
		shares, _ := chain.Equilibrium() // some have none
		for j, share := range shares {
			next := 0.0
			for i, p := range shares {
				next += p * chain.Transitions[i][j]
			}
			within(t, "share after a move", next, share, 1e-14)
		}
	}
	model := must(hmm.New(hmm.Matrix{Stationary: true, Transitions: [][]float64{{.9, .1}, {.3, .7}}}, twoBells))
	within(t, "start", must(model.Posterior(t.Context(), hmm.Sequence(hmm.Numbers("x", nan))))[0].At(0)[0], .75, 1e-15)
}

func TestBadDataIsNamed(t *testing.T) {
	model := must(hmm.New(coin, twoBells, emit.Poisson{Column: "n", Rate: half}))
	x, n := hmm.Numbers("x", 1, 2), hmm.Numbers("n", 1, 2)
	for _, c := range []struct {
		data   *hmm.Data
		column string
		row    int
		cause  string
	}{
		{nil, "", -1, "no columns"},
		{&hmm.Data{}, "", -1, "no columns"},
		{hmm.Sequence(), "", -1, "no columns"},
		{hmm.Sequence(x, x), "", -1, "two columns"},
		{hmm.Sequence(x, hmm.Numbers("n", 1)), "", -1, "1 rows"},
		{hmm.Sequences([]int{3, -1}, x, n), "", -1, "length -1"},
		{hmm.Sequence(x, n, hmm.Coded("s", []string{"a"}, []int32{0, 1})), "", -1, "code 1"},
		{hmm.Sequence(x), "n", -1, `has ["x"]`},
		{hmm.Sequence(x, hmm.Symbols("n", "1", "2")), "n", -1, "needs numbers"},
		{hmm.Sequence(x, hmm.Numbers("n", nan, 2.5)), "n", 1, "2.5"},
		{hmm.Sequence(x, hmm.Numbers("n", -1, 2)), "n", 0, "-1"},
		{hmm.Sequence(x, hmm.Numbers("n", 1, math.Inf(1))), "n", 1, "+Inf"},
		{hmm.Sequence(n, hmm.Numbers("x", 1, math.Inf(-1))), "x", 1, "-Inf"},
		{hmm.Sequence(n, hmm.Numbers("x", 1, 1e150)), "x", 1, "standard deviations"},
	} {
		for _, job := range jobs {
			_, err := job.run(t.Context(), model, c.data)
			if got, ok := errors.AsType[*hmm.DataError](err); !ok || got.Column != c.column || got.Row != c.row || !strings.Contains(got.Cause, c.cause) {
				t.Errorf("%s: got %v, want column %q, row %d: ...%s...", job.name, err, c.column, c.row, c.cause)
			}
		}
	}
}

func TestAModelMustComeFromNew(t *testing.T) {
	for _, model := range []*hmm.Model{nil, {}} {
		for _, job := range jobs {
			if _, err := job.run(t.Context(), model, eightBalls); err == nil {
				t.Errorf("%s gave no error", job.name)
			}
		}
		if data, _ := model.Sampler(1).Next(1); data.Err() == nil {
			t.Error("sampling gave no error")
		}
		if n := len(model.States()) + len(model.Emissions()) + len(model.Fields()) + len(model.Parameters()); n != 0 {
			t.Errorf("it has %d parts", n)
		}
	}
}

func TestNilArgumentsAreErrors(t *testing.T) {
	for _, job := range jobs {
		if _, err := job.run(nil, evenBoxes, eightBalls); err == nil {
			t.Errorf("%s took a nil context", job.name)
		}
	}
	if evenBoxes.PosteriorRows(t.Context(), eightBalls, nil) == nil {
		t.Error("a nil function was taken")
	}
	statistics := must(evenBoxes.Expect(t.Context(), eightBalls))
	statistics.Sums[4] = nan
	if _, _, err := evenBoxes.Maximize(statistics); err == nil {
		t.Error("a NaN was taken")
	}
}

func TestAFailedFeedLeavesTheStream(t *testing.T) {
	stream := evenBoxes.Filter()
	streams := []*hmm.Filter{stream}
	if err := evenBoxes.Feed(t.Context(), eightBalls, streams); err != nil {
		t.Fatal(err)
	}
	before := stream.Score()
	for what, err := range map[string]error{
		"an unknown symbol": evenBoxes.Feed(t.Context(), hmm.Sequence(hmm.Symbols("ball", "red", "blue")), streams),
		"another model":     unevenBoxes.Feed(t.Context(), eightBalls, streams),
		"too few streams":   evenBoxes.Feed(t.Context(), eightBalls, nil),
		"one stream twice":  evenBoxes.Feed(t.Context(), hmm.Sequences([]int{4, 4}, eightBalls.Columns()...), []*hmm.Filter{stream, stream}),
	} {
		if err == nil || stream.Score() != before {
			t.Errorf("%s: got the error %v and the score %v", what, err, stream.Score())
		}
	}
}
