package trellis

import (
	"context"

	"github.com/trellis-go/hmm/internal/kernel"
)

// An arithmetic holds the recursion's vectors, prior and latest, in one kind of number.
type arithmetic interface {
	// spent reports whether nothing more can come of the walk.
	spent() bool
	// mix sets the prior of the walker's tile from latest, which is 0 in a lane not yet entered.
	mix()
	// load reads the tile's densities.
	load()
	// enter replaces a lane's prior by the one that its piece is entered with.
	enter(lane int)
	// rescale brings prior back into range.
	rescale()
	// advance weighs prior by the densities of the tile's first step, and takes its other steps.
	advance()
	// unload finishes the tile, in which the lanes from low up to high took their last step.
	unload(low, high int)
}

// A walker is one thread's place in a batch, and the memory that it works in.
type walker struct {
	ctx    context.Context
	graph  *Graph
	reader Reader
	single bool // it walks one row at a time, and pads no tile

	batch batch
	lanes int
	dir   direction
	tiles []tile
	tile  tile

	starts  [kernel.Lanes]int
	scaled  scaled
	maxPlus maxPlus
	careful careful
	buffers
}

// walk is the recursion. It stops early, with nothing of use, if the context ends.
func (w *walker) walk(a arithmetic) {
	for k := range w.tiles {
		if w.ctx.Err() != nil || a.spent() {
			return
		}
		w.seek(w.tiles[w.dir.nth(k, len(w.tiles))])
		a.mix()
		a.load()
		for lane, high := w.tile.entering(w.dir); lane < high; lane++ {
			a.enter(lane)
		}
		a.rescale()
		a.advance()
		a.unload(w.tile.entering(w.dir.reverse()))
	}
}

// forget lets go of the model and the data, and keeps the buffers.
func (w *walker) forget() {
	w.reader.Close()
	w.ctx, w.graph, w.reader, w.batch = nil, nil, nil, nil
	w.scaled.recursion.Weights, w.maxPlus.recursion.Weights, w.careful.recursion.Arcs = nil, nil, nil
}

// begin sets out on a batch.
func (w *walker) begin(b batch, dir direction) {
	w.batch, w.lanes, w.dir = b, b.lanes(), dir
	w.tiles = b.tiles(w.tiles[:0], w.graph.tileSteps(w.lanes))
}

func (w *walker) seek(t tile) {
	w.tile = t
	for lane := range w.lanes {
		// An idle lane reads along with the longest piece, so that it too sees valid data.
		p := w.batch[0]
		if lane < t.busy {
			p = w.batch[lane]
		}
		w.starts[lane] = p.first + t.step
	}
	w.reader.Seek(w.starts[:w.lanes], t.steps)
}

// entry returns the prior that a lane is entered with.
func (w *walker) entry(lane int) vector {
	p := w.batch[lane]
	switch v := p.entry(w.dir); {
	case v != nil:
		return v
	case w.dir == forward && p.opens():
		return w.graph.start
	}
	return w.graph.flat
}

// handsOn reports whether the tile's kth step is the seam at which a lane leaves.
func (w *walker) handsOn(lane, k int) bool {
	low, high := w.tile.entering(w.dir.reverse())
	return k == w.tile.steps-1 && low <= lane && lane < high && w.batch[lane].exit(w.dir) != nil
}

// fastThenCareful calls fast on the batch, and then careful on the pieces that proved hard.
func (w *walker) fastThenCareful(b batch, fast, careful func(batch)) {
	if b.anyEasy() {
		fast(b)
	}
	w.eachHard(b, careful)
}

func (w *walker) eachHard(b batch, f func(batch)) {
	for _, hard := range w.graph.appendBatches(nil, b.hard()) {
		f(hard)
	}
}

// sweep walks a batch for what it leaves with: its pieces' probabilities and their seams' priors.
func (w *walker) sweep(b batch, dir direction) {
	w.fastThenCareful(b,
		func(b batch) { w.walk(w.scaled.begin(w, b, dir)) },
		func(b batch) { w.walk(w.careful.begin(w, b, dir)) })
}
