package trellis

import "context"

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

// sweepBest is [walker.sweep] for the best path.
func (w *walker) sweepBest(b batch) {
	w.fastThenCareful(b,
		func(b batch) { w.walk(w.maxPlus.begin(w, b)) },
		func(b batch) { w.walk(w.careful.beginBest(w, b)) })
}

// decode also traces the paths back, and writes them unless path is nil.
func (w *walker) decode(b batch, path []int32) {
	w.fastThenCareful(b,
		func(b batch) {
			if w.walk(w.maxPlus.begin(w, b)); b.anyEasy() {
				w.traceBack(w.maxPlus.ends[:len(b)], path)
			}
		},
		func(b batch) {
			w.walk(w.careful.beginBest(w, b))
			w.traceBack(w.careful.ends[:len(b)], path)
		})
}
