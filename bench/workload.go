package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

const (
	column      = "x"
	symbolCount = 32
	shortLength = 100
	stickiness  = 0.9
)

// A workload is a model and data drawn from it, in plain slices. The peer gets the exported fields.
type workload struct {
	Emissions     string
	Start         []float64
	Transitions   [][]float64
	Mean, SD      []float64   // gaussian
	Probabilities [][]float64 // symbols
	Lengths       []int
	Numbers       []float64 // gaussian
	Codes         []int32   // symbols

	shape   string
	symbols []string
	model   *hmm.Model
}

func newWorkload(family, shape string, states, rows int) (*workload, error) {
	w := &workload{Emissions: family, shape: shape}
	rows = max(rows/shortLength, 1) * shortLength
	switch shape {
	case "long":
		w.Lengths = []int{rows}
	case "many":
		w.Lengths = slices.Repeat([]int{shortLength}, rows/shortLength)
	default:
		return nil, fmt.Errorf("unknown shape %q; the shapes are long and many", shape)
	}

	r := rand.New(rand.NewPCG(1, uint64(states)))
	w.Start = shares(r, states, 1)
	for i := range states {
		w.Transitions = append(w.Transitions, shares(r, states, 1-stickiness))
		w.Transitions[i][i] += stickiness
	}
	emission, err := w.drawEmission(r, states)
	if err != nil {
		return nil, err
	}
	if w.model, err = hmm.New(hmm.Markov(w.Start, w.Transitions), emission); err != nil {
		return nil, err
	}
	w.drawRows()
	return w, nil
}

// shares splits a total at random into n parts, none of them 0.
func shares(r *rand.Rand, n int, total float64) []float64 {
	parts, sum := make([]float64, n), 0.0
	for k := range parts {
		parts[k] = 1 - r.Float64()
		sum += parts[k]
	}
	for k := range parts {
		parts[k] *= total / sum
	}
	return parts
}

func (w *workload) drawEmission(r *rand.Rand, states int) (hmm.Emission, error) {
	switch w.Emissions {
	case "gaussian":
		for i := range states {
			w.Mean, w.SD = append(w.Mean, float64(i)), append(w.SD, 1+r.Float64()/2)
		}
		return emit.Gaussian{Column: column, Mean: w.Mean, SD: w.SD}, nil
	case "symbols":
		for k := range symbolCount {
			w.symbols = append(w.symbols, strconv.Itoa(k))
		}
		for range states {
			w.Probabilities = append(w.Probabilities, shares(r, symbolCount, 1))
		}
		return emit.Categorical{Column: column, Symbols: w.symbols, Probabilities: w.Probabilities}, nil
	}
	return nil, fmt.Errorf("unknown emissions %q; they are gaussian and symbols", w.Emissions)
}

func (w *workload) drawRows() {
	sampler := w.model.Sampler(1)
	for _, length := range w.Lengths {
		sample, _ := sampler.Next(length)
		drawn := sample.Columns()[0]
		_, codes := drawn.Codes()
		w.Numbers, w.Codes = append(w.Numbers, drawn.Numbers()...), append(w.Codes, codes...)
		sampler.Restart()
	}
}

func (w *workload) rows() int { return len(w.Numbers) + len(w.Codes) }

func (w *workload) data() *hmm.Data {
	if w.symbols != nil {
		return hmm.Sequences(w.Lengths, hmm.Coded(column, w.symbols, w.Codes))
	}
	return hmm.Sequences(w.Lengths, hmm.Numbers(column, w.Numbers...))
}
