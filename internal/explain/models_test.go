package explain

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/internal/display"
)

// A variation makes another model of a random plain one.
type variation struct {
	chain            func(r *rand.Rand, plain hmm.Matrix) hmm.Chain // or nil
	ending, families bool
}

var variations = map[string]variation{
	"plain":               {},
	"families":            {families: true},
	"ending":              {ending: true},
	"logit":               {chain: randomLogit},
	"logit with all":      {randomLogit, true, true},
	"second order":        {chain: randomSecondOrder},
	"second order, ended": {chain: randomSecondOrder, ending: true},
	"stays":               {chain: randomStays},
	"stays with all":      {randomStays, true, true},
}

func between(r *rand.Rand, n int, low, high float64) []float64 {
	return tabulate(n, func(int) float64 { return low + (high-low)*r.Float64() })
}

func randomLogit(r *rand.Rand, c hmm.Matrix) hmm.Chain {
	n := len(c.Start)
	return hmm.Logit{Start: c.Start, Transitions: c.Transitions, Covariates: display.Map([]string{"u", "v"}, func(column string) hmm.Covariate {
		return hmm.Covariate{Column: column, Center: r.Float64(), Spread: 2, Effects: tabulate(n, func(int) []float64 { return between(r, n, -1, 1) })}
	})}
}

func randomSecondOrder(r *rand.Rand, c hmm.Matrix) hmm.Chain {
	n := len(c.Start)
	return hmm.SecondOrder{Start: c.Start, Transitions: c.Transitions, After: tabulate(n, func(int) [][]float64 {
		return tabulate(n, func(int) []float64 { return c.Transitions[r.IntN(n)] })
	})}
}

func randomStays(r *rand.Rand, c hmm.Matrix) hmm.Chain {
	n := len(c.Start)
	for i, row := range c.Transitions {
		stay := row[i]
		row[i] = 0
		row[(i+1)%n] += stay
	}
	return hmm.SemiMarkov{Start: c.Start, Transitions: c.Transitions, Stays: emit.Poisson{Rate: between(r, n, .2, 3)}, Longest: 1 + r.IntN(5)}
}

func (v variation) of(seed uint64) (*hmm.Model, []hmm.Column) {
	m, columns := randomCase(seed)
	r, n := rand.New(rand.NewPCG(seed, 1)), len(m.States())
	for _, name := range []string{"u", "v", "y", "z"} {
		columns = append(columns, hmm.Numbers(name, display.Map(between(r, columns[0].Len(), 1, 30), func(x float64) float64 { return math.Round(x) / 10 })...))
	}
	chain, emissions := m.Chain(), m.Emissions()
	if v.chain != nil {
		chain = v.chain(r, chain.(hmm.Matrix))
	}
	if v.ending {
		chain = hmm.Ending{Chain: chain, States: []int{r.IntN(n), r.IntN(n)}}
	}
	if some := func() []float64 { return between(r, n, .5, 2) }; v.families {
		emissions = []hmm.Emission{
			emissions[0],
			emit.Regression{Column: "x", Lags: 1, On: []string{"u"}, Intercept: some(), Slopes: tabulate(n, func(int) []float64 { return between(r, 2, -.5, .5) }), SD: some()},
			emit.WithZeros{Zero: between(r, n, .1, .5), Positive: emit.Gamma{Column: "n", Mean: some(), Shape: some()}},
			emit.Mixture{Weights: slices.Repeat([][]float64{{.3, .7}}, n), Components: []hmm.Emission{
				emit.Gaussian{Column: "y", Mean: some(), SD: some()}, emit.Student{Column: "y", Mean: some(), Scale: some(), DF: between(r, n, 3, 9)}}},
			emit.LogNormal{Column: "z", MeanLog: some(), SDLog: some()},
		}
	}
	return must(hmm.New(chain, emissions...)), columns
}

var (
	halves = []float64{.5, .5}
	sticky = [][]float64{{.9, .1}, {.2, .8}}
	counts = emit.Poisson{Column: "x", Rate: []float64{1, 3}}
)

