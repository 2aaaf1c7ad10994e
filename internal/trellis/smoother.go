package trellis

import "github.com/trellis-go/hmm/internal/kernel"

// A sink takes the results of smoothing: probabilities, counts or both.
type sink struct {
	probabilities []float64 // for each row from firstRow on, one for each state
	firstRow      int
	counts        *Counts
}

// smooth runs forward and backward over batches, which have the sink to themselves.
func (w *walker) smooth(batches []batch, out sink) {
	for !w.smoothEasy(batches, out) && out.counts != nil && w.ctx.Err() == nil {
		out.counts.clear()
	}
	for _, b := range batches {
		w.eachHard(b, func(b batch) { w.smoothCarefully(b, out) })
	}
}

// smoothEasy leaves out the pieces that are hard. It returns false if one proved so only after it
// had begun to add to the counts.
func (w *walker) smoothEasy(batches []batch, out sink) bool {
	s := smoother{sink: out}
	if out.counts != nil {
		s.moves = w.moveValues.Take(w.graph.weights(forward).Slots())
		clear(s.moves)
	}
	clean := true
	for _, b := range batches {
		if !b.anyEasy() {
			continue
		}
		w.walk(filter{w.scaled.begin(w, b, forward)})
		if !b.anyEasy() {
			continue
		}
		hard := len(b.hard())
		s.scaled = w.scaled.begin(w, b, backward)
		w.walk(&s)
		clean = clean && len(b.hard()) == hard
	}
	if out.counts != nil {
		slots := w.graph.weights(forward)
		for k, e := range w.graph.edges {
			out.counts.Moves[k] += e.Probability * s.moves[slots.Slot(k)]
		}
	}
	return clean
}

// A filter is a forward walk that keeps α.
type filter struct{ *scaled }

func (f filter) load() {
	f.loadInto(f.filtered())
	f.fetch(f.tile.index + 1)
}

// A smoother is a backward walk after a filter, so its prior is β. It scales β such that Σ α·β = 1.
// Then α·β is a node's probability, and α[i]·w[i][j]·latest[j] that of a move into the next row.
type smoother struct {
	*scaled
	sink
	alpha    kernel.Matrix
	smoothed kernel.Matrix // β at each step of the tile, and then α·β
	moves    []float64     // Σ α[i]·latest[j], in the slots of the forward weights
}

const (
	// The floors raise α and β, so a tile's dust times the scale of β bounds what they add to any
	// probability. What is no larger than such dust is flushed to 0, or else it would give a far
	// outlier some weight in every state.
	largestDust      = 0x1p-160
	leastProbability = 0x1p-130
)

func (s *smoother) load() {
	s.scaled.load()
	s.alpha = s.filtered()
	s.fetch(s.tile.index - 1)
	s.smoothed = s.tileIn(&s.smoothedValues, s.graph.nodes)
	s.clearPadding(s.alpha)
	s.clearPadding(s.smoothed)
	s.clearPadding(s.following())
}

func (s *smoother) enter(lane int) {
	if !s.batch[lane].hard {
		s.scaled.enter(lane)
	}
}

func (s *smoother) rescale() {
	beta := s.first(s.smoothed)
	kernel.Multiply(beta, s.first(s.alpha), s.prior, 0, 0)
	kernel.Measure(&s.measures, beta, 0)
	overlap := s.measures.Sum
	kernel.Measure(&s.measures, s.prior, 0)

	var dust [kernel.Lanes]float64
	clear(s.factor[:s.lanes])
	for lane, p := range s.batch[:s.tile.busy] {
		factor := 1 / overlap[lane]
		reach := factor * s.measures.Sum[lane] // what an error in α can be multiplied by
		// Within a tile β is not scaled up, so the reach at its last row also holds at its first.
		if s.graph.dust*reach <= largestDust && (s.tile.index > 0 || s.entrySlack(lane, forward)*reach <= negligible) {
			s.factor[lane], dust[lane] = factor, s.graph.dust*reach
		} else {
			p.hard = true
		}
	}
	s.growSlack(&dust)
	s.multiply(beta, s.prior, s.byLane(&s.factor))
	kernel.Multiply(s.first(s.following()), s.latest, s.byLane(&s.factor), 0, 0)
}

func (s *smoother) advance() {
	beta := s.first(s.smoothed)
	s.castShadow()
	s.takeAll(&beta, &s.smoothed)
	s.keepLatest()
}

func (s *smoother) unload(low, high int) {
	s.leave(low, high, s.stepOf(s.smoothed, 0))
	s.shrinkToShadow()
	kernel.Multiply(s.smoothed, s.smoothed, s.alpha, leastProbability, 0)
	if s.counts != nil {
		kernel.AddProducts(s.moves, s.graph.weights(forward), s.alpha, s.following())
	}
	s.deliver(s.smoothed, s.sink)
}
