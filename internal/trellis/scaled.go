package trellis

import (
	"math"
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
)

// scaled is the sum over paths in plain float64s, rescaled at each tile by a power of two.
//
// A value that would fall below the graph's floor is raised to it. That is harmless unless later
// evidence makes the value matter, so each lane keeps a bound on its error (slack.go).
type scaled struct {
	stepper
	// Each lane has been divided by e^offset·2^exponent.
	offset   [kernel.Lanes]Sum
	exponent [kernel.Lanes]int
	factor   [kernel.Lanes]float64

	slack          [kernel.Lanes]float64
	dust, lastDust [kernel.Lanes]float64 // what this tile adds to a node's error, and what the last or the entry did
	graphDust      [kernel.Lanes]float64 // the same in each lane
	visible        [kernel.Lanes]float64
	shadow         kernel.Matrix // has no rows unless the current tile has one
}

// largeLog is the size of log at which float64 starts to round away evidence that is added to it.
const largeLog = 1 << 20

func (a *scaled) begin(w *walker, b batch, dir direction) *scaled {
	a.stepper.begin(w, b, dir, 1)
	a.recursion.Weights, a.recursion.Floor, a.offset = w.graph.weights(dir), w.graph.floor, [kernel.Lanes]Sum{}
	fill(a.latest, 0)
	kernel.Fill(a.graphDust[:w.lanes], w.graph.dust)
	return a
}

func (a *scaled) load() { a.loadInto(a.tileIn(&a.densityValues, a.graph.nodes)) }

func (a *scaled) loadInto(density kernel.Matrix) {
	a.density = density
	a.reader.Densities(a.density, a.offsets[:a.density.Cols])
	if a.dir == backward {
		return // the forward walk has the same rows
	}

	if a.lanes > 1 {
		kernel.Measure(&a.measures, kernel.Matrix{Values: a.offsets[:], Rows: a.tile.steps, Cols: a.lanes, Stride: a.lanes}, logZero)
	} else {
		a.measures.Sum[0] = a.sumOffsets(0, a.tile.steps)
	}
	for lane, p := range a.batch[:a.tile.busy] {
		sum := a.measures.Sum[lane]
		if math.Abs(sum) > largeLog {
			p.hard = true
		}
		if lane >= a.tile.ending && p.exit(forward) != nil { // the next piece counts the last row
			sum = a.sumOffsets(lane, a.tile.steps-1)
		}
		a.offset[lane].Add(sum)
	}
}

func (a *scaled) sumOffsets(lane, steps int) (sum float64) {
	for step := range steps {
		sum += a.offsets[step*a.lanes+lane]
	}
	return sum
}

func (a *scaled) enter(lane int) {
	tolerance := a.batch[lane].tolerance(a.dir)
	if !a.enterAlike(lane) {
		for i, x := range a.entry(lane) {
			if x.M != 0 {
				a.prior.Values[i*a.lanes+lane] = max(x.Over(kernel.One)+tolerance, a.graph.floor)
			}
		}
	}
	a.exponent[lane], a.slack[lane] = 0, a.entrySlack(lane, a.dir)
	a.dust[lane] = a.graph.dust + 2*tolerance
}

func (a *scaled) rescale() {
	kernel.Measure(&a.measures, a.prior, 0)
	for lane := range a.lanes {
		const bias, shift = 1022, 52
		exponent := int(math.Float64bits(a.measures.Sum[lane])>>shift) - bias
		a.exponent[lane] += exponent
		a.factor[lane] = math.Float64frombits(uint64(bias+1-exponent) << shift)
	}
	a.growSlack(&a.graphDust)
	a.multiply(a.prior, a.prior, a.byLane(&a.factor))
}

func (a *scaled) multiply(m, x, y kernel.Matrix) {
	kernel.Multiply(m, x, y, a.graph.floor, a.graph.floor)
}

func (a *scaled) advance() {
	a.castShadow()
	a.stepper.advance()
}

func (a *scaled) unload(low, high int) {
	a.leave(low, high, a.prior)
	a.shrinkToShadow()
}

func (a *scaled) leave(low, high int, prior kernel.Matrix) {
	if low == high {
		return
	}
	kernel.Measure(&a.measures, a.latest, 0)
	totals := a.measures.Sum
	if slices.ContainsFunc(a.batch[low:high], func(p *piece) bool { return p.exit(a.dir) != nil }) {
		kernel.Measure(&a.measures, prior, 0)
		a.findVisible(prior, a.lastPriorErrors())
	}
	for lane := low; lane < high; lane++ {
		p, total := a.batch[lane], totals[lane]
		accurate := a.dir == backward || a.slack[lane] <= negligible*total
		if s := p.exit(a.dir); s != nil {
			total = a.measures.Sum[lane]
			if accurate = a.slack[lane] <= negligible*total; accurate {
				s.found[a.dir], s.slack[a.dir] = a.newVector(), a.exitSlack(lane)/total
				for i := range a.graph.nodes {
					s.found[a.dir][i] = kernel.Widen(prior.Row(i)[lane] / total)
				}
			}
		}
		p.hard = p.hard || !accurate
		if a.dir == forward {
			a.offset[lane].Add(float64(a.exponent[lane])*math.Ln2 + math.Log(total))
			p.logProbability, p.impossibleAt = a.offset[lane].Value(), -1
		}
	}
}
