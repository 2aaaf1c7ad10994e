package trellis

import (
	"context"
	"math/bits"
	"slices"
)

// Viterbi returns the best path's node at each row, and each sequence's probability along it. The
// path means nothing if any sequence is impossible.
//
// Only the batch at hand has back pointers. Each piece traces its path back from the node that it
// assumes at its last row, and that guess is checked like any other: going backward, a seam holds a
// vector with a 1 at that node.
func Viterbi(ctx context.Context, task Task) ([]Outcome, []int32, error) {
	p, err := newPlan(ctx, task, (*walker).sweepBest)
	defer p.close()
	if err != nil {
		return nil, nil, err
	}
	if p.warmUp == 0 && len(p.cut) > 0 {
		p.passes = 2
	}
	path := make([]int32, p.rows())
	decode := func(w *walker, b batch) { w.decode(b, path) }
	err = inOrder(
		func() error { return p.guess(forward, (*walker).sweepBest) },
		func() error { return p.guess(backward, func(w *walker, b batch) { w.decode(b, nil) }) },
		func() error { return p.run(ready(pointers(p.pieces), forward), p.counted(decode)) },
		func() error { return p.settle(forward, decode) },
	)
	if err != nil {
		return nil, nil, err
	}
	outcomes := p.outcomes()
	if AllPossible(outcomes) {
		err = p.settle(backward, decode)
	}
	return outcomes, path, err
}

// inOrder stops at the first step that fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// sweepBest is [walker.sweep] for the best path.
func (w *walker) sweepBest(b batch) {
	b.fastThenCareful(
		func(b batch) { w.walk(w.maxPlus.begin(w, b)) },
		func(b batch) { w.walk(w.careful.beginBest(w, b)) })
}

// decode also traces the paths back, and writes them unless path is nil.
func (w *walker) decode(b batch, path []int32) {
	b.fastThenCareful(
		func(b batch) {
			w.walk(w.maxPlus.begin(w, b))
			w.traceBack(w.maxPlus.ends[:len(b)], path)
		},
		func(b batch) {
			w.walk(w.careful.beginBest(w, b))
			w.traceBack([]int32{int32(w.careful.latest.best())}, path)
		})
}

// traceBack follows the back pointers a tile at a time, which keeps them in the cache. Nodes
// has where each path ends if its piece assumes nothing.
func (w *walker) traceBack(nodes, path []int32) {
	if w.ctx.Err() != nil {
		return
	}
	for lane, p := range w.batch {
		if end := p.entry(backward); end != nil {
			nodes[lane] = int32(end.best())
		}
	}
	var unwanted [maxSteps]int32
	for _, t := range slices.Backward(w.tiles) {
		step := max(t.step, 1) // a piece's first row may not be its own
		for lane, p := range w.batch[:t.busy] {
			rows := unwanted[:t.step+t.steps-step]
			if path != nil {
				rows = path[p.first+step:][:len(rows)]
			}
			nodes[lane] = follow(rows, nodes[lane], w.from[step*w.planeSize():], w.planeSize(), lane, w.lanes)
		}
	}
	for lane, p := range w.batch {
		if s := p.exit(backward); s != nil {
			s.found[backward] = make(vector, w.graph.nodes)
			s.found[backward][nodes[lane]] = one
		} else if path != nil {
			path[p.first] = nodes[lane]
		}
	}
}

// follow fills rows from the last, which is in node, and returns the node before the first.
func follow(rows []int32, node int32, from []int32, plane, lane, lanes int) int32 {
	shift := bits.TrailingZeros(uint(lanes)) & 63
	for k := len(rows) - 1; k >= 0; k-- {
		rows[k] = node
		node = from[k*plane+lane+int(node)<<shift]
	}
	return node
}
