package trellis

import "github.com/trellis-go/hmm/internal/kernel"

func (w *walker) smoothCarefully(b batch, out sink) {
	w.walk(carefulFilter{w.careful.begin(w, b, forward)})
	w.walk(&carefulSmoother{careful: w.careful.begin(w, b, backward), sink: out})
}

// carefulFilter is [filter] in wide numbers.
type carefulFilter struct{ *careful }

func (f carefulFilter) load() { f.loadInto(f.filtered()) }

// carefulSmoother is [smoother] in wide numbers. It needs no scaling: it divides α·β by its sum at
// each row, and splits that among a node's moves by their shares of β.
type carefulSmoother struct {
	*careful
	sink
	betas kernel.Matrix
}

func (s *carefulSmoother) advance() {
	s.betas = s.tileIn(&s.betaValues, s.prior.Rows)
	s.copyPlane(s.first(s.betas), s.prior)
	after := s.first(s.following())
	s.copyPlane(after, s.latest)
	kernel.Add(after.Exponents(), after.Exponents(), s.byLane(&s.shift))
	s.takeAll(&s.prior, &s.betas)
	s.keepLatest()
}

func (s *carefulSmoother) unload(low, high int) {
	s.leave(low, high, s.stepOf(s.betas, 0))
	smoothed := s.tileIn(&s.smoothedValues, s.graph.nodes)
	s.clearPadding(smoothed)
	used := smoothed.Columns(0, s.tile.steps*s.lanes)
	kernel.Overlap(used, s.filtered(), s.betas)
	if s.counts != nil {
		kernel.AddShares(s.counts.Moves, s.recursion.Arcs, used, s.betas, s.following())
	}
	s.deliver(smoothed, s.sink)
}
