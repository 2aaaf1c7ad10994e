package trellis

import (
	"context"
	"slices"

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

// A State is all that the rows of a sequence so far say about its next ones. The zero value is the
// state before the first row.
type State struct {
	filtered vector
}

// LogShare returns the log of the probability that the last row is in one of some nodes.
func (s State) LogShare(among []bool) float64 {
	part := kernel.Zero
	for node, x := range s.filtered {
		if among[node] {
			part = part.Plus(x)
		}
	}
	return logShare(part, kernel.One)
}

// predict returns the prior of the next row.
func (g *Graph) predict(filtered vector) vector {
	size := kernel.WideRows * g.nodes
	values := make([]float64, 2*size)
	prior, latest := kernel.Matrix{Values: values, Stride: 1}, kernel.Matrix{Values: values[size:], Stride: 1}
	filtered.copyTo(&latest, 0)
	(&kernel.Recursion{Arcs: g.arcs(forward), Lanes: 1}).Mix(&prior, &latest)
	predicted := make(vector, g.nodes).laneOf(&prior, 0)
	predicted.divide(kernel.One) // which normalizes
	return predicted
}

// Resume is [Score] for sequences that go on from the given states. It also returns their states
// after these rows, which mean nothing for a sequence that has become impossible.
func Resume(ctx context.Context, task Task, before []State) ([]Outcome, []State, error) {
	task.goesOn = true
	p, err := newPlan(ctx, task, sweeper(forward), false)
	defer p.close()
	if err != nil {
		return nil, nil, err
	}
	lastRows := make([]*piece, len(before))
	p.eachSequence(func(s int, pieces []piece) {
		if len(pieces) == 0 {
			return
		}
		if state := before[s].filtered; state != nil {
			pieces[0].seams[forward] = &seam{assumed: [2]vector{forward: p.Graph.predict(state)}}
		}
		lastRows[s] = &pieces[len(pieces)-1]
	})
	if err := p.resolve(p.all(), forward); err != nil {
		return nil, nil, err
	}
	outcomes, after := p.outcomes(), slices.Clone(before)
	err = p.parallel(len(lastRows), func(w *walker, s int) {
		if lastRows[s] == nil || outcomes[s].ImpossibleAt >= 0 {
			return
		}
		w.walk(w.careful.begin(w, batch{lastRows[s]}, forward))
		after[s].filtered = make(vector, p.Graph.nodes).laneOf(&w.careful.latest, 0)
		after[s].filtered.divide(after[s].filtered.sum())
	})
	return outcomes, after, err
}
