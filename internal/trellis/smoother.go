package trellis

import "github.com/trellis-go/hmm/internal/kernel"

// A sink takes the results of smoothing: probabilities, counts or both.
type sink struct {
	probabilities []float64 // for each row from firstRow on, one for each node
	firstRow      int
	counts        *Counts
}

// smooth runs forward and backward over batches, which have the sink to themselves.
func (w *walker) smooth(batches []batch, out sink) {
	for !w.smoothEasy(batches, out) && out.counts != nil && w.ctx.Err() == nil {
		out.counts.clear()
	}
	for _, b := range batches {
		b.eachHard(func(b batch) { w.smoothCarefully(b, out) })
	}
}

// smoothEasy leaves out the pieces that are hard. It returns false if one proved so only after it
// had begun to add to the counts.
func (w *walker) smoothEasy(batches []batch, out sink) bool {
	s := smoother{sink: out}
	if out.counts != nil {
		s.moves = w.moveValues.take(w.graph.weights[forward]().Slots())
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
		hard := b.countHard()
		s.scaled = w.scaled.begin(w, b, backward)
		w.walk(&s)
		clean = clean && b.countHard() == hard
	}
	if out.counts != nil {
		slots := w.graph.weights[forward]()
		for k, e := range w.graph.edges {
			out.counts.Moves[k] += e.Weight * s.moves[slots.Slot(k)]
		}
	}
	return clean
}

func (b batch) countHard() (n int) {
	b.eachHard(func(batch) { n++ })
	return n
}

// filtered returns where α is kept for the current tile.
func (w *walker) filtered() kernel.Matrix {
	size := w.tileSize()
	return w.tileMatrix(w.filteredValues.take(len(w.tiles) * size)[w.tile.index*size:])
}

// A filter is a forward walk that keeps α.
type filter struct{ *scaled }

func (f filter) load() {
	f.scaled.load()
	f.alpha = f.filtered()
}

func (f filter) weigh(step int) {
	f.latest = f.stepOf(f.alpha, step)
	f.scaled.weigh(step)
}

// A smoother is a backward walk after a filter, so its prior is β. It scales β such that Σ α·β = 1.
// Then α·β is a node's probability, and α[i]·w[i][j]·latest[j] that of a move into the next row.
type smoother struct {
	*scaled
	sink
	weighed  kernel.Matrix // latest at each step of the tile, and at the step after it
	smoothed kernel.Matrix
	moves    []float64 // Σ α[i]·latest[j], in the slots of the forward weights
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
	s.weighed = s.tileMatrix(s.weighedValues.take(s.tileSize()))
	s.smoothed = s.tileMatrix(s.smoothedValues.take(s.tileSize()))
	if used := s.tile.steps * s.lanes; used < s.alpha.Cols {
		for i := range s.graph.nodes {
			clear(s.alpha.Row(i)[used:])
			clear(s.smoothed.Row(i)[used:])
			clear(s.weighed.Columns(s.lanes, s.alpha.Cols).Row(i)[used:])
		}
	}
}

func (s *smoother) enter(lane int) {
	if !s.batch[lane].hard {
		s.scaled.enter(lane)
	}
}

func (s *smoother) rescale() {
	last := s.tile.steps - 1
	products := s.stepOf(s.smoothed, last)
	kernel.Multiply(products, s.stepOf(s.alpha, last), s.prior, 0, 0)
	kernel.Measure(&s.measures, products, 0)
	overlap := s.measures.Sum
	kernel.Measure(&s.measures, s.prior, 0)

	s.factor = [kernel.Lanes]float64{}
	for lane, p := range s.batch[:s.tile.busy] {
		factor := 1 / overlap[lane]
		if dust := s.graph.dust * factor * s.measures.Sum[lane]; dust <= largestDust {
			s.scaleLane(lane, factor, dust)
		} else {
			p.hard = true
		}
	}
	s.multiply(s.prior, s.prior, s.byLane(&s.factor))
	kernel.Multiply(s.stepOf(s.weighed, last+1), s.latest, s.byLane(&s.factor), 0, 0)
}

func (s *smoother) weigh(step int) {
	kernel.Multiply(s.stepOf(s.smoothed, step), s.stepOf(s.alpha, step), s.prior, leastProbability, 0)
	s.latest = s.stepOf(s.weighed, step)
	s.scaled.weigh(step)
}

func (s *smoother) unload(low, high int) {
	s.scaled.unload(low, high)
	if s.counts != nil {
		kernel.AddProducts(s.moves, s.graph.weights[forward](), s.alpha, s.weighed.Columns(s.lanes, s.alpha.Cols))
	}
	s.deliver(s.smoothed, s.sink)
}
