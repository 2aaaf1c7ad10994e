package main

import (
	"context"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

// A job is a use of the public API. peer.py has its twin, under the same name.
type job struct {
	name string
	run  func(context.Context, *hmm.Model, *hmm.Data, ...hmm.Option) (answer, error)
}

// An answer lays out a job's result as one list of numbers, to compare with the peer's: the
// log-probability of all sequences, then the rest. It is a function so that this is not timed.
type answer func() []float64

var jobs = []job{{"score", score}, {"Viterbi", viterbi}, {"posterior", posterior}, {"EM iteration", iterate}}

func score(ctx context.Context, m *hmm.Model, d *hmm.Data, options ...hmm.Option) (answer, error) {
	scores, err := m.Score(ctx, d, options...)
	return func() []float64 {
		flat := []float64{0}
		for _, s := range scores {
			flat[0] += s.LogLikelihood
		}
		return flat
	}, err
}

func viterbi(ctx context.Context, m *hmm.Model, d *hmm.Data, options ...hmm.Option) (answer, error) {
	paths, err := m.Viterbi(ctx, d, options...)
	return func() []float64 {
		flat := []float64{0}
		for _, path := range paths {
			flat[0] += path.LogProbability
			for _, state := range path.States {
				flat = append(flat, float64(state))
			}
		}
		return flat
	}, err
}

func posterior(ctx context.Context, m *hmm.Model, d *hmm.Data, options ...hmm.Option) (answer, error) {
	posteriors, err := m.Posterior(ctx, d, options...)
	return func() []float64 {
		flat := []float64{0}
		for _, p := range posteriors {
			flat[0] += p.LogLikelihood
			for t := range p.Len() {
				flat = append(flat, p.At(t)...)
			}
		}
		return flat
	}, err
}

func iterate(ctx context.Context, m *hmm.Model, d *hmm.Data, options ...hmm.Option) (answer, error) {
	statistics, err := m.Expect(ctx, d, options...)
	if err != nil {
		return nil, err
	}
	next, _, err := m.Maximize(statistics)
	return func() []float64 {
		chain := next.Chain().(hmm.Matrix)
		parts := append([][]float64{{statistics.LogLikelihood}, chain.Start}, chain.Transitions...)
		switch e := next.Emissions()[0].(type) {
		case emit.Gaussian:
			parts = append(parts, e.Mean, e.SD)
		case emit.Categorical:
			parts = append(parts, e.Probabilities...)
		}
		return slices.Concat(parts...)
	}, err
}
