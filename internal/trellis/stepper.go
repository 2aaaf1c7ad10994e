package trellis

import "github.com/trellis-go/hmm/internal/kernel"

// A stepper is what all arithmetics share: the matrices of a walk, and the kernel that steps them.
type stepper struct {
	*walker
	recursion kernel.Recursion
	prior     kernel.Matrix
	density   kernel.Matrix // of the tile; each step that is taken leaves its latest here
	latest    kernel.Matrix

	measures kernel.Measures
	ends     [kernel.Lanes]int32 // for Viterbi, the node in which each lane's path ends
}

// begin sets out on a batch, with numbers that take so many rows of a matrix.
func (a *stepper) begin(w *walker, b batch, dir direction, height int) {
	w.begin(b, dir)
	a.walker, a.recursion.Lanes, a.recursion.Backward = w, w.lanes, dir == backward
	a.recursion.Ahead = nil
	a.prior, a.latest = w.planeIn(&w.priorValues, height*w.graph.nodes), w.planeIn(&w.latestValues, height*w.graph.nodes)
}

// keepPointers makes the walk one of Viterbi.
func (a *stepper) keepPointers() {
	a.from = resized(a.from, a.batch[0].rows()*a.pointersPerStep())
	a.recursion.From = a.from
}

func (w *walker) pointersPerStep() int { return kernel.Plane(w.graph.nodes, w.lanes) }

func (a *stepper) pointAt(step int) {
	if a.recursion.From != nil {
		a.recursion.From = a.from[(a.tile.step+step)*a.pointersPerStep():]
	}
}

func (a *stepper) spent() bool { return !a.batch.anyEasy() }

func (a *stepper) mix() {
	a.pointAt(0)
	a.recursion.Mix(&a.prior, &a.latest)
}

// enterAlike copies the prior of the lane before, if both begin their sequences. Many short ones do.
func (a *stepper) enterAlike(lane int) bool {
	if low, _ := a.tile.entering(a.dir); lane == low || a.batch[lane].seams[a.dir] != nil || a.batch[lane-1].seams[a.dir] != nil || a.batch[lane-1].hard {
		return false
	}
	for at, values := lane, a.prior.Values[:a.prior.Rows*a.lanes]; at < len(values); at += a.lanes {
		values[at] = values[at-1]
	}
	return true
}

func (a *stepper) advance() { a.takeAll(&a.prior, &a.prior) }

// takeAll takes the tile's steps, from the prior of the first. Priors gets the last step's prior or,
// if it is a matrix for the tile, those of all steps but the first.
func (a *stepper) takeAll(first, priors *kernel.Matrix) {
	a.takeFirst(first)
	a.take(1, a.tile.steps, priors)
}

func (a *stepper) takeFirst(prior *kernel.Matrix) {
	a.latest = a.first(a.density)
	a.recursion.Weigh(&a.latest, prior)
}

// take takes the steps from start up to end, counted in the walk's direction.
func (a *stepper) take(start, end int, priors *kernel.Matrix) {
	before, last := a.dir.nth(start-1, a.tile.steps), a.dir.nth(end-1, a.tile.steps)
	left, steps := min(before, last)*a.lanes, end-start+1
	density, kept := a.density.Columns(left, steps*a.lanes), *priors
	if kept.Cols > a.lanes {
		kept = kept.Columns(left, steps*a.lanes)
	}
	low, high := a.tile.entering(a.dir.reverse())
	a.recursion.NoPriors = low == high && priors.Cols == a.lanes // only a lane that leaves needs its last
	a.pointAt(start - 1)
	a.recursion.Advance(&density, &kept, steps)
	a.latest = a.stepOf(a.density, last)
}

// first views the tile's first step, in the walk's direction.
func (a *stepper) first(m kernel.Matrix) kernel.Matrix {
	return a.stepOf(m, a.dir.nth(0, a.tile.steps))
}

// filtered returns where α is kept for the current tile.
func (a *stepper) filtered() kernel.Matrix {
	return a.tileMatrix(a.keptFrom(a.tile.index), a.prior.Rows)
}

func (a *stepper) keptFrom(tile int) []float64 {
	size := a.tileSize(a.prior.Rows)
	return a.filteredValues.Take(len(a.tiles) * size)[tile*size:]
}

// fetch has the coming steps bring a tile of α into the cache, unless all of α fits there.
func (a *stepper) fetch(tile int) {
	const cacheValues = 1 << 16
	if a.recursion.Ahead = nil; len(a.keptFrom(0)) > cacheValues && tile >= 0 && tile < len(a.tiles) {
		a.recursion.Ahead = a.keptFrom(tile)
	}
}

// following has, at each step of the tile, the latest of the row after it.
func (a *stepper) following() kernel.Matrix { return a.density.Columns(a.lanes, a.density.Cols) }

// keepLatest saves latest from the next tile's densities.
func (a *stepper) keepLatest() {
	kept := a.planeIn(&a.latestValues, a.latest.Rows)
	a.copyPlane(kept, a.latest)
	a.latest = kept
}

var zeros [kernel.Lanes]float64

func (a *stepper) copyPlane(to, from kernel.Matrix) { kernel.Add(to, from, a.byLane(&zeros)) }
