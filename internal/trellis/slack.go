package trellis

import (
	"github.com/trellis-go/hmm/internal/kernel"
)

// A lane's slack bounds how far the floors have raised its vector above the truth, beyond what is
// lost in rounding anyway. Densities and weights are at most 1, so the slack grows only when the
// vector is scaled up. It shrinks where its share of a value is negligible, and no value is too high
// by more than itself. A lane whose slack could be seen is hard.

const (
	// negligible is a relative error that is lost in rounding.
	negligible = 0x1p-50
	// grownSlack is far above any floor, and far below what could be seen.
	grownSlack = 0x1p-250
)

func (a *scaled) entrySlack(lane int, dir direction) float64 {
	return a.graph.dust + 2*float64(a.graph.nodes)*a.batch[lane].tolerance(dir)
}

// scaleLane sets the factor for a lane whose prior has been measured, and books the coming tile's dust.
func (a *scaled) scaleLane(lane int, factor, dust float64) {
	a.factor[lane], a.dust[lane] = factor, dust
	if a.slack[lane] <= negligible*a.measures.Least[lane] { // as is usual
		a.slack[lane] = dust
	} else if a.slack[lane] = a.shrunkSlack(&a.prior, lane)*factor + dust; a.slack[lane] > negligible && lane < a.tile.busy {
		a.batch[lane].hard = true
	}
}

// shrunkSlack is the slack, or if that is less, the sum of the values that are not far above it.
func (a *scaled) shrunkSlack(prior *kernel.Matrix, lane int) float64 {
	small, bar := 0.0, a.slack[lane]/negligible
	for i := range prior.Rows {
		if x := prior.Values[i*prior.Stride+lane]; x < bar {
			small += x
		}
	}
	return min(small, a.slack[lane])
}

// castShadow takes the tile's steps from a prior of all ones, if a slack has grown. That happens
// where the values fall off evenly, as along a band, so that some are always near the slack. The
// shadow shows how much of an error can still be in each node after these steps.
func (a *scaled) castShadow() {
	a.shadow.Rows = 0
	for lane, p := range a.batch[:a.tile.busy] {
		if a.slack[lane] > grownSlack && !p.hard {
			density, prior := a.density, a.planeIn(&a.shadowPriorValues, a.graph.nodes)
			a.density = a.tileIn(&a.shadowValues, a.graph.nodes)
			copy(a.density.Values, density.Values)
			fill(prior, 1)
			a.takeAll(&prior, &prior)
			a.density, a.shadow = density, a.latest
			return
		}
	}
}

func (a *scaled) shrinkToShadow() {
	if a.shadow.Rows == 0 {
		return
	}
	left := a.dust
	for i := range a.shadow.Rows {
		shadow := a.shadow.Row(i)
		for lane, x := range a.latest.Row(i) {
			if doubt := a.slack[lane] * shadow[lane]; doubt > negligible*x {
				left[lane] += min(doubt, x)
			}
		}
	}
	for lane := range a.lanes {
		a.slack[lane] = min(a.slack[lane], left[lane])
	}
}
