package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
)

type (
	family string
	shape  string
)

const (
	gaussian family = "gaussian"
	symbols  family = "symbols"

	long    shape = "long"
	many    shape = "many"
	unequal shape = "unequal"

	shortLength = 100
	stickiness  = 0.9
)

// A recipe says how to draw a model at random, and data from it.
type recipe struct {
	family family
	shape  shape
	states int

	rows    int                         // default: fewer for more states
	columns int                         // of Gaussians; default 1
	symbols int                         // default 32
	alter   func(*workload, *rand.Rand) // changes the dense model before the data is drawn
}

// recipes returns one for each combination that the flags name.
func recipes(defaultStates ...int) (all []recipe) {
	for _, family := range *families {
		for _, shape := range *shapes {
			for _, n := range states.or(defaultStates...) {
				all = append(all, recipe{family: family, shape: shape, states: n})
			}
		}
	}
	return all
}

// enlarged gives the recipes enough rows for several batches on each thread. No peer is timed on them.
func enlarged(all []recipe) []recipe {
	for k := range all {
		all[k].rows = min(max(4*affordableRows(all[k].states), 200_000), 4_000_000)
	}
	return all
}

var recipeHeadings = []string{"Emissions", "Shape", "States"}

func (c recipe) labels() []string {
	return []string{string(c.family), string(c.shape), strconv.Itoa(c.states)}
}

func (c recipe) String() string { return fmt.Sprintf("%s, %s, %d states", c.family, c.shape, c.states) }

// affordableRows keeps a peer's slowest job near half a second.
func affordableRows(states int) int { return 400_000_000 / (states * (states + 60)) }

func (c recipe) draw() (*workload, error) {
	r := rand.New(rand.NewPCG(1, uint64(c.states)))
	w := c.drawModel(r)
	w.Lengths = c.drawLengths(r)
	if c.alter != nil {
		c.alter(w, r)
	}
	return w, w.drawRows()
}

func (c recipe) drawModel(r *rand.Rand) *workload {
	w := &workload{Start: shares(r, c.states, 1)}
	for i := range c.states {
		w.Transitions = append(w.Transitions, shares(r, c.states, 1-stickiness))
		w.Transitions[i][i] += stickiness
	}
	if c.family == symbols {
		for k := range cmp.Or(c.symbols, 32) {
			w.symbols = append(w.symbols, strconv.Itoa(k))
		}
		for range c.states {
			w.Probabilities = append(w.Probabilities, shares(r, len(w.symbols), 1))
		}
		return w
	}
	for range cmp.Or(c.columns, 1) {
		var mean, sd []float64
		for i := range c.states {
			mean, sd = append(mean, float64(i)), append(sd, 1+r.Float64()/2)
		}
		w.Mean, w.SD = append(w.Mean, mean), append(w.SD, sd)
	}
	return w
}

func (c recipe) drawLengths(r *rand.Rand) (lengths []int) {
	rows := cmp.Or(*fixedRows, c.rows, min(max(affordableRows(c.states), 32_000), 1_000_000))
	switch c.shape {
	case long:
		return []int{rows}
	case many:
		return slices.Repeat([]int{shortLength}, max(rows/shortLength, 1))
	}
	// One sequence has a third of the rows. The others have from 1 to 16,384, most of them few.
	for length := (rows + 2) / 3; rows > 0; length = min(1+r.IntN(1<<r.IntN(15)), rows) {
		lengths, rows = append(lengths, length), rows-length
	}
	r.Shuffle(len(lengths), func(a, b int) { lengths[a], lengths[b] = lengths[b], lengths[a] })
	return lengths
}

func (w *workload) drawRows() error {
	model, err := w.model()
	if err != nil {
		return err
	}
	if w.symbols == nil {
		w.numbers = make([][]float64, len(model.Fields()))
	}
	sampler := model.Sampler(1)
	for _, length := range w.Lengths {
		sample, _ := sampler.Next(length)
		columns := sample.Columns()
		_, codes := columns[0].Codes()
		w.codes = append(w.codes, codes...)
		for k := range w.numbers {
			w.numbers[k] = append(w.numbers[k], columns[k].Numbers()...)
		}
		sampler.Restart()
	}
	return nil
}

// shares splits a total at random into n parts, none of them 0.
func shares(r *rand.Rand, n int, total float64) []float64 {
	parts := make([]float64, n)
	for k := range parts {
		parts[k] = 1 - r.Float64()
	}
	rescale(parts, total)
	return parts
}

func rescale(parts []float64, total float64) {
	sum := 0.0
	for _, part := range parts {
		sum += part
	}
	for k := range parts {
		parts[k] *= total / sum
	}
}
