package main

import (
	"math"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/internal/kernel"
)

// A workload is a model and data for it, in plain slices. A peer gets the exported fields as JSON.
type workload struct {
	Start         []float64
	Transitions   [][]float64
	Mean, SD      [][]float64 // gaussian: for each column, for each state
	Mixture       *mixture    // gaussian: in place of those
	Probabilities [][]float64 // symbols: for each state, for each symbol
	Lengths       []int

	numbers [][]float64 // gaussian: for each column
	symbols []string
	codes   []int32
	models  map[kernel.Tier]*hmm.Model
}

func (w *workload) states() int { return len(w.Start) }

func (w *workload) rows() int {
	if w.symbols != nil {
		return len(w.codes)
	}
	return len(w.numbers[0])
}

// columnName allocates nothing, since packing the data is timed.
func columnName(k int) string { return "xyzabcdefghijklmnopqrstuvw"[k : k+1] }

// model returns the model as it compiles on the tier in use.
func (w *workload) model() (*hmm.Model, error) {
	if model := w.models[currentTier()]; model != nil {
		return model, nil
	}
	var emissions []hmm.Emission
	if w.symbols != nil {
		emissions = append(emissions, emit.Categorical{Column: columnName(0), Symbols: w.symbols, Probabilities: w.Probabilities})
	}
	if w.Mixture != nil {
		emissions = append(emissions, w.Mixture.emission())
	}
	for k := range w.Mean {
		emissions = append(emissions, emit.Gaussian{Column: columnName(k), Mean: w.Mean[k], SD: w.SD[k]})
	}
	model, err := hmm.New(hmm.Markov(w.Start, w.Transitions), emissions...)
	if w.models == nil {
		w.models = map[kernel.Tier]*hmm.Model{}
	}
	w.models[currentTier()] = model
	return model, err
}

func (w *workload) data() *hmm.Data {
	if w.symbols != nil {
		return hmm.Sequences(w.Lengths, hmm.Coded(columnName(0), w.symbols, w.codes))
	}
	columns := make([]hmm.Column, 0, 1) // on the stack, like a caller's one argument
	for k, values := range w.numbers {
		columns = append(columns, hmm.Numbers(columnName(k), values...))
	}
	return hmm.Sequences(w.Lengths, columns...)
}

// prefix returns the workload with at most so many rows. It cuts no sequence but the first, so
// sequences of one length stay so.
func (w *workload) prefix(most int) *workload {
	rows := min(w.Lengths[0], most)
	lengths := []int{rows}
	for _, length := range w.Lengths[1:] {
		if rows += length; rows > most {
			break
		}
		lengths = append(lengths, length)
	}
	return w.slice(0, lengths)
}

// slice returns the same model with sequences of these lengths, from the row start on.
func (w *workload) slice(start int, lengths []int) *workload {
	end := start
	for _, length := range lengths {
		end += length
	}
	part := *w
	part.Lengths, part.numbers = lengths, nil
	if w.symbols != nil {
		part.codes = w.codes[start:end]
	}
	for _, values := range w.numbers {
		part.numbers = append(part.numbers, values[start:end])
	}
	return &part
}

// logProbability returns that of the data together with a state for each row.
func (w *workload) logProbability(path []float64) (total float64) {
	row := 0
	for _, length := range w.Lengths {
		prior := w.Start
		for range length {
			state := int(path[row])
			total += math.Log(prior[state]) + w.logDensity(state, row)
			prior = w.Transitions[state]
			row++
		}
	}
	return total
}

func (w *workload) logDensity(state, row int) (total float64) {
	if w.symbols != nil {
		return math.Log(w.Probabilities[state][w.codes[row]])
	}
	for k, values := range w.numbers {
		z := (values[row] - w.Mean[k][state]) / w.SD[k][state]
		total -= z*z/2 + math.Log(w.SD[k][state]*math.Sqrt2*math.SqrtPi)
	}
	return total
}
