package trellis

import "github.com/trellis-go/hmm/internal/kernel"

// To note every node's best source on the way forward doubles the cost of Viterbi. Where nodes have
// many sources, it is cheaper to keep the scores, and to search on the way back for the one node
// that the path is in. Mostly not even that is needed, because the path stays where it is.

// findLeads returns how far each node may be behind the best and yet surely be its own best source.
// It returns nil if back pointers are cheaper.
func (g *Graph) findLeads() []float64 {
	stay, rival, moving := make([]float64, g.nodes), make([]float64, g.nodes), 1.0
	for _, e := range g.edges {
		if e.From == e.To {
			stay[e.To], moving = e.Probability, moving-e.Probability/float64(g.nodes)
		} else {
			rival[e.To] = max(rival[e.To], e.Probability)
		}
	}
	// In about nanoseconds a row.
	pointers, search := 0.03*float64(len(g.edges)), 0.2*float64(g.nodes)+moving*float64(20+len(g.edges)/g.nodes)
	if tier, _ := kernel.Current(); tier == kernel.Go {
		pointers *= 100
	}
	if pointers < search+2 {
		return nil
	}
	for i := range stay {
		stay[i] = kernel.LogOf(stay[i]) - kernel.LogOf(rival[i]) - closeMargin
	}
	return stay
}

func (a *maxPlus) topsAt(step int) []float64 {
	return a.tops.Take(a.batch[0].rows() * a.lanes)[step*a.lanes:][:a.lanes]
}

func (a *maxPlus) keepTops() {
	for step := range a.tile.steps {
		kernel.Measure(&a.measures, a.stepOf(a.density, step), logZero)
		copy(a.topsAt(a.tile.step+step), a.measures.Top[:])
	}
}

func (a *maxPlus) retreat() {
	if !a.keepsScores {
		a.followPointers()
		return
	}
	scores, before := a.filtered(), a.tile.index-1
	a.fetch(before)
	a.findSources(1, a.tile.steps, scores)
	if before >= 0 {
		scores.Values, a.recursion.Ahead = a.keptFrom(before), nil
		a.findSources(0, 1, a.stepOf(scores, a.tiles[before].steps-1))
	}
}

// findSources takes the trail back from the steps from start up to end. The scores are those of the
// step before each.
func (a *maxPlus) findSources(start, end int, scores kernel.Matrix) {
	if a.leads == nil && start < end {
		a.recursion.Retreat(a.trail[start*a.lanes:], scores.Columns(0, (end-start)*a.lanes))
		return
	}
	for step := end - 1; step >= start; step-- {
		a.stayOrSearch(step, a.stepOf(scores, step-start))
	}
}

func (a *maxPlus) stayOrSearch(step int, scores kernel.Matrix) {
	sources, nodes := a.trailAt(step-1), a.trailAt(step)
	var margins [kernel.Lanes]float64 // apart from the search, so that their loads overlap
	tops := a.topsAt(a.tile.step + step - 1)
	for lane, node := range nodes[:a.tile.busy] {
		margins[lane] = scores.Values[int(node)*scores.Stride+lane] + a.leads[node] - tops[lane]
	}
	for lane, margin := range margins[:a.tile.busy] {
		if sources[lane] = nodes[lane]; !(margin > 0) {
			sources[lane], _ = a.recursion.Weights.Best(int(nodes[lane]), scores.Values[lane:], scores.Stride, Tie)
		}
	}
}
