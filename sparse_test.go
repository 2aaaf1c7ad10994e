package hmm_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

func edge(from, to int, probability float64) hmm.Edge {
	return hmm.Edge{From: from, To: to, Probability: probability}
}

func edgesOf(chain hmm.Matrix) (edges []hmm.Edge) {
	for i, row := range chain.Transitions {
		for j, p := range row {
			if p > 0 {
				edges = append(edges, edge(i, j, p))
			}
		}
	}
	return edges
}

func TestASparseChainEqualsItsMatrix(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 5))
		states := 1 + r.IntN(9)
		chain, emission := hostileChain(r, states), ordinaryModel(t, "gaussian", states).Emissions()[0]
		edges := edgesOf(chain)
		r.Shuffle(len(edges), reflect.Swapper(edges))
		dense, sparse := must(hmm.New(chain, emission)), must(hmm.New(hmm.Sparse{Start: chain.Start, Edges: edges}, emission))

		data, _ := dense.Sampler(seed).Next(500)
		nextDense, _, _ := dense.Maximize(must(dense.Expect(t.Context(), data)))
		nextSparse, _, _ := sparse.Maximize(must(sparse.Expect(t.Context(), data)))
		want := nextDense.Chain().(hmm.Matrix)
		if got := nextSparse.Chain(); !reflect.DeepEqual(got, hmm.Sparse{Start: want.Start, Edges: edgesOf(want)}) {
			t.Errorf("seed %d: got %v, want %v", seed, got, want)
		}
		got, _ := sparse.Chain().Equilibrium()
		if want, _ := chain.Equilibrium(); !slices.Equal(got, want) || free(sparse) != free(dense) {
			t.Errorf("seed %d: got %v and %d parameters, want %v and %d", seed, got, free(sparse), want, free(dense))
		}
	}
}

// The states are so far apart that the data shows the path, whose probability is then a product.
func TestAHundredThousandStates(t *testing.T) {
	const states, rows = 100_000, 100
	chain, bells := hmm.Sparse{Start: make([]float64, states)}, emit.Gaussian{Column: "x", SD: slices.Repeat([]float64{1}, states)}
	for i := range states {
		chain.Edges = append(chain.Edges, edge(i, i, .5), edge(i, (i+1)%states, .25), edge(i, (i+31_415)%states, .25))
		bells.Mean = append(bells.Mean, 20*float64(i))
	}
	chain.Start[states-1] = 1
	model := must(hmm.New(chain, bells))
	data, path := model.Sampler(1).Next(rows)
	want, stays := 0.0, 0.0
	for row, x := range data.Columns()[0].Numbers() {
		want -= (math.Pow(x-bells.Mean[path[row]], 2) + math.Log(2*math.Pi)) / 2
		stays += truth(row > 0 && path[row] == path[row-1])
	}
	want += stays*math.Log(.5) + (rows-1-stays)*math.Log(.25)

	within(t, "log-likelihood", must(model.Score(t.Context(), data))[0].LogLikelihood, want, 1e-9)
	within(t, "visits", must(model.Expect(t.Context(), data)).Visits[path[rows-1]], float64(rows-slices.Index(path, path[rows-1])), 1e-9)
	if got := must(model.Viterbi(t.Context(), data))[0].States; !slices.Equal(got, path) {
		t.Errorf("got the path %v, want %v", got, path)
	}
}
