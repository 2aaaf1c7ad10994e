package main

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm"
)

// The columns that a simulated model may be given.
const (
	covariate  = "covariate"
	fewTrials  = "few trials"
	manyTrials = "many trials"
)

// simulate draws one sequence. It joins pieces, since a simulation's memory goes by its rows times the chain's nodes.
func simulate(m *hmm.Model, rows int) (*hmm.Data, error) {
	const piece = 5000
	r := rand.New(rand.NewPCG(3, 0))
	columns := make([]hmm.Column, len(m.Fields()))
	for ; rows > 0; rows -= piece {
		data, _, err := m.SampleLike(context.Background(), drawGiven(r, min(rows, piece)), r.Uint64())
		if err != nil {
			return nil, err
		}
		for k, more := range data.Columns() {
			columns[k] = joined(columns[k], more)
		}
	}
	return hmm.Sequence(columns...), nil
}

func drawGiven(r *rand.Rand, rows int) *hmm.Data {
	var normal, few, many []float64
	for range rows {
		normal = append(normal, r.NormFloat64())
		few, many = append(few, float64(1+r.IntN(20))), append(many, float64(5000+r.IntN(10_000)))
	}
	return hmm.Sequence(hmm.Numbers(covariate, normal...), hmm.Numbers(fewTrials, few...), hmm.Numbers(manyTrials, many...))
}

func joined(first, second hmm.Column) hmm.Column {
	if !second.Symbolic() {
		return hmm.Numbers(second.Name(), slices.Concat(first.Numbers(), second.Numbers())...)
	}
	_, before := first.Codes()
	symbols, after := second.Codes()
	return hmm.Coded(second.Name(), symbols, slices.Concat(before, after))
}
