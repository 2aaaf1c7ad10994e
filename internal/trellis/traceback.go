package trellis

import (
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
)

// traceBack finds the paths of the batch just walked, and writes them unless path is nil. Nodes has
// where each path ends if its piece assumes nothing. Retreat takes them back through the walker's
// tile, and notes them in the trail at each step.
func (w *walker) traceBack(nodes, path []int32, retreat func(nodes []int32)) {
	if w.ctx.Err() != nil {
		return
	}
	for lane, p := range w.batch {
		if end := p.entry(backward); end != nil {
			nodes[lane] = int32(end.best())
		}
	}
	w.trail = resized(w.trail, w.batch[0].rows()*w.lanes)
	for _, w.tile = range slices.Backward(w.tiles) {
		retreat(nodes[:w.tile.busy])
	}
	for lane, p := range w.batch {
		if s := p.exit(backward); s != nil {
			s.found[backward] = zeroVector(w.graph.nodes)
			s.found[backward][w.trail[lane]] = kernel.One
		}
	}
	if path != nil {
		w.writePaths(path)
	}
}

// followPointers moves the lanes side by side, so that their loads overlap.
func (w *walker) followPointers(nodes []int32) {
	t, plane, lanes := w.tile, w.pointersPerStep(), w.lanes
	for step := t.step + t.steps - 1; step >= t.step; step-- {
		noted, pointers := w.trail[step*lanes:][:len(nodes)], w.from[step*plane:]
		for lane, node := range nodes {
			noted[lane], nodes[lane] = node, pointers[int(node)*lanes+lane]
		}
	}
}

// tracesByScores reports whether it is cheaper to find one node's best source on the way back than
// to note that of every node on the way forward.
func (g *Graph) tracesByScores() bool { return len(g.edges) >= 12*g.nodes }

func (a *maxPlus) retreat(nodes []int32) {
	if !a.keepsScores {
		a.followPointers(nodes)
		return
	}
	t, scores, leads := a.tile, a.filtered(), a.graph.leads()
	for step := t.steps - 1; step >= 0; step-- {
		copy(a.trail[(t.step+step)*a.lanes:], nodes)
		if step == 0 {
			if t.index == 0 {
				return
			}
			a.tile = a.tiles[t.index-1]
			scores = a.filtered()
		}
		before := a.stepOf(scores, (step+a.tile.steps-1)%a.tile.steps)
		kernel.Measure(&a.measures, before, logZero)
		for lane, node := range nodes {
			if !(before.Values[int(node)*before.Stride+lane]+leads[node] > a.measures.Top[lane]) {
				nodes[lane], _ = a.recursion.Weights.Best(int(node), before.Values[lane:], before.Stride, tie)
			}
		}
	}
}

// findLeads returns how far each node may be behind the best and yet surely be its own best source.
func (g *Graph) findLeads() []float64 {
	stay, rival := make([]float64, g.nodes), make([]float64, g.nodes)
	for _, e := range g.edges {
		if e.From == e.To {
			stay[e.To] = e.Probability
		} else {
			rival[e.To] = max(rival[e.To], e.Probability)
		}
	}
	for i := range stay {
		stay[i] = Log(stay[i]) - Log(rival[i]) - closeCall
	}
	return stay
}

// writePaths copies the trail out in stretches that stay in the cache.
func (w *walker) writePaths(path []int32) {
	const stretch = 256
	for step := 0; step < w.batch[0].rows(); step += stretch {
		for lane, p := range w.batch {
			first, end := step, min(step+stretch, p.rows())
			if first == 0 && !p.opens() {
				first++
			}
			if first < end {
				copyEvery(path[p.first+first:p.first+end], w.trail[first*w.lanes+lane:], w.lanes)
			}
		}
	}
}

//go:noinline
func copyEvery(dst, src []int32, stride int) {
	for k := range dst {
		dst[k] = src[k*stride]
	}
}
