package trellis

import "github.com/trellis-go/hmm/internal/kernel"

func (w *walker) smoothCarefully(b batch, out sink) {
	w.careful.alphas = resized(w.careful.alphas, b[0].rows()*w.graph.nodes)
	w.walk(carefulFilter{w.careful.begin(w, b, forward)})
	w.walk(&carefulSmoother{careful: w.careful.begin(w, b, backward), sink: out})
}

func (a *careful) alpha(step int) vector {
	return a.alphas[(a.tile.step+step)*a.graph.nodes:][:a.graph.nodes]
}

// carefulFilter is [filter] in wide numbers.
type carefulFilter struct{ *careful }

func (f carefulFilter) advance() { f.takeSteps(f.weigh) }

func (f carefulFilter) weigh(step int) {
	f.careful.weigh(step)
	copy(f.alpha(step), f.latest)
}

// carefulSmoother is [smoother] in wide numbers.
type carefulSmoother struct {
	*careful
	sink
	smoothed kernel.Matrix
}

func (s *carefulSmoother) load() {
	s.careful.load()
	s.smoothed = s.tileMatrix(s.smoothedValues.take(s.tileSize()))
	clear(s.smoothed.Values)
}

func (s *carefulSmoother) advance() { s.takeSteps(s.weigh) }

func (s *carefulSmoother) weigh(step int) {
	products := s.alpha(step)
	for i, x := range products {
		products[i] = x.times(s.prior[i]).normalized()
	}
	total, smoothed := products.sum(), s.stepOf(s.smoothed, step)
	for i, x := range products {
		smoothed.Row(i)[0] = x.over(total)
	}
	if s.counts != nil {
		for k, weight := range s.graph.wideWeights() {
			e := s.graph.edges[k]
			if p := smoothed.Row(e.From)[0]; p > 0 { // then times the move's share of β
				s.counts.Moves[k] += p * s.latest[e.To].times(weight).over(s.prior[e.From])
			}
		}
	}
	s.careful.weigh(step)
}

func (s *carefulSmoother) unload(low, high int) {
	s.careful.unload(low, high)
	s.deliver(s.smoothed, s.sink)
}
