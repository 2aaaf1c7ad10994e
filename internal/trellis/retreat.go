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
		stay[i] = Log(stay[i]) - Log(rival[i]) - closeMargin
	}
	return stay
}

func (a *maxPlus) topsAt(step int) []float64 {
	return a.tops.take(a.batch[0].rows() * a.lanes)[step*a.lanes:][:a.lanes]
}

func (a *maxPlus) keepTops() {
	for step := range a.tile.steps {
		kernel.Measure(&a.measures, a.stepOf(a.density, step), logZero)
		copy(a.topsAt(a.tile.step+step), a.measures.Top[:])
	}
}

func (a *maxPlus) retreat(nodes []int32) {
	if a.leads == nil {
		a.followPointers(nodes)
		return
	}
	scores := a.filtered()
	for step := a.tile.step + a.tile.steps - 1; step >= a.tile.step; step-- {
		copy(a.trail[step*a.lanes:], nodes)
		switch {
		case step > a.tile.step:
			a.findSources(nodes, a.stepOf(scores, step-1-a.tile.step), a.topsAt(step-1))
		case step > 0:
			scores.Values = a.keptFrom(a.tile.index - 1)
			a.findSources(nodes, a.stepOf(scores, a.tiles[a.tile.index-1].steps-1), a.topsAt(step-1))
		}
	}
}

// findSources takes each lane's node a step back, to where the scores were these.
func (a *maxPlus) findSources(nodes []int32, scores kernel.Matrix, tops []float64) {
	var margins [kernel.Lanes]float64 // apart from the search, so that their loads overlap
	for lane, node := range nodes {
		margins[lane] = scores.Values[int(node)*scores.Stride+lane] + a.leads[node] - tops[lane]
	}
	for lane, margin := range margins[:len(nodes)] {
		if !(margin > 0) {
			nodes[lane], _ = a.recursion.Weights.Best(int(nodes[lane]), scores.Values[lane:], scores.Stride, tie)
		}
	}
}
