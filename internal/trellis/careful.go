package trellis

import (
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
)

// careful is the recursion in wide numbers, for the pieces that are hard. It is accurate for any
// input, at a few times the cost.
type careful struct {
	stepper
	scale    [kernel.Lanes]kernel.Wide // what each lane has been divided by
	totals   [kernel.Lanes]kernel.Wide // what each lane left with
	shift    [kernel.Lanes]float64
	enormous []kernel.Matrix // the terms of the tile's log-densities that its densities lack a part of
	spare    vector

	term   kernel.Matrix // the logs that the reader has just written
	terms  int           // how many it wrote before
	onTerm func()        // takeTerm, kept to spare each tile an allocation
}

func (a *careful) begin(w *walker, b batch, dir direction) *careful {
	a.stepper.begin(w, b, dir, kernel.WideRows)
	a.recursion.Arcs, a.recursion.From = w.graph.arcs(dir), nil
	a.recursion.Tie = Tie
	a.spare = resized(a.spare, w.graph.nodes)
	for i := range w.graph.nodes {
		for lane := range w.lanes {
			a.latest.SetWide(i, lane, kernel.Zero)
		}
	}
	return a
}

// beginBest is begin for Viterbi.
func (a *careful) beginBest(w *walker, b batch) *careful {
	a.begin(w, b, forward).keepPointers()
	return a
}

func (a *careful) spent() bool { return false }

func (a *careful) load() { a.loadInto(a.tileIn(&a.densityValues, a.prior.Rows)) }

// loadInto multiplies the terms together, as one column's outlier would swamp the others in a sum of logs.
func (a *careful) loadInto(density kernel.Matrix) {
	if a.onTerm == nil {
		a.onTerm = a.takeTerm
	}
	a.density, a.enormous, a.term, a.terms = density, a.enormous[:0], a.tileIn(&a.termValues, a.graph.nodes), 0
	a.reader.LogTerms(a.term, a.onTerm)
}

func (a *careful) takeTerm() {
	if kernel.ExpWide(a.density, a.term, a.terms > 0) {
		kept := a.term
		kept.Values = slices.Clone(a.term.Values)
		a.enormous = append(a.enormous, kept)
	}
	a.terms++
}

func (a *careful) enter(lane int) {
	a.entry(lane).copyTo(&a.prior, lane)
	a.scale[lane] = kernel.One
	if a.dir == forward {
		a.batch[lane].impossibleAt = -1
	}
}

// largeExponent leaves room for a tile's terms below 2^53, where whole numbers stop being exact.
const largeExponent = 1 << 46

// rescale keeps the exponents small enough to be exact.
func (a *careful) rescale() {
	exponents := a.prior.Exponents()
	kernel.Measure(&a.measures, exponents, kernel.LeastLog)
	for lane := range a.lanes {
		if a.shift[lane] = 0; a.measures.Top[lane] > kernel.LeastLog {
			a.shift[lane] = -a.measures.Top[lane]
			a.scale[lane].Near += a.measures.Top[lane]
		}
	}
	kernel.Add(exponents, exponents, a.byLane(&a.shift))
	for lane := range a.tile.busy {
		if a.measures.Top[lane]-a.measures.Least[lane] > largeExponent {
			for i := range a.graph.nodes {
				a.prior.SetWide(i, lane, a.prior.Wide(i, lane).Carried())
			}
		}
	}
}

func (a *careful) advance() { a.takeAll(&a.prior, &a.prior) }

// takeAll takes the tile's steps: one by one if there are enormous terms to add after each.
func (a *careful) takeAll(first, priors *kernel.Matrix) {
	if len(a.enormous) == 0 {
		a.stepper.takeAll(first, priors)
		return
	}
	for k := range a.tile.steps {
		a.takeOne(k, first, priors)
	}
}

// takeOne takes the tile's kth step.
func (a *careful) takeOne(k int, first, priors *kernel.Matrix) {
	if k == 0 {
		a.takeFirst(first)
	} else {
		a.take(k, k+1, priors)
	}
	for lane := range a.tile.busy {
		for _, term := range a.enormous {
			taken := a.addTerm(a.stepOf(term, a.dir.nth(k, a.tile.steps)), lane)
			if !a.handsOn(lane, k) { // or else the next piece counts this row
				a.scale[lane] = a.scale[lane].Times(taken).Normalized()
			}
		}
	}
}

// addTerm weighs a lane by a term, relative to the node that is then the best, so that nodes which
// share that one's term lose nothing to it. It returns what it has divided the lane by.
func (a *careful) addTerm(logs kernel.Matrix, lane int) kernel.Wide {
	factor := func(i int) kernel.Wide {
		if log := logs.Row(i)[lane]; kernel.IsEnormous(log) {
			return kernel.WideExp(log)
		}
		return kernel.One
	}
	found := false
	for i := range a.graph.nodes {
		found = found || kernel.IsEnormous(logs.Row(i)[lane])
	}
	if !found { // as in nearly every lane and step of the tile
		return kernel.One
	}
	latest := a.spare.laneOf(&a.latest, lane)
	for i, x := range latest {
		latest[i] = x.Times(factor(i)).Normalized()
	}
	best := latest.best()
	taken := latest[best]
	if taken.M == 0 {
		latest.copyTo(&a.latest, lane)
		return kernel.One
	}
	byTerm, byValue := factor(best).Inverse(), a.latest.Wide(best, lane).Inverse()
	for i := range latest {
		a.latest.SetWide(i, lane, a.latest.Wide(i, lane).Times(byValue).Times(factor(i).Times(byTerm)).Normalized())
	}
	return taken
}

func (a *careful) unload(low, high int) { a.leave(low, high, a.prior) }

func (a *careful) leave(low, high int, prior kernel.Matrix) {
	if a.dir == forward {
		a.findImpossible()
	}
	for lane := low; lane < high; lane++ {
		p := a.batch[lane]
		s, left := p.exit(a.dir), a.spare.laneOf(&a.latest, lane)
		a.ends[lane] = int32(left.best())
		if s != nil {
			left = make(vector, a.graph.nodes).laneOf(&prior, lane)
		}
		total := left.sum()
		if a.recursion.From != nil {
			total = left[left.best()]
		}
		if s != nil {
			if s.found[a.dir], s.slack[a.dir] = nil, 0; total.M != 0 {
				left.divide(total)
				s.found[a.dir] = left
			}
		}
		if a.dir == forward {
			p.logProbability = total.Times(a.scale[lane]).Log()
		}
		a.totals[lane] = total
	}
}

// findImpossible notes the row at which a lane lost its last path, if that was in this tile.
func (a *careful) findImpossible() {
	kernel.Measure(&a.measures, a.latest.Mantissas(), 0)
	totals := a.measures.Sum
	for lane, p := range a.batch[:a.tile.busy] {
		for step := 0; totals[lane] == 0 && p.impossibleAt < 0; step++ {
			if a.spare.laneOf(&a.density, step*a.lanes+lane).sum().M == 0 {
				p.impossibleAt = a.starts[lane] + step
			}
		}
	}
}
