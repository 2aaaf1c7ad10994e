package kernel

import "math"

// A Recursion takes the steps of the forward, backward or Viterbi algorithm, in each of its lanes:
//
//	prior[r]  = Σ Weights[r][s]·latest[s]
//	latest[r] = prior[r]·density[r]
//
// A latest that is below Floor, but not 0, is raised to it. If From is set, max and + take the place
// of + and ·, and From gets each best source. A later one wins only if it is better by more than Tie.
type Recursion struct {
	Weights    *Weights
	Lanes      int // 1 or [Lanes]
	Backward   bool
	Floor, Tie float64
	From       []int32 // a plane for each step, with a stride of Lanes

	narrow narrow
}

// Plane returns the number of values that one step takes in From, and that a prior must have room for.
func Plane(size, lanes int) int { return Padded(size * lanes) }

func (r *Recursion) plane() int { return Plane(r.Weights.size, r.Lanes) }

// TileRows returns how many rows a tile must have room for.
func TileRows(size, lanes int) int {
	if lanes == 1 {
		return paddedToSquares(size)
	}
	return size
}

// A track is a matrix that moves on by step values at each step.
type track struct {
	values       []float64
	at           int
	stride, step int
}

// base returns the first step's address, and panics unless all steps are within bounds.
func (t *track) base(rows, cols, steps int) *float64 {
	if t.values == nil {
		return nil
	}
	base(t.values[t.at+(steps-1)*t.step:], t.stride, rows, cols)
	return base(t.values[t.at:], t.stride, rows, cols)
}

// A run is consecutive steps. Without a tile it computes only the prior.
type run struct {
	steps               int
	prior, latest, tile track
	from                []int32
}

// Mix takes the first half of step 0. The prior has a stride of Lanes.
func (r *Recursion) Mix(prior, latest *Matrix) {
	one := run{steps: 1, from: r.From,
		prior:  track{values: prior.Values, stride: prior.Stride},
		latest: track{values: latest.Values, stride: latest.Stride}}
	if r.exchanges() {
		r.runExchanged(&one)
	} else {
		r.run(&one)
	}
}

// Advance takes all but the first of a tile's steps, each of which has Lanes columns. It replaces
// their densities by latest; the first step, which going backward is the rightmost, has latest
// already. Priors gets the last step's prior or, if it has the columns of a tile, every step's.
func (r *Recursion) Advance(tile, priors *Matrix, steps int) {
	if steps == 1 {
		return
	}
	if r.exchanges() {
		r.advanceExchanged(tile, priors, steps)
		return
	}
	rest := r.rest(tile, priors, r.Lanes, steps)
	r.run(&rest)
}

// rest is the run of all steps but the first, where each is width values after the one before.
func (r *Recursion) rest(tile, priors *Matrix, width, steps int) run {
	first, step := 0, width
	if r.Backward {
		first, step = (steps-1)*width, -width
	}
	rest := run{steps: steps - 1,
		prior:  track{values: priors.Values, stride: priors.Stride},
		latest: track{tile.Values, first, tile.Stride, step},
		tile:   track{tile.Values, first + step, tile.Stride, step}}
	if priors.Cols > width {
		rest.prior.at, rest.prior.step = first+step, step
	}
	if r.From != nil {
		rest.from = r.From[r.plane():]
	}
	return rest
}

func (r *Recursion) run(s *run) {
	if w := r.Weights; vectorized(r.Lanes) {
		r.runVector(s, &w.bands, w.size, w.size, r.Lanes, &s.latest, &track{values: w.values, stride: bandHeight})
		return
	}
	for step := range s.steps {
		prior, latest := s.prior.values[s.prior.at+step*s.prior.step:], s.latest.values[s.latest.at+step*s.latest.step:]
		if s.from == nil {
			r.sum(prior, s.prior.stride, latest, s.latest.stride)
		} else {
			r.best(prior, s.prior.stride, latest, s.latest.stride, s.from[step*r.plane():])
		}
		if s.tile.values != nil {
			r.weigh(s.tile.values[s.tile.at+step*s.tile.step:], s.tile.stride, prior, s.prior.stride)
		}
	}
}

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

func (r *Recursion) weigh(density []float64, stride int, prior []float64, priorStride int) {
	rows := r.Weights.size
	m, by := Matrix{density, rows, r.Lanes, stride}, Matrix{prior, rows, r.Lanes, priorStride}
	if r.From == nil {
		Multiply(m, m, by, r.Floor, r.Floor)
	} else {
		Add(m, m, by)
	}
}
