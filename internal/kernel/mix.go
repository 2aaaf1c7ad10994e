package kernel

import "math"

// runVector multiplies weights, which have the given bands, by src.
func (r *Recursion) runVector(s *run, b *bands, rows, srcRows, cols int, src, weights *track) {
	prior, tile := s.prior.base(rows, cols, s.steps), s.tile.base(rows, cols, s.steps)
	x, w := src.base(srcRows, cols, s.steps), weights.base(len(b.sources), min(rows, bandHeight), s.steps)
	switch {
	case !r.Logs:
		mixVector(rows, cols, s.steps, s.ahead, &b.ends[0], &b.sources[0], prior, s.prior.stride, s.prior.step,
			x, src.stride, src.step, w, weights.stride, weights.step, tile, s.tile.stride, s.tile.step, r.Floor)
	case s.from == nil:
		mixMaxVector(rows, cols, s.steps, s.ahead, &b.ends[0], &b.sources[0], prior, s.prior.stride, s.prior.step,
			x, src.stride, src.step, w, weights.stride, weights.step, tile, s.tile.stride, s.tile.step)
	default:
		mixBestVector(rows, cols, s.steps, s.ahead, &b.ends[0], &b.sources[0], prior, s.prior.stride, s.prior.step,
			x, src.stride, src.step, w, weights.stride, weights.step, tile, s.tile.stride, s.tile.step,
			r.Tie, &b.labels[0], first(s.from, s.steps*r.plane()), r.Lanes, r.plane())
	}
}

// A block is a band's results in two lanes, which stay in registers while the sources pass by.
type block [bandHeight][2]float64

// combine takes the sum or the max of each row's weighted sources.
func (r *Recursion) combine(prior []float64, priorStride int, latest []float64, stride int) {
	w, fill := r.Weights, (*block).sum
	if r.Logs {
		fill = (*block).max
	}
	for row := 0; row < w.size; row += bandHeight {
		start, end := w.band(row)
		for c := 0; c < r.Lanes; c += 2 {
			next := min(c+1, r.Lanes-1)
			fill(&r.block, w.sources[start:end], w.values[bandHeight*start:], latest[c:], next-c, stride)
			for k := range min(bandHeight, w.size-row) {
				at := (row + k) * priorStride
				prior[at+c], prior[at+next] = r.block[k][0], r.block[k][1]
			}
		}
	}
}

func (b *block) sum(sources []int, weights, latest []float64, next, stride int) {
	var x0, x1, x2, x3, y0, y1, y2, y3 float64
	for k, source := range sources {
		x, y, w := latest[source*stride], latest[source*stride+next], (*[bandHeight]float64)(weights[bandHeight*k:])
		x0, x1, x2, x3 = x0+x*w[0], x1+x*w[1], x2+x*w[2], x3+x*w[3]
		y0, y1, y2, y3 = y0+y*w[0], y1+y*w[1], y2+y*w[2], y3+y*w[3]
	}
	*b = block{{x0, y0}, {x1, y1}, {x2, y2}, {x3, y3}}
}

// max goes by negatives, since Go compiles min to fewer instructions.
func (b *block) max(sources []int, weights, latest []float64, next, stride int) {
	for lane, at := range [...]int{0, next} {
		x0 := math.Inf(1)
		x1, x2, x3 := x0, x0, x0
		for k, source := range sources {
			x, w := -latest[source*stride+at], (*[bandHeight]float64)(weights[bandHeight*k:])
			x0, x1, x2, x3 = min(x0, x-w[0]), min(x1, x-w[1]), min(x2, x-w[2]), min(x3, x-w[3])
		}
		b[0][lane], b[1][lane], b[2][lane], b[3][lane] = -x0, -x1, -x2, -x3
	}
}

func (r *Recursion) best(prior []float64, priorStride int, latest []float64, stride int, from []int32) {
	for row := range r.Weights.size {
		for c := range r.Lanes {
			from[row*r.Lanes+c], prior[row*priorStride+c] = r.Weights.Best(row, latest[c:], stride, r.Tie)
		}
	}
}

// Best returns a row's best source and its score, among logs that are stride values apart.
func (w *Weights) Best(row int, logs []float64, stride int, tie float64) (int32, float64) {
	start, end := w.band(row)
	weights, bar, best := w.values[bandHeight*start+row%bandHeight:], math.Inf(-1), 0
	for k, source := range w.sources[start:end] {
		if score := logs[source*stride] + weights[bandHeight*k]; score > bar {
			bar, best = score+tie, source
		}
	}
	return int32(best), bar - tie
}
