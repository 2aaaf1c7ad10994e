package hmm_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/oracle"
)

// exactLogs returns each state's Gaussian log-density as a sum of float64s that leaves nothing out.
func exactLogs(g emit.Gaussian, x float64) (terms [][]float64) {
	exact := func(x float64) *big.Float { return new(big.Float).SetPrec(600).SetFloat64(x) }
	for range 8 {
		terms = append(terms, make([]float64, len(g.Mean)))
	}
	for i, sd := range g.SD {
		z := exact(x)
		z.Quo(z.Sub(z, exact(g.Mean[i])), exact(sd))
		z.Mul(z.Mul(z, z), exact(-0.5))
		z.Sub(z, exact(math.Log(sd*math.Sqrt(2*math.Pi))))
		for _, term := range terms {
			term[i], _ = z.Float64()
			z.Sub(z, exact(term[i]))
		}
	}
	return terms
}

// Here the oracle starts from the data, so the rounding of the densities is checked too.
func TestFillValues(t *testing.T) {
	for seed := range trials(150) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 2))
			states, rows := 2+r.IntN(3), oneOf(r, 5, 40, 450)
			fill, unit, offset := oneOf(r, 45, -9999, 1e10, -1e20, 9.96921e36), oneOf(r, 1, 1e-170, 1e50), oneOf(r, 0, 0, 1e9)
			g, sds := emit.Gaussian{Column: "x"}, oneOf(r, []float64{0.7}, []float64{0.7, 1.3})
			for range states {
				g.Mean, g.SD = append(g.Mean, unit*(offset+oneOf(r, 0, 0.3, 2.1))), append(g.SD, unit*oneOf(r, sds...))
			}
			c := trial{chain: hostileChain(r, states), lengths: []int{rows}}
			model := must(hmm.New(c.chain, g))
			data, _ := model.Sampler(uint64(seed)).Next(rows)
			xs := data.Columns()[0].Numbers()
			for range 1 + r.IntN(3) {
				xs[r.IntN(rows)] = unit * fill
			}
			for _, x := range xs {
				c.logs = append(c.logs, exactLogs(g, x))
			}
			check := checker{t, c, model, data, []oracle.Answer{oracle.Solve(c.problems()[0])}, oracle.Solve}
			kernel.EachTier(func(kernel.Tier) {
				check.scores(check.model.Score(t.Context(), check.data))
				check.viterbi()
				check.posterior()
				check.streams(r)
			})
		})
	}
}

func TestOppositeFillValuesCancel(t *testing.T) {
	model := must(hmm.New(hmm.Markov([]float64{.25, .75}, [][]float64{{1, 0}, {0, 1}}),
		emit.Gaussian{Column: "x", Mean: []float64{-1, 1}, SD: []float64{0.7, 0.7}}))
	data := hmm.Sequence(hmm.Numbers("x", slices.Concat([]float64{1e20}, make([]float64, 1000), []float64{-1e20})...))
	within(t, "probability", must(model.Posterior(t.Context(), data))[0].At(500)[0], .25, 1e-12)
}

func TestARareOutlierLeavesTheOtherStatesAlone(t *testing.T) {
	data, _ := must(hmm.New(coin, twoBells)).Sampler(1).Next(2000)
	data.Columns()[0].Numbers()[1000] = 1e100
	model := must(hmm.New(coin, emit.Gaussian{Column: "x", Mean: []float64{0, 1e100}, SD: []float64{1, 1}}))
	next, _, err := model.Maximize(must(model.Expect(t.Context(), data)))
	if err != nil {
		t.Fatal(err)
	}
	got := next.Emissions()[0].(emit.Gaussian)
	within(t, "mean", got.Mean[0], 1.5, .2)
	within(t, "sd", got.SD[0], math.Sqrt(4.75), .2)
	within(t, "the outlier's mean", got.Mean[1], 1e100, 0)
}

// Each path takes the fill value three times in each state, so the fills tell nothing.
func TestRepeatedFillValuesCancel(t *testing.T) {
	model := must(hmm.New(hmm.Markov([]float64{.5, .5}, [][]float64{{0, 1}, {1, 0}}),
		emit.Gaussian{Column: "x", Mean: []float64{0.3, 1.1}, SD: []float64{1, 1}}))
	const fill = 9.97e36
	data := hmm.Sequence(hmm.Numbers("x", fill, .7, fill, .7, fill, .7, 2, fill, .7, fill, .7, fill, .7))
	posterior := must(model.Posterior(t.Context(), data))[0]
	for row := range posterior.Len() {
		within(t, "probability", posterior.At(row)[row%2], 1/(1+math.Exp((1.7*1.7-.9*.9)/2)), 1e-12)
	}
}

// Two states fall behind by more than 2^53 bits in all, until the leader proves impossible.
func TestStatesThatTrailForLongKeepTheirOrder(t *testing.T) {
	const rows = 30_000
	model := must(hmm.New(hmm.Markov([]float64{.5, .375, .125}, [][]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}),
		emit.Gaussian{Column: "x", Mean: []float64{1e6, 0, 0}, SD: []float64{1, 1, 1}},
		emit.Poisson{Column: "n", Rate: []float64{0, 1, 1}}))
	data := hmm.Sequence(hmm.Numbers("x", slices.Repeat([]float64{1e6}, rows)...), hmm.Numbers("n", append(make([]float64, rows-1), 1)...))
	posterior := must(model.Posterior(t.Context(), data))[0]
	within(t, "first row", posterior.At(0)[1], .75, 1e-12)
	within(t, "last row", posterior.At(rows - 1)[1], .75, 1e-12)
}

func TestATieAfterALongWayGoesToTheLowestState(t *testing.T) {
	for _, p := range []float64{.9, .51} {
		model := must(hmm.New(hmm.Markov([]float64{.5, .5}, [][]float64{{1, 0}, {0, 1}}),
			emit.Categorical{Column: "x", Symbols: []string{"a", "b"}, Probabilities: [][]float64{{p, 1 - p}, {1 - p, p}}}))
		for _, half := range []int{150, 700, 3000, 100_000} {
			for _, order := range [][]string{{"a", "b"}, {"b", "a"}} {
				symbols := append(slices.Repeat(order[:1], half), slices.Repeat(order[1:], half)...)
				if path := must(model.Viterbi(t.Context(), hmm.Sequence(hmm.Symbols("x", symbols...))))[0]; slices.Contains(path.States, 1) {
					t.Errorf("%d each of %v at %v: the tie went to the higher state", half, order, p)
				}
			}
		}
	}
}
