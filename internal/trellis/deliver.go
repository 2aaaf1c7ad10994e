package trellis

import (
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
)

// deliver hands the probabilities of the current tile to a sink.
func (w *walker) deliver(smoothed kernel.Matrix, out sink) {
	if out.probabilities != nil {
		states := smoothed
		if w.graph.IsGrouped() {
			states = w.stateValues.Matrix(w.graph.States(), smoothed.Cols)
			w.graph.Fold(states, smoothed)
		}
		kernel.Normalize(states) // undoes the drift of rounding, so that a certain state has exactly 1
		writeRows(w, out.probabilities, out.firstRow, states.Values, states.Rows, states.Stride)
	}
	if out.counts != nil {
		if w.tile.index == 0 {
			w.countFirstRows(smoothed, out.counts)
		}
		w.reader.Accumulate(out.counts.Emissions, smoothed)
	}
}

// writeRows writes the current tile's results, but for rows that other pieces write. Dst has width
// values for each row from firstRow on, and each is stride values after the last in the tile.
func writeRows[T float64 | int32](w *walker, dst []T, firstRow int, tile []T, width, stride int) {
	t := w.tile
	w.places = resized(w.places, kernel.Lanes+t.steps*width)
	rows, cells := w.places[:t.busy], w.places[kernel.Lanes:]
	for lane, p := range w.batch[:t.busy] {
		rows[lane] = (p.first + t.step - firstRow) * width
	}
	for step := range t.steps {
		for i := range width {
			cells[step*width+i] = i*stride + step*w.lanes
		}
	}
	if t.index == 0 && slices.ContainsFunc(w.batch, func(p *piece) bool { return !p.opens() }) {
		for lane, p := range w.batch {
			if p.opens() {
				kernel.Transpose(dst, rows[lane:lane+1], tile[lane:], cells[:width])
			}
			rows[lane] += width
		}
		cells = cells[width:]
	}
	kernel.Transpose(dst, rows, tile, cells)
}

// countFirstRows counts the starts of sequences, and drops the rows that other pieces count.
func (w *walker) countFirstRows(smoothed kernel.Matrix, counts *Counts) {
	for i := range w.graph.nodes {
		row := smoothed.Row(i)
		for lane, p := range w.batch {
			if p.opens() {
				counts.Start[i] += row[lane]
			} else {
				row[lane] = 0
			}
		}
	}
}
