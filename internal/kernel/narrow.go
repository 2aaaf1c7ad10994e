package kernel

// One lane would leave the vectors empty, so weights and values exchange their roles: the dense
// transpose of the weights fills the vectors, and latest is the single row of weights that mixes it.
// That needs each step's values side by side, so a tile is transposed there and back.

// narrow is the memory for that.
type narrow struct {
	tile, priors  []float64
	steps, states []int // where each starts: a step in the transposes, and a state in the tile
}

func (r *Recursion) exchanges() bool {
	return tier != Go && r.Lanes == 1 && r.Weights != nil && r.Weights.dense != nil
}

func (r *Recursion) runExchanged(s *run) {
	w := r.Weights
	r.runVector(s, &w.oneBand, 1, w.size, r.plane(), &track{values: w.dense, stride: Stride(r.plane())}, &s.latest)
}

func (r *Recursion) advanceExchanged(tile, priors *Matrix, steps int) {
	n, width := &r.narrow, r.plane()
	if size := Lanes * width; len(n.tile) < size {
		n.tile, n.priors = Aligned(size), Aligned(size)
	}
	n.steps, n.states = multiples(n.steps, paddedToSquares(steps), width), multiples(n.states, TileRows(tile.Rows, 1), tile.Stride)
	Transpose(n.tile, n.steps, tile.Values, n.states)

	turned, turnedPriors := Matrix{Values: n.tile, Stride: 1}, priors
	if priors.Cols > 1 {
		Transpose(n.priors, n.steps, priors.Values, n.states)
		turnedPriors = &Matrix{Values: n.priors, Cols: steps * width}
	}
	rest := r.rest(&turned, turnedPriors, width, steps)
	r.runExchanged(&rest)

	Transpose(tile.Values, n.states, n.tile, n.steps)
	if priors.Cols > 1 {
		Transpose(priors.Values, n.states, n.priors, n.steps)
	}
}

// multiples returns 0, step, 2·step and so on, in the memory of old.
func multiples(old []int, n, step int) []int {
	if len(old) == n && old[1] == step {
		return old
	}
	old = old[:0]
	for k := range n {
		old = append(old, k*step)
	}
	return old
}
