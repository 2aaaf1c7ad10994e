package kernel

import "math"

// Mix sets row r of m to Σ w[r][s]·src[s]. A matrix m of one column must have a stride of 1, and
// room for Padded(m.Rows) values.
func Mix(m Matrix, w *Weights, src Matrix) {
	switch {
	case vectorized(m.Cols):
		mixVector(base(m.Values, m.Stride, w.size, m.Cols), m.Stride, w.size, m.Cols,
			base(src.Values, src.Stride, w.size, m.Cols), src.Stride, &w.ends[0], &w.sources[0], &w.values[0], bandHeight)
		return
	case w.exchanges(m):
		mixVector(first(m.Values, w.dense.Cols), 0, 1, w.dense.Cols, &w.dense.Values[0], w.dense.Stride,
			&w.oneBand.ends[0], &w.oneBand.sources[0], base(src.Values, src.Stride, w.size, 1), src.Stride)
		return
	}
	for row := 0; row < w.size; row += bandHeight {
		start, end := w.band(row)
		for c := range m.Cols {
			var s0, s1, s2, s3 float64
			for k, source := range w.sources[start:end] {
				x, weights := src.Values[source*src.Stride+c], (*[bandHeight]float64)(w.values[bandHeight*(start+k):])
				s0, s1, s2, s3 = s0+x*weights[0], s1+x*weights[1], s2+x*weights[2], s3+x*weights[3]
			}
			sums := [...]float64{s0, s1, s2, s3}
			for r, sum := range sums[:min(bandHeight, w.size-row)] {
				m.Values[(row+r)*m.Stride+c] = sum
			}
		}
	}
}

func (w *Weights) exchanges(m Matrix) bool { return tier != Go && m.Cols == 1 && w.oneBand != nil }

// MixBest is [Mix] with max and + in place of + and ·. It also notes each best source in from,
// which is laid out as m is. A later source wins only if it is better by more than tie.
func MixBest(m Matrix, from []int32, w *Weights, src Matrix, tie float64) {
	switch {
	case vectorized(m.Cols):
		mixBestVector(base(m.Values, m.Stride, w.size, m.Cols), m.Stride, w.size, m.Cols,
			base(src.Values, src.Stride, w.size, m.Cols), src.Stride, &w.ends[0], &w.sources[0], &w.values[0], bandHeight,
			&w.labels[0], first(from, (w.size-1)*m.Stride+m.Cols), m.Stride, tie)
		return
	case w.exchanges(m):
		mixBestVector(first(m.Values, w.dense.Cols), 0, 1, w.dense.Cols, &w.dense.Values[0], w.dense.Stride,
			&w.oneBand.ends[0], &w.oneBand.sources[0], base(src.Values, src.Stride, w.size, 1), src.Stride,
			&w.oneBand.labels[0], first(from, w.dense.Cols), 0, tie)
		return
	}
	for row := range w.size {
		start, end := w.band(row)
		weights := w.values[bandHeight*start+row%bandHeight:]
		for c := range m.Cols {
			bar, best := math.Inf(-1), 0
			for k, source := range w.sources[start:end] {
				if score := src.Values[source*src.Stride+c] + weights[bandHeight*k]; score > bar {
					bar, best = score+tie, source
				}
			}
			m.Values[row*m.Stride+c], from[row*m.Stride+c] = bar-tie, int32(best)
		}
	}
}
