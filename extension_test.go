package hmm_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

// These tests show that other kinds of model need no other recursion.

// Known states are one more emission, which has probability 1 for the label. With every row labelled,
// one update gives the counted estimates.
func TestLabelsAreAnEmission(t *testing.T) {
	names := []string{"low", "high"}
	labels := emit.Categorical{Column: "label", Symbols: names, Probabilities: [][]float64{{1, 0}, {0, 1}}}
	model := must(hmm.New(coin, twoBells, labels))
	values := hmm.Numbers("x", 1, 3, 10, 14, 2, 12)

	statistics := must(model.Expect(t.Context(), hmm.Sequence(values, hmm.Coded("label", names, []int32{0, 0, 1, 1, 0, 1}))))
	next, _, err := model.Maximize(statistics)
	if err != nil {
		t.Fatal(err)
	}
	within(t, "move", next.Chain().(hmm.Matrix).Transitions[0][1], 2./3, 1e-12)
	within(t, "mean", next.Emissions()[0].(emit.Gaussian).Mean[1], 12, 1e-12)

	// The other rows are inferred, and 14 is far likelier in the second state.
	paths := must(model.Viterbi(t.Context(), hmm.Sequence(values, hmm.Coded("label", names, []int32{1, -1, 0, -1, -1, -1}))))
	if got := paths[0].States; got[0] != 1 || got[2] != 0 || got[3] != 1 {
		t.Errorf("got the path %v", got)
	}
}

// Transitions that change from row to row are densities of nodes that stand for moves: node i·n + j
// is state j, entered from i.
func TestTransitionsMayChangeByRow(t *testing.T) {
	const n, rows = 3, 2000
	r := rand.New(rand.NewPCG(1, 3))
	c := trial{chain: hmm.Matrix{Start: make([]float64, n*n)}, lengths: []int{rows}}
	for node := range n * n {
		c.chain.Start[node] = truth(node < n) / n
		c.chain.Transitions = append(c.chain.Transitions, make([]float64, n*n))
		for next := range n {
			c.chain.Transitions[node][node%n*n+next] = 1. / n
		}
	}

	filtered, want := []float64{1, 0, 0}, 0.0
	for range rows {
		densities, next, logs := []float64{r.Float64(), r.Float64(), r.Float64()}, make([]float64, n), []float64{}
		for i := range n {
			for j, move := range normalized([]float64{r.Float64(), r.Float64(), r.Float64()}) {
				next[j] += filtered[i] * move * densities[j]
				logs = append(logs, math.Log(n*move*densities[j]))
			}
		}
		want += math.Log(next[0] + next[1] + next[2])
		filtered, c.logs = normalized(next), append(c.logs, [][]float64{logs})
	}

	model, data, err := c.build(1)
	if err != nil {
		t.Fatal(err)
	}
	within(t, "log-likelihood", must(model.Score(t.Context(), data))[0].LogLikelihood, want, 1e-9)
	last := must(model.Posterior(t.Context(), data))[0].At(rows - 1)
	for j, p := range filtered {
		sum := 0.0
		for from := range slices.Chunk(last, n) {
			sum += from[j]
		}
		within(t, "probability", sum, p, 1e-12)
	}
}
