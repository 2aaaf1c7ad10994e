package emit

import "gonum.org/v1/gonum/mat"

// A gram has the weighted sums of the products of some features, in its lower half.
type gram struct {
	sums []float64
	size int
}

func gramOf(sums []float64, state, size int) gram {
	return gram{sums[state*size*size:][:size*size], size}
}

func (g gram) at(a, b int) float64 { return g.sums[max(a, b)*g.size+min(a, b)] }

// transformed returns the gram of other features. Change sets the weights of the old ones in each new
// one, which are at first those that leave it as it is.
func (g gram) transformed(change func(feature int, weights []float64)) gram {
	old, weights := mat.NewDense(g.size, g.size, nil), mat.NewDense(g.size, g.size, nil)
	old.Apply(func(a, b int, _ float64) float64 { return g.at(a, b) }, old)
	for feature := range g.size {
		weights.Set(feature, feature, 1)
		change(feature, weights.RawRowView(feature))
	}
	var half, whole mat.Dense
	half.Mul(weights, old)
	whole.Mul(&half, weights.T())
	return gram{whole.RawMatrix().Data, g.size}
}
