package trellis

import (
	"context"
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
)

// Score returns each sequence's log-likelihood.
func Score(ctx context.Context, task Task) ([]Outcome, error) {
	p, err := newPlan(ctx, task, sweeper(forward))
	defer p.close()
	if err != nil {
		return nil, err
	}
	if err := p.resolve(pointers(p.pieces), forward); err != nil {
		return nil, err
	}
	return p.outcomes(), nil
}

// A State is all that the rows of a sequence so far say about its next ones. The zero value is the
// state before the first row.
type State struct {
	filtered vector
}

// predict returns the prior of the next row.
func (g *Graph) predict(filtered vector) vector {
	size := kernel.WideRows * g.nodes
	values := make([]float64, 2*size)
	prior, latest := kernel.Matrix{Values: values, Stride: 1}, kernel.Matrix{Values: values[size:], Stride: 1}
	filtered.copyTo(&latest, 0)
	(&kernel.Recursion{Arcs: g.arcs[forward](), Lanes: 1}).Mix(&prior, &latest)
	predicted := make(vector, g.nodes).laneOf(&prior, 0)
	predicted.divide(kernel.One) // which normalizes
	return predicted
}

// Resume is [Score] for sequences that go on from the given states. It also returns their states
// after these rows, which mean nothing for a sequence that has become impossible.
func Resume(ctx context.Context, task Task, before []State) ([]Outcome, []State, error) {
	p, err := newPlan(ctx, task, sweeper(forward))
	defer p.close()
	if err != nil {
		return nil, nil, err
	}
	// Each sequence gets a seam at both ends. A piece of one row then takes up its last prior.
	lastRows := make([]piece, len(before))
	p.eachSequence(func(s int, pieces []piece) {
		if len(pieces) == 0 {
			return
		}
		if state := before[s].filtered; state != nil {
			pieces[0].seams[forward] = &seam{assumed: [2]vector{forward: p.Graph.predict(state)}}
		}
		closing, end := &pieces[len(pieces)-1], new(seam)
		closing.seams[backward] = end
		lastRows[s] = piece{first: closing.last, last: closing.last, seams: [2]*seam{forward: end}}
	})
	if err := p.resolve(pointers(p.pieces), forward); err != nil {
		return nil, nil, err
	}
	outcomes, after := p.outcomes(), slices.Clone(before)
	err = p.parallel(len(lastRows), func(w *walker, s int) {
		row := &lastRows[s]
		if row.opens() || outcomes[s].ImpossibleAt >= 0 {
			return
		}
		row.seams[forward].assumed = row.seams[forward].found
		w.walk(w.careful.begin(w, batch{row}, forward))
		outcomes[s].LogProbability += row.logProbability
		if row.impossibleAt >= 0 {
			outcomes[s].ImpossibleAt = row.impossibleAt - p.Bounds[s]
			return
		}
		after[s].filtered = make(vector, p.Graph.nodes).laneOf(&w.careful.latest, 0)
		after[s].filtered.divide(after[s].filtered.sum())
	})
	return outcomes, after, err
}
