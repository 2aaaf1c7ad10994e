package trellis

import (
	"context"

	"github.com/trellis-go/hmm/internal/kernel"
)

// Score returns each sequence's log-likelihood.
func Score(ctx context.Context, task Task) ([]Outcome, error) {
	p, err := newPlan(ctx, task, sweeper(forward), false)
	defer p.close()
	if err != nil {
		return nil, err
	}
	if err := p.resolve(p.all(), forward); err != nil {
		return nil, err
	}
	return p.outcomes(), nil
}

// Resume is [Score] for sequences that go on from the given priors, or begin at nil. It also returns the
// probabilities at each one's last row, which are nil if it has none or has become impossible.
func Resume(ctx context.Context, task Task, priors []Belief) ([]Outcome, []Belief, error) {
	task.goesOn = true
	p, err := newPlan(ctx, task, sweeper(forward), false)
	defer p.close()
	if err != nil {
		return nil, nil, err
	}
	lastRows := make([]*piece, len(priors))
	p.eachSequence(func(s int, pieces []piece) {
		if len(pieces) == 0 {
			return
		}
		if priors[s] != nil {
			pieces[0].seams[forward] = &seam{assumed: [2]vector{forward: make(vector, p.Graph.nodes).widen(priors[s], kernel.Widen)}}
		}
		lastRows[s] = &pieces[len(pieces)-1]
	})
	if err := p.resolve(p.all(), forward); err != nil {
		return nil, nil, err
	}
	outcomes, after := p.outcomes(), make([]Belief, len(priors))
	err = p.parallel(len(lastRows), func(w *walker, s int) {
		if lastRows[s] == nil || outcomes[s].ImpossibleAt >= 0 {
			return
		}
		w.walk(w.careful.begin(w, batch{lastRows[s]}, forward))
		last := w.careful.spare.laneOf(&w.careful.latest, 0)
		last.divide(last.sum())
		after[s] = last.keep(nil)
	})
	return outcomes, after, err
}
