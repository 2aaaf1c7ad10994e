package kernel

import "unsafe"

// A Recursion takes the steps of the forward, backward or Viterbi algorithm, in each of its lanes:
//
//	prior[r]  = Σ Weights[r][s]·latest[s]
//	latest[r] = prior[r]·density[r]
//
// A latest that is below Floor, but not 0, is raised to it. With Logs, max and + take the place of
// + and ·. From, if it is set too, gets each best source, at twice the cost. A later source wins only
// if it is better by more than Tie.
//
// If Arcs is set in place of Weights, all matrices hold wides, there is no floor, and From alone
// selects max.
type Recursion struct {
	Weights        *Weights
	Arcs           *Arcs
	Lanes          int // 1 or [Lanes]
	Backward, Logs bool
	Floor, Tie     float64
	From           []int32   // a plane for each step, with a stride of Lanes
	NoPriors       bool      // Advance need not write them
	Ahead          []float64 // another tile, which is fetched into the cache on the side; may be nil

	narrow narrow
}

// Plane returns the number of values that one step takes in From, and that a prior must have room for.
func Plane(size, lanes int) int { return Padded(size * lanes) }

func (r *Recursion) plane() int { return Plane(r.size(), r.Lanes) }

func (r *Recursion) size() int {
	if r.Arcs != nil {
		return len(r.Arcs.ends)
	}
	return r.Weights.size
}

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

func (t *track) from(step int) []float64 { return t.values[t.at+step*t.step:] }

// base returns the first step's address, and panics unless all steps are within bounds.
func (t *track) base(rows, cols, steps int) *float64 {
	if t.values == nil {
		return nil
	}
	base(t.from(steps-1), t.stride, rows, cols)
	return base(t.from(0), t.stride, rows, cols)
}

// A run is consecutive steps. Without a tile it computes only the prior.
type run struct {
	steps               int
	prior, latest, tile track
	from                []int32
	noPriors            bool
	ahead               int // bytes from the tile to what is to be fetched into the cache, or 0
}

// Mix takes the first half of step 0. The prior has a stride of Lanes.
func (r *Recursion) Mix(prior, latest *Matrix) {
	one := run{steps: 1, from: r.From,
		prior:  track{values: prior.Values, stride: prior.Stride},
		latest: track{values: latest.Values, stride: latest.Stride}}
	if r.turns() {
		r.mixTurned(&one)
	} else {
		r.run(&one)
	}
}

// Weigh takes the second half of a step: it replaces the step's densities by latest.
func (r *Recursion) Weigh(density, prior *Matrix) {
	r.weigh(density.Values, density.Stride, prior.Values, prior.Stride)
}

func (r *Recursion) weigh(density []float64, stride int, prior []float64, priorStride int) {
	switch rows := r.size(); {
	case r.Arcs != nil:
		weighWide(density, stride, prior, priorStride, rows, r.Lanes)
	case r.Logs:
		Add(Matrix{density, rows, r.Lanes, stride}, Matrix{density, rows, r.Lanes, stride}, Matrix{prior, rows, r.Lanes, priorStride})
	default:
		Multiply(Matrix{density, rows, r.Lanes, stride}, Matrix{density, rows, r.Lanes, stride}, Matrix{prior, rows, r.Lanes, priorStride}, r.Floor, r.Floor)
	}
}

// Advance takes all but the first of a tile's steps, each of which has Lanes columns. It replaces
// their densities by latest; the first step, which going backward is the rightmost, has latest
// already. Priors gets the last step's prior or, if it has the columns of a tile, every step's.
func (r *Recursion) Advance(tile, priors *Matrix, steps int) {
	if steps == 1 {
		return
	}
	if r.turns() {
		r.advanceTurned(tile, priors, steps)
		return
	}
	rest := r.rest(tile, priors, r.Lanes, steps)
	rest.ahead = r.ahead(tile)
	r.run(&rest)
}

// ahead returns the bytes from a tile to Ahead, or 0.
func (r *Recursion) ahead(tile *Matrix) int {
	if r.Ahead == nil {
		return 0
	}
	return int(uintptr(unsafe.Pointer(unsafe.SliceData(r.Ahead))) - uintptr(unsafe.Pointer(unsafe.SliceData(tile.Values))))
}

// rest is the run of all steps but the first, where each is width values after the one before.
func (r *Recursion) rest(tile, priors *Matrix, width, steps int) run {
	first, step := 0, width
	if r.Backward {
		first, step = (steps-1)*width, -width
	}
	rest := run{steps: steps - 1, noPriors: r.NoPriors,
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
	switch w := r.Weights; {
	case !vectorized(r.Lanes):
	case w != nil && w.strands != nil && s.from == nil:
		r.runStrands(s)
		return
	case w != nil:
		r.runVector(s, &w.bands, w.size, w.size, r.Lanes, &s.latest, &track{values: w.flat(), stride: bandHeight})
		return
	case s.from == nil:
		r.runWideVector(s)
		return
	}
	for step := range s.steps {
		switch prior, latest := s.prior.from(step), s.latest.from(step); {
		case s.from == nil && r.Arcs == nil:
			r.combine(prior, s.prior.stride, latest, s.latest.stride)
		case s.from == nil:
			r.sumWide(prior, s.prior.stride, latest, s.latest.stride)
		case r.Arcs == nil:
			r.best(prior, s.prior.stride, latest, s.latest.stride, s.from[step*r.plane():])
		default:
			r.bestWide(prior, s.prior.stride, latest, s.latest.stride, s.from[step*r.plane():])
		}
		if s.tile.values != nil {
			r.weigh(s.tile.from(step), s.tile.stride, s.prior.from(step), s.prior.stride)
		}
	}
}
