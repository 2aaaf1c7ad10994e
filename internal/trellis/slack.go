package trellis

import "github.com/trellis-go/hmm/internal/kernel"

// A lane's slack bounds how far the floors have raised its vector above the truth, beyond what is
// lost in rounding anyway. Densities and weights are at most 1, so the slack grows only when the
// vector is scaled up. It shrinks where its share of a value is negligible, and no value is too high
// by more than itself. A lane whose slack could be seen is hard.
//
// A piece leaves its slack at the seam. The next one enters with a tolerance that must cover it,
// and starts its own slack from that.

const (
	// negligible is a relative error that is lost in rounding.
	negligible = 0x1p-50
	// grownSlack is far above any floor, and far below what could be seen.
	grownSlack = 0x1p-250
	// worthShrinking is by how much a slack may exceed the dust before it is looked into.
	worthShrinking = 0x1p50
)

func (a *scaled) entrySlack(lane int, dir direction) float64 {
	return a.graph.dust + 2*float64(a.graph.nodes)*a.batch[lane].tolerance(dir)
}

// growSlack follows a measured prior to where it is multiplied by the factors, and books the coming
// tile's dust.
func (a *scaled) growSlack(dust *[kernel.Lanes]float64) {
	shrunk := false
	for lane, p := range a.batch[:a.tile.busy] {
		slack, factor := &a.slack[lane], a.factor[lane]
		if *slack <= negligible*a.measures.Least[lane] { // as is usual
			*slack = 0
		} else if !shrunk && *slack*factor > worthShrinking*dust[lane] {
			a.findVisible(a.prior, a.byLane(&a.slack))
			shrunk = true
		}
		if shrunk {
			*slack = min(*slack, a.visible[lane])
		}
		a.lastDust[lane], a.dust[lane] = a.dust[lane]*factor, dust[lane]
		if *slack = *slack*factor + dust[lane]; *slack > negligible {
			p.hard = true
		}
	}
}

func (a *scaled) findVisible(values, errors kernel.Matrix) {
	kernel.SumVisible(&a.visible, values, errors, negligible)
}

// A slack keeps growing where the values fall off evenly, as along a band, so that some are always
// near it. For as long as it is grown, the error then takes the steps itself, node by node, as the
// vector's shadow.

func (a *scaled) castShadow() {
	grown := false
	for lane, p := range a.batch[:a.tile.busy] {
		grown = grown || a.slack[lane] > grownSlack && !p.hard
	}
	if !grown {
		a.shadow.Rows = 0
		return
	}
	density, prior := a.density, a.planeIn(&a.shadowPriorValues, a.graph.nodes)
	if low, high := a.tile.entering(a.dir); a.shadow.Rows == 0 || low < high {
		first := a.slack
		copy(first[low:high], a.lastDust[low:high])
		a.copyPlane(prior, a.byLane(&first))
	} else {
		a.recursion.Mix(&prior, &a.shadow)
		a.multiply(prior, prior, a.byLane(&a.factor))
		kernel.Add(prior, prior, a.byLane(&a.lastDust))
	}
	// The shadow steps through a copy of the densities, which then holds its latest.
	a.density = a.tileIn(&a.shadowValues, a.graph.nodes)
	copy(a.density.Values, density.Values)
	a.takeAll(&prior, &prior)
	a.density, a.shadow = density, a.latest
}

func (a *scaled) shrinkToShadow() {
	if a.shadow.Rows == 0 {
		return
	}
	a.findVisible(a.latest, a.shadow)
	for lane := range a.tile.busy {
		a.slack[lane] = a.shadowSlack(lane)
	}
}

// lastPriorErrors bounds the errors of the tile's last prior, but for the tile's own dust.
func (a *scaled) lastPriorErrors() kernel.Matrix {
	if a.shadow.Rows == 0 {
		return a.byLane(&a.slack)
	}
	return a.planeIn(&a.shadowPriorValues, a.graph.nodes)
}

// exitSlack is the slack of that prior, once it is measured and its visible errors are found.
func (a *scaled) exitSlack(lane int) float64 {
	if a.shadow.Rows == 0 || a.dust[lane] <= negligible*a.measures.Least[lane] {
		return min(a.slack[lane], a.visible[lane])
	}
	return a.shadowSlack(lane)
}

// shadowSlack adds the tile's own dust, which the shadow lacks, to its visible errors.
func (a *scaled) shadowSlack(lane int) float64 {
	return min(a.slack[lane], a.visible[lane]+a.dust[lane])
}
