package trellis

import "github.com/trellis-go/hmm/internal/kernel"

// floats is what the arithmetics in float64 have in common.
type floats struct {
	*walker
	recursion kernel.Recursion
	prior     kernel.Matrix
	density   kernel.Matrix // of the tile; each step that is taken leaves its latest here
	latest    kernel.Matrix

	offset   [kernel.Lanes]Sum // the log of what each lane has been divided by
	measures kernel.Measures
}

func (a *floats) begin(w *walker, b batch, dir direction, weights *kernel.Weights, zero float64) {
	w.begin(b, dir)
	a.walker, a.offset = w, [kernel.Lanes]Sum{}
	a.recursion.Weights, a.recursion.Lanes, a.recursion.Backward = weights, w.lanes, dir == backward
	a.prior, a.latest = w.planeIn(&w.priorValues), w.planeIn(&w.latestValues)
	for k := range w.graph.nodes * w.lanes {
		a.latest.Values[k] = zero
	}
}

func (a *floats) spent() bool { return !a.batch.anyEasy() }

func (a *floats) mix() { a.recursion.Mix(&a.prior, &a.latest) }

// first views the tile's first step, in the walk's direction.
func (a *floats) first(m kernel.Matrix) kernel.Matrix { return a.stepOf(m, a.dir.nth(0, a.tile.steps)) }

// takeRest takes the steps after the first.
func (a *floats) takeRest(priors *kernel.Matrix) {
	a.recursion.Advance(&a.density, priors, a.tile.steps)
	a.latest = a.stepOf(a.density, a.dir.reverse().nth(0, a.tile.steps))
}
