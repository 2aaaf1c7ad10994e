package kernel

import "slices"

// One lane would leave the vectors empty, so the nodes fill them instead (lone.go). That needs each
// step's values side by side, so a tile is transposed there and back.

// narrow is the memory for that.
type narrow struct {
	tile, priors  []float64 // with a margin at each end, for diagonals to reach into
	steps, states []int     // where each starts: a step in the transposes, and a state in the tile
}

const margin = Lanes

func (n *narrow) reserve(width int) {
	if size := Lanes*width + 2*margin; len(n.tile) < size {
		n.tile, n.priors = Aligned(size), Aligned(size)
	}
}

func (r *Recursion) turns() bool {
	return tier != Go && r.Lanes == 1 && r.Weights != nil && r.Weights.lone.values != nil
}

func (r *Recursion) mixTurned(s *run) {
	if n, width := &r.narrow, r.plane(); r.Weights.InDiagonals() {
		n.reserve(width)
		for i := range r.size() {
			n.tile[margin+i] = s.latest.values[i*s.latest.stride]
		}
		r.clearAround(1)
		s.latest = track{values: n.tile[margin:], stride: 1}
	}
	r.runTurned(s)
}

// clearAround clears what diagonals read, at no weight, beside the nodes of so many turned steps.
func (r *Recursion) clearAround(steps int) {
	tile, width := r.narrow.tile[margin:], r.plane()
	for step := range steps {
		clear(tile[step*width+r.size() : (step+1)*width])
	}
	clear(tile[steps*width:][:margin])
}

func (r *Recursion) runTurned(s *run) {
	switch l, width := &r.Weights.lone, r.plane(); {
	case len(l.hubs.rows)+len(l.hubs.sources) > 0:
		r.runWithHubs(s)
	case r.Weights.InDiagonals():
		r.runDiagonals(s)
	default:
		r.runVector(s, &l.bands, 1, r.size(), inStrips(r.size()), &track{values: l.values, stride: Stride(width)}, &s.latest)
	}
}

// inStrips rounds n up to the columns that the assembly takes at once, which is fewer than [Lanes] where registers are narrow.
func inStrips(n int) int {
	if tier == AVX512 {
		return Padded(n)
	}
	return paddedToSquares(n)
}

func (r *Recursion) runDiagonals(s *run) {
	l, width := &r.Weights.lone, r.plane()
	s.prior.stride, s.tile.stride = Lanes, Lanes
	r.runVector(s, &l.bands, width/Lanes, width, Lanes, &s.latest, &track{values: l.values, stride: Lanes})
}

func (r *Recursion) advanceTurned(tile, priors *Matrix, steps int) {
	n, width := &r.narrow, r.plane()
	n.reserve(width)
	n.steps, n.states = Multiples(n.steps, paddedToSquares(steps), width), Multiples(n.states, TileRows(tile.Rows, 1), tile.Stride)
	turned, turnedPriors := Matrix{Values: n.tile[margin:], Stride: 1}, priors
	if Transpose(turned.Values, n.steps, tile.Values, n.states); r.Weights.InDiagonals() {
		r.clearAround(len(n.steps))
	}
	if priors.Cols > 1 {
		Transpose(n.priors, n.steps, priors.Values, n.states)
		turnedPriors = &Matrix{Values: n.priors, Cols: steps * width}
	}
	rest := r.rest(&turned, turnedPriors, width, steps)
	r.runTurned(&rest)

	Transpose(tile.Values, n.states, turned.Values, n.steps)
	if priors.Cols > 1 {
		Transpose(priors.Values, n.states, n.priors, n.steps)
	}
}

// Multiples returns 0, step, 2·step and so on, in the memory of old.
func Multiples(old []int, n, step int) []int {
	if len(old) == n && old[n-1] == (n-1)*step {
		return old
	}
	old = slices.Grow(old[:0], n)
	for k := range n {
		old = append(old, k*step)
	}
	return old
}
