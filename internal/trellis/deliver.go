package trellis

import "github.com/trellis-go/hmm/internal/kernel"

// deliver hands the probabilities of the current tile to a sink.
func (w *walker) deliver(smoothed kernel.Matrix, out sink) {
	if out.probabilities != nil {
		kernel.Normalize(smoothed) // undoes the drift of rounding, so that a certain state has exactly 1
		w.writeProbabilities(smoothed, out)
	}
	if out.counts != nil {
		if w.tile.index == 0 {
			w.countFirstRows(smoothed, out.counts)
		}
		w.reader.Accumulate(out.counts.Emissions, smoothed)
	}
}

func (w *walker) writeProbabilities(smoothed kernel.Matrix, out sink) {
	nodes, t := w.graph.nodes, w.tile
	w.places = resized(w.places, kernel.Lanes+t.steps*nodes)
	rows, cells := w.places[:t.busy], w.places[kernel.Lanes:]
	for lane := range rows {
		rows[lane] = (w.starts[lane] - out.firstRow) * nodes
	}
	for step := range t.steps {
		for i := range nodes {
			cells[step*nodes+i] = i*smoothed.Stride + step*w.lanes
		}
	}
	if t.index > 0 {
		kernel.Transpose(out.probabilities, rows, smoothed.Values, cells)
		return
	}
	for lane, p := range w.batch {
		if p.opens() {
			kernel.Transpose(out.probabilities, rows[lane:lane+1], smoothed.Values[lane:], cells[:nodes])
		}
		rows[lane] += nodes
	}
	kernel.Transpose(out.probabilities, rows, smoothed.Values, cells[nodes:])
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
