package trellis

import "context"

// Viterbi returns the best path's node at each row, and each sequence's probability along it. The
// path means nothing if any sequence is impossible.
//
// Only the batch at hand can be traced back. Each piece traces its path back from the node that it
// assumes at its last row, and that guess is checked like any other: going backward, a seam holds a
// vector with a 1 at that node.
//
// How far a hopeless node is behind is the last thing that a chain forgets, so such priors are
// raised at each seam. That can only flatter paths: a best path that passes through no raised prior
// is truly the best. Around one that does, ever more pieces are walked carefully.
func Viterbi(ctx context.Context, task Task) ([]Outcome, []int32, error) {
	p, err := newPlan(ctx, task, (*walker).sweepBest, true)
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
	)
	for due, reach := ready(p.all(), forward), 1; err == nil && len(due) > 0; reach *= 4 {
		err = inOrder(
			func() error { return p.run(due, p.counted(decode)) },
			func() error { return p.settle(forward, decode) },
		)
		if err != nil || len(p.cut) == 0 || !AllPossible(p.outcomes()) {
			break
		}
		err = p.settle(backward, decode)
		due = p.hardenDoubtful(path, reach)
	}
	return p.outcomes(), path, err
}

// hardenDoubtful makes hard, and returns, the pieces within reach of a seam at which the path is far
// behind, and all those before a close call.
func (p *plan) hardenDoubtful(path []int32, reach int) (due []*piece) {
	for _, pieces := range p.cut {
		done := 0
		harden := func(start, end int) {
			for done = max(done, start); done < min(end, len(pieces)); done++ {
				if next := &pieces[done]; !next.hard {
					next.hard, due = true, append(due, next)
				}
			}
		}
		if pieces[len(pieces)-1].closeCall {
			harden(0, len(pieces))
		}
		var doubtful []int
		for k := 1; k < len(pieces); k++ {
			prior := pieces[k].seams[forward].found[forward]
			if exact := pieces[k-1].hard && pieces[k].hard; !exact && prior != nil && !prior[path[pieces[k].first]].Exceeds(raised, 0) {
				doubtful = append(doubtful, k)
			}
		}
		for _, k := range doubtful {
			harden(k-reach, k+reach)
		}
	}
	return due
}

// sweepBest is [walker.sweep] for the best path.
func (w *walker) sweepBest(b batch) {
	w.fastThenCareful(b,
		func(b batch) { w.walk(w.maxPlus.begin(w, b, false)) },
		func(b batch) { w.walk(w.careful.beginBest(w, b)) })
}

// decode also traces the paths back, and writes them unless path is nil.
func (w *walker) decode(b batch, path []int32) {
	w.fastThenCareful(b,
		func(b batch) {
			if w.walk(w.maxPlus.begin(w, b, true)); b.anyEasy() {
				w.traceBack(w.maxPlus.ends[:len(b)], path, w.maxPlus.retreat)
			}
		},
		func(b batch) {
			w.walk(w.careful.beginBest(w, b))
			w.traceBack(w.careful.ends[:len(b)], path, w.followPointers)
		})
}
