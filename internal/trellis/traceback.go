package trellis

import "slices"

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
			s.found[backward] = w.newVector().only(int(w.trail[lane]))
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
