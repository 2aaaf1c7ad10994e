package modelfile

import (
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

func TestChainsRoundTripBitForBit(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	row := func() []float64 { // New rescales it, and must not do so again
		p := r.Float64() / 2
		return []float64{p, 5e-324, 1 - p + (r.Float64()-0.5)/100}
	}
	sizes := func() []float64 { return []float64{r.ExpFloat64(), 10 * r.ExpFloat64(), r.Float64()} }
	effects := func() []float64 { return []float64{math.Copysign(0, -1), r.NormFloat64(), 1e-30 * r.NormFloat64()} }
	thrice := func(row func() []float64) [][]float64 { return [][]float64{row(), row(), row()} }
	for range 10 {
		p := r.Float64()
		leads := [][]float64{{0, p, 1 - p}, {1 - p, 0, p}, {0, 0, 1}}
		stays := emit.NegBinomial{Column: hmm.StayColumn, Mean: sizes(), Size: sizes()}
		mixed := emit.Mixture{Weights: thrice(row), Components: []hmm.Emission{stays, emit.Poisson{Column: hmm.StayColumn, Rate: sizes()}, stays}}
		for _, chain := range []hmm.Chain{
			hmm.Matrix{Stationary: true, Transitions: thrice(row)},
			hmm.Sparse{Start: row(), Edges: []hmm.Edge{{From: 0, To: 1, Probability: 1}, {From: 1, To: 2, Probability: 1}, {From: 2, To: 2, Probability: 1}}},
			hmm.SecondOrder{Start: row(), Transitions: thrice(row), After: [][][]float64{thrice(row), thrice(row), thrice(row)}},
			hmm.Logit{Start: row(), Transitions: thrice(row), Covariates: []hmm.Covariate{
				{Column: "a", Center: r.NormFloat64(), Spread: r.ExpFloat64(), Effects: thrice(effects)},
				{Column: "b", Effects: thrice(effects)},
			}},
			hmm.SemiMarkov{Start: row(), Transitions: leads, Stays: mixed, Longest: 1 + r.IntN(20)},
			hmm.SemiMarkov{Start: row(), Transitions: leads, Stays: emit.Poisson{Rate: sizes()}, Longest: 1 + r.IntN(20)},
		} {
			counts := emit.Poisson{Column: "n", Rate: sizes()}
			checkRoundTrip(t, &File{Model: mustMake(t, chain, counts)})

			// Ends go by name, and these names are not the states' numbers.
			named, err := mustMake(t, hmm.Ending{Chain: chain, States: []int{2, 0}}, counts).WithStates("2", "3", "1")
			if err != nil {
				t.Fatal(err)
			}
			checkRoundTrip(t, &File{Model: named})
		}
	}
}

func withChain(keys string) string {
	return "{" + keys + `, "emissions": [{"family": "poisson", "column": "n", "rate": [1, 2]}]}`
}

const (
	alternating = `"start": [1, 0], "transitions": [[0, 1], [1, 0]], `
	someStays   = `"durations": {"family": "poisson", "rate": [3, 4], "longest": 9}`
	someEffects = `"covariates": [{"column": "x", "effects": [[0, 1], [2, 0]]}]`
	someAfter   = `"second_order": [[[1, 0], [0.25, 0.75]], [[0.5, 0.5], [0, 1]]]`
)

func TestChainKeysAreRead(t *testing.T) {
	start, moves := []float64{1, 0}, [][]float64{{0, 1}, {1, 0}}
	second := hmm.Ending{Chain: hmm.Markov(start, moves), States: []int{1}}
	for keys, want := range map[string]hmm.Chain{
		someStays:   hmm.SemiMarkov{Start: start, Transitions: moves, Stays: emit.Poisson{Rate: []float64{3, 4}}, Longest: 9},
		someEffects: hmm.Logit{Start: start, Transitions: moves, Covariates: []hmm.Covariate{{Column: "x", Spread: 1, Effects: [][]float64{{0, 1}, {2, 0}}}}},
		someAfter:   hmm.SecondOrder{Start: start, Transitions: moves, After: [][][]float64{{{1, 0}, {0.25, 0.75}}, {{0.5, 0.5}, {0, 1}}}},

		`"end": [2]`:                         second,
		`"end": ["1"], "states": ["2", "1"]`: second,
	} {
		if diff := cmp.Diff(want, mustRead(t, withChain(alternating+keys)).Model.Chain()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", keys, diff)
		}
	}
}

func TestBadChainsNamePlaceAndCause(t *testing.T) {
	edit := func(keys, old, new string) string { return alternating + strings.Replace(keys, old, new, 1) }
	for keys, want := range map[string]string{
		alternating + someStays + ", " + someEffects:                           `durations: cannot be given together with "covariates"`,
		alternating + someAfter + ", " + someStays:                             `second_order: cannot be given together with "durations"`,
		`"start": "stationary", "transitions": [[0, 1], [1, 0]], ` + someAfter: `second_order: needs "transitions", and a list as the "start"`,
		`"start": [1, 0], "edges": [[1, 2, 1], [2, 1, 1]], ` + someEffects:     `covariates: needs "transitions"`,
		`"start": [1, 0], "transitions": [[0.5, 0.5], [1, 0]], ` + someStays:   "transitions[0][0]: must be 0",

		edit(someStays, `, "longest": 9`, ""):                   `durations: lacks the key "longest"`,
		edit(someStays, "9", "0"):                               "a longest stay of at least 1",
		edit(someStays, "9", "2.5"):                             "durations.longest: want a whole number",
		edit(someStays, "9", "100000"):                          "durations: make the chain too large",
		edit(someStays, "4", "-4"):                              "durations.rate[1]: is -4",
		edit(someStays, "poisson", "exponential"):               "durations: must be a distribution of counts",
		edit(someStays, `"rate"`, `"column": "n", "rate"`):      `durations: unknown key "column"`,
		edit(someEffects, ", [2, 0]", ""):                       "covariates[0].effects: must be 2 rows of 2 numbers",
		edit(someEffects, "2", "1e200"):                         "up to ±1e120",
		edit(someEffects, `"x"`, `"x", "spread": -1`):           "covariates[0].spread: must be from 1e-120",
		edit(someEffects, `"x"`, `"n"`):                         `covariates: cannot have "n"`,
		edit(someAfter, "0.75", "0.25"):                         "second_order[0][1]: sums to 0.5",
		edit(someAfter, ", [[0.5, 0.5], [0, 1]]", ""):           "second_order: has 1 matrices",
		alternating + `"covariates": []`:                        "covariates: has no items",
		alternating + `"end": []`:                               "end: needs at least one state",
		alternating + `"end": [3]`:                              "end[0]: ",
		alternating + `"end": ["b", "c"], "states": ["a", "b"]`: `end[1]: "c" is not one of the states`,
	} {
		_, err := Read(strings.NewReader(withChain(keys)))
		if err == nil || !strings.HasPrefix(err.Error(), "line 1, column ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s:\ngot  %v\nwant %s", keys, err, want)
		}
	}
}

func TestTheManualsModelsLoad(t *testing.T) {
	for _, name := range []string{"model-file.md", "families.md", "chains.md"} {
		page, err := os.ReadFile("../docs/" + name)
		examples := regexp.MustCompile("(?s)```json(.*?)```").FindAllSubmatch(page, -1)
		if len(examples) == 0 {
			t.Errorf("%s has no examples: %v", name, err)
		}
		for _, example := range examples {
			checkRoundTrip(t, mustRead(t, string(example[1])))
		}
	}
}