func TestFamiliesByName(t *testing.T) {
	two := []float64{1, 2}
	bell := emit.Gaussian{Column: "x", Mean: []float64{-1, 1e9 + .5}, SD: two}
	letters := emit.Categorical{Column: "s", Symbols: []string{"a", "b"}, Probabilities: sticky}
	for _, c := range []struct {
		emission hmm.Emission
		want     []string
	}{
		{emit.Student{Column: "x", Mean: two, Scale: two, DF: []float64{4, 5}}, []string{"family student", "mean scale df 1 1 1 1 4", "b is a density"}},
		{emit.Exponential{Column: "y", Rate: two}, []string{"rate 1 1 1 2 2 2"}},
		{emit.Beta{Column: "y", Alpha: two, Beta: two}, []string{"alpha beta"}},
		{emit.VonMises{Column: "y", Mean: two, Concentration: two}, []string{"mean concentration"}},
		{emit.NegBinomial{Column: "x", Mean: two, Size: two}, []string{"mean size"}},
		{emit.Bernoulli{Column: "x", Probability: []float64{.1, .7}}, []string{"probability 1 1 0.1 2 2 0.7"}},
		{emit.Binomial{Column: "x", Trials: 3, TrialsColumn: "n", Probability: halves}, []string{"trials in n", "observations: 1, 0, 1.", "o_t n 1 1 3"}},
		{emit.WithZeros{Zero: halves, Positive: emit.Gamma{Column: "x", Mean: two, Shape: two}}, []string{"otherwise has the family gamma", "mean shape zero", "may be a density"}},
		{emit.Mixture{Weights: sticky, Components: []hmm.Emission{bell, bell}}, []string{"mean (1) sd (1) mean (2) sd (2) weight (1) weight (2)", "1000000000.5"}},
		{emit.Mixture{Weights: sticky, Components: []hmm.Emission{letters, letters}}, []string{"a (1) b (1) a (2) b (2)"}},
		{emit.MVGaussian{Columns: []string{"x", "y"}, Mean: sticky, Covariance: slices.Repeat([][][]float64{{{2, -1}, {-1, 3}}}, 2)},
			[]string{"mean of x mean of y covariance of x, x covariance of x, y covariance of y, y 1 1 0.9 0.1 2 -1 3"}},
		{emit.Regression{Column: "x", Lags: 1, On: []string{"y"}, Intercept: two, Slopes: sticky, SD: two},
			[]string{"observations: 1, 0, 1.", "depends on y", "slope of lag 1 slope of y 1 1 1 1 0.9 0.1", "factor 1 before t = 2"}},
		{emit.Precomputed{Columns: []string{"x", "y"}}, []string{"0.5×2.71828", "no parameters to update"}},
	} {
		s := solve(t, must(hmm.New(hmm.Markov(halves, sticky), c.emission)),
			hmm.Numbers("x", 1, 0, 1), hmm.Numbers("y", .2, .5, .9), hmm.Numbers("n", 3, 4, 5), hmm.Symbols("s", "a", "b", "a"))
		wantAll(t, s.Text(AllSections()), c.want...)
	}
}

func TestChains(t *testing.T) {
	swap := [][]float64{{0, 1}, {1, 0}}
	doubling := hmm.Covariate{Column: "u", Center: 1, Effects: [][]float64{{0, math.Ln2}, {0, 0}}}
	for _, c := range []struct {
		chain  hmm.Chain
		want   []string
		absent string
	}{
		{hmm.Logit{Start: halves, Transitions: sticky, Covariates: []hmm.Covariate{doubling}},
			[]string{"observations: 0, 0, 5.", "1 1 0.818182 0.181818", "α_t(i) a_ij(t)", "Newton"}, "never lowers"},
		{hmm.Ending{Chain: hmm.Markov(halves, sticky), States: []int{0}}, []string{"must end in state 1.", "× 0.100819×0 = 0 "}, "left out"},
		{hmm.Ending{Chain: hmm.Markov([]float64{0, 1}, [][]float64{{1, 0}, {0, 1}}), States: []int{0}}, []string{"and in which a path may end. So P(O) = 0"}, "left out"},
		{hmm.SecondOrder{Start: halves, Transitions: sticky, After: [][][]float64{{{.3, .7}, halves}, swap}},
			[]string{"are left out", "P(O, (1, 1, 2)) = (0.5×0.9×0.7) ×", "a_hi1"}, "α_t(i) a_ij"},
		// A stay goes on with 1 - 1/e, and then ends with 1/(e - 1).
		{hmm.SemiMarkov{Start: halves, Transitions: swap, Stays: emit.Poisson{Rate: []float64{1, 1}}, Longest: 9},
			[]string{"are left out", "P(O, (1, 1, 2)) = (0.5×0.632121×0.581977) ×", "family poisson"}, "α_t(i) a_ij"},
	} {
		s := solve(t, must(hmm.New(c.chain, counts)), hmm.Numbers("x", 0, 0, 5), hmm.Numbers("u", 9, 2, 1))
		text := s.Text(AllSections())
		if wantAll(t, text, c.want...); strings.Contains(text, c.absent) {
			t.Errorf("%q is in:\n%s", c.absent, text)
		}
		if drawn := strings.Contains(s.SVG(), `class="moves"`); drawn != s.stepwise() {
			t.Errorf("%T: possible moves drawn: %v", c.chain, drawn)
		}
	}
}

func TestVaryingIsRefused(t *testing.T) {
	chain := hmm.Varying{Chain: hmm.Markov(halves, sticky), Fields: []hmm.Field{{Column: "u"}}, LogWeight: func([]float64, int, int) float64 { return 0 }}
	if Check(must(hmm.New(chain, counts))) == nil {
		t.Error("no error")
	}
}
