package trellis

import "slices"

// traceBack finds the paths of the batch just walked, and writes them unless path is nil. Ends has
// where each path ends if its piece assumes nothing. Retreat fills the trail at each step of the
// walker's tile from the one after it.
func (w *walker) traceBack(ends, path []int32, retreat func()) {
	if w.ctx.Err() != nil {
		return
	}
	clear(w.trailAt(-1))
	for _, w.tile = range slices.Backward(w.tiles) {
		last := w.trailAt(w.tile.steps - 1)
		copy(last, w.trailAt(-1))
		for lane, high := w.tile.entering(backward); lane < high; lane++ {
			if last[lane] = ends[lane]; w.batch[lane].entry(backward) != nil {
				last[lane] = int32(w.batch[lane].entry(backward).best())
			}
		}
		if retreat(); path != nil {
			writeRows(w, path, 0, w.trail[w.lanes:], 1, 0)
		}
	}
	for lane, p := range w.batch {
		if s := p.exit(backward); s != nil {
			s.found[backward] = w.newVector().only(int(w.trailAt(0)[lane]))
		}
	}
}

// trailAt has each lane's node at a step of the tile. Step -1 is the last of the tile before.
func (w *walker) trailAt(step int) []int32 { return w.trail[(step+1)*w.lanes:][:w.lanes] }

// followPointers moves the lanes side by side, so that their loads overlap.
func (w *walker) followPointers() {
	t, plane, lanes := w.tile, w.pointersPerStep(), w.lanes
	for step := t.steps - 1; step >= 0; step-- {
		sources, pointers := w.trailAt(step - 1)[:t.busy], w.from[(t.step+step)*plane:]
		for lane, node := range w.trailAt(step)[:t.busy] {
			sources[lane] = pointers[int(node)*lanes+lane]
		}
	}
}
