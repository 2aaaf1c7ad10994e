package kernel

import "math"

// runVector multiplies weights, which have the given bands, by src.
func (r *Recursion) runVector(s *run, b *bands, rows, srcRows, cols int, src, weights *track) {
	prior, tile := s.prior.base(rows, cols, s.steps), s.tile.base(rows, cols, s.steps)
	x, w := src.base(srcRows, cols, s.steps), weights.base(len(b.sources), b.width, s.steps)
	if s.noPriors {
		prior = nil
	}
	mix, mixMax, mixBest := mixVector, mixMaxVector, mixBestVector
	if b.width == Lanes {
		mix, mixMax, mixBest = mixDiagonalsVector, mixMaxDiagonalsVector, mixBestDiagonalsVector
	}
	switch {
	case !r.Logs:
		mix(rows, cols, s.steps, s.ahead, &b.ends[0], &b.sources[0], prior, s.prior.stride, s.prior.step,
			x, src.stride, src.step, w, weights.stride, weights.step, tile, s.tile.stride, s.tile.step, r.Floor)
	case s.from == nil:
		mixMax(rows, cols, s.steps, s.ahead, &b.ends[0], &b.sources[0], prior, s.prior.stride, s.prior.step,
			x, src.stride, src.step, w, weights.stride, weights.step, tile, s.tile.stride, s.tile.step)
	default:
		mixBest(rows, cols, s.steps, s.ahead, &b.ends[0], &b.sources[0], prior, s.prior.stride, s.prior.step,
			x, src.stride, src.step, w, weights.stride, weights.step, tile, s.tile.stride, s.tile.step,
			r.Tie, &b.labels[0], &placesInBand[0], first(s.from, s.steps*r.plane()), Lanes, r.plane())
	}
}

// combine takes the sum or the max of each row's weighted sources.
func (r *Recursion) combine(prior []float64, priorStride int, latest []float64, stride int) {
	w := r.Weights
	for row := 0; row < w.size; row += bandHeight {
		start, end := w.band(row)
		b, height := band{w.sources[start:end], w.values[start:end], stride}, min(bandHeight, w.size-row)
		for c := range r.Lanes {
			var results [bandHeight]float64
			if r.Logs {
				b.max(&results, latest[c:])
			} else {
				b.sum(&results, latest[c:])
			}
			for k, x := range results[:height] {
				prior[(row+k)*priorStride+c] = x
			}
		}
	}
}

// A band is four rows of weights, over sources that are stride values apart.
type band struct {
	sources []int
	weights [][bandHeight]float64
	stride  int
}

func (b *band) sum(results *[bandHeight]float64, values []float64) {
	var x0, x1, x2, x3 float64
	weights, stride := b.weights[:len(b.sources)], b.stride
	for k, source := range b.sources {
		x, w := values[source*stride], &weights[k]
		x0, x1, x2, x3 = x0+x*w[0], x1+x*w[1], x2+x*w[2], x3+x*w[3]
	}
	results[0], results[1], results[2], results[3] = x0, x1, x2, x3
}

// max goes by negatives, since Go compiles min to fewer instructions.
func (b *band) max(results *[bandHeight]float64, logs []float64) {
	x0 := math.Inf(1)
	x1, x2, x3 := x0, x0, x0
	weights, stride := b.weights[:len(b.sources)], b.stride
	for k, source := range b.sources {
		x, w := -logs[source*stride], &weights[k]
		x0, x1, x2, x3 = min(x0, x-w[0]), min(x1, x-w[1]), min(x2, x-w[2]), min(x3, x-w[3])
	}
	results[0], results[1], results[2], results[3] = -x0, -x1, -x2, -x3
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
	if period := len(w.strands); period > 0 {
		w, row = w.strands[row%period], row/period
	}
	start, end := w.band(row)
	weights, bar, best := w.values[start:end], math.Inf(-1), 0
	for k, source := range w.sources[start:end] {
		if score := logs[source*stride] + weights[k][uint(row)%bandHeight]; score > bar {
			bar, best = score+tie, source
		}
	}
	return int32(best), bar - tie
}

// Retreats reports whether [Recursion.Retreat] costs less than pointers kept on the way forward.
// It does where the weights of a source fit in registers.
func (r *Recursion) Retreats() bool {
	return tier == AVX512 && r.Lanes == Lanes && r.Weights.size <= Lanes
}

// Retreat traces [Lanes] paths back through a tile of logs. From the right, it sets trail[c] to the
// best source of the node trail[c+Lanes], among the logs of column c.
func (r *Recursion) Retreat(trail []int32, logs Matrix) {
	w := r.Weights
	if r.Retreats() {
		retreatVector(logs.base(), logs.Stride, w.size, logs.Cols, r.ahead(&logs), &w.lone.values[0], Stride(Lanes), r.Tie,
			first(trail, logs.Cols+Lanes))
		return
	}
	for c := logs.Cols - 1; c >= 0; c-- {
		trail[c], _ = w.Best(int(trail[c+Lanes]), logs.Values[c:], logs.Stride, r.Tie)
	}
}
