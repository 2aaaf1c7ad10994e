package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
)

// An oddCase is a workload that the grid does not cover.
type oddCase struct {
	name    string
	recipes []recipe // none for the genome, which is read
	missing float64  // the share of values that are taken from our data; hmmlearn allows none
}

func (c oddCase) String() string { return c.name }

var allCases = []oddCase{
	{name: "sizes", recipes: slices.Concat(
		bothFamilies(recipe{shape: long, states: 5}), bothFamilies(recipe{shape: long, states: 12}),
		bothFamilies(recipe{shape: long, states: 100}), bothFamilies(recipe{shape: long, states: 1000}))},
	{name: "unequal", recipes: bothFamilies(recipe{shape: unequal, states: 8})},
	{name: "13-columns", recipes: bothShapes(recipe{family: gaussian, states: 8, columns: 13, rows: 200_000})},
	{name: "50000-symbols", recipes: bothShapes(recipe{family: symbols, states: 16, symbols: 50_000})},
	{name: "missing", recipes: bothFamilies(recipe{shape: long, states: 8}), missing: 0.1},
	{name: "genome"},
	{name: "left-right", recipes: bothFamilies(bothShapes(recipe{states: 8, alter: leftRight})...)},
	{name: "zeros", recipes: bothFamilies(bothShapes(recipe{states: 16, alter: withZeros})...)},
}

func bothFamilies(recipes ...recipe) (both []recipe) {
	for _, c := range recipes {
		for _, c.family = range []family{gaussian, symbols} {
			both = append(both, c)
		}
	}
	return both
}

func bothShapes(c recipe) (both []recipe) {
	for _, c.shape = range []shape{long, many} {
		both = append(both, c)
	}
	return both
}

func beyond() error {
	fmt.Print("Our nanoseconds a row, and our speed against hmmlearn.\n\n")
	jobTable(*jobs).printHeader(append([]string{"Case"}, recipeHeadings...)...)
	for _, c := range *cases {
		if c.recipes == nil {
			w, err := readGenome(*genome, *genomeModel)
			if err == nil {
				err = c.printRow([]string{string(symbols), string(long), strconv.Itoa(w.states())}, w)
			}
			if err != nil {
				return err
			}
		}
		for _, r := range c.recipes {
			if !r.picked() {
				continue
			}
			w, err := r.draw()
			if err == nil {
				err = c.printRow(r.labels(), w)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// picked reports whether the flags allow the recipe.
func (c recipe) picked() bool {
	return slices.Contains(*families, c.family) && slices.Contains(states.or(c.states), c.states) &&
		(c.shape == unequal || slices.Contains(*shapes, c.shape))
}

func (c oddCase) printRow(labels []string, complete *workload) error {
	ours := complete.withMissing(c.missing)
	return jobTable(*jobs).printRow(append([]string{c.name}, labels...), func(j job) (string, error) {
		return besideHmmlearn(ours, complete, j)
	})
}

// besideHmmlearn returns a table's cell for a job, of which each side may have its own workload.
func besideHmmlearn(ours, theirs *workload, j job) (string, error) {
	if !slices.Contains(*peers, hmmlearn) {
		return ourRunner(ours, j).alone()
	}
	peer, err := peerRunner(hmmlearn, theirs, j, currentTier())
	if err != nil {
		return "", err
	}
	return ourRunner(ours, j).against(peer)
}

func (w *workload) withMissing(share float64) *workload {
	r := rand.New(rand.NewPCG(2, 0))
	gappy := *w
	gappy.codes, gappy.numbers = replaced(r, w.codes, share, -1), nil
	for _, values := range w.numbers {
		gappy.numbers = append(gappy.numbers, replaced(r, values, share, math.NaN()))
	}
	return &gappy
}

// replaced returns a copy in which a random share of the values is replaced by another.
func replaced[T any](r *rand.Rand, values []T, share float64, by T) []T {
	values = slices.Clone(values)
	for k := range values {
		if r.Float64() < share {
			values[k] = by
		}
	}
	return values
}

// leftRight makes a chain that stays or moves on, at a pace that takes a sequence to about the last state.
func leftRight(w *workload, _ *rand.Rand) {
	onward := min(float64(w.states())/float64(w.Lengths[0]), 0.5)
	clear(w.Start)
	w.Start[0] = 1
	for i, row := range w.Transitions {
		clear(row)
		row[i] = 1 - onward
		row[min(i+1, len(row)-1)] += onward
	}
}

// withZeros removes half of the starts, transitions and symbols, as a long fit does.
func withZeros(w *workload, r *rand.Rand) {
	thin := func(row []float64, kept ...int) {
		thinned := replaced(r, row, 0.5, 0)
		for _, k := range kept {
			thinned[k%len(row)] = row[k%len(row)]
		}
		copy(row, thinned)
		rescale(row, 1)
	}
	thin(w.Start, 0)
	for i, row := range w.Transitions {
		thin(row, i, i+1) // so that every state can be reached
	}
	for i, row := range w.Probabilities {
		thin(row, i)
	}
}
