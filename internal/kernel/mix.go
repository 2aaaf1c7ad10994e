package kernel

import "math"

// runVector multiplies weights, which have the given bands, by src.
func (r *Recursion) runVector(s *run, b *bands, rows, srcRows, cols int, src, weights *track) {
	prior, tile := s.prior.base(rows, cols, s.steps), s.tile.base(rows, cols, s.steps)
	x, w := src.base(srcRows, cols, s.steps), weights.base(len(b.sources), min(rows, bandHeight), s.steps)
	if s.from == nil {
		mixVector(rows, cols, s.steps, &b.ends[0], &b.sources[0], prior, s.prior.stride, s.prior.step,
			x, src.stride, src.step, w, weights.stride, weights.step, tile, s.tile.stride, s.tile.step, r.Floor)
		return
	}
	mixBestVector(rows, cols, s.steps, &b.ends[0], &b.sources[0], prior, s.prior.stride, s.prior.step,
		x, src.stride, src.step, w, weights.stride, weights.step, tile, s.tile.stride, s.tile.step,
		r.Tie, &b.labels[0], first(s.from, s.steps*r.plane()), r.Lanes, r.plane())
}

func (r *Recursion) sum(prior []float64, priorStride int, latest []float64, stride int) {
	w := r.Weights
	for row := 0; row < w.size; row += bandHeight {
		start, end := w.band(row)
		for c := range r.Lanes {
			var s0, s1, s2, s3 float64
			for k, source := range w.sources[start:end] {
				x, weights := latest[source*stride+c], (*[bandHeight]float64)(w.values[bandHeight*(start+k):])
				s0, s1, s2, s3 = s0+x*weights[0], s1+x*weights[1], s2+x*weights[2], s3+x*weights[3]
			}
			sums := [...]float64{s0, s1, s2, s3}
			for k, sum := range sums[:min(bandHeight, w.size-row)] {
				prior[(row+k)*priorStride+c] = sum
			}
		}
	}
}

func (r *Recursion) best(prior []float64, priorStride int, latest []float64, stride int, from []int32) {
	w, tie := r.Weights, r.Tie
	for row := range w.size {
		start, end := w.band(row)
		weights := w.values[bandHeight*start+row%bandHeight:]
		for c := range r.Lanes {
			bar, best := math.Inf(-1), 0
			for k, source := range w.sources[start:end] {
				if score := latest[source*stride+c] + weights[bandHeight*k]; score > bar {
					bar, best = score+tie, source
				}
			}
			prior[row*priorStride+c], from[row*r.Lanes+c] = bar-tie, int32(best)
		}
	}
}
