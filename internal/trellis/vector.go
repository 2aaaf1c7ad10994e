package trellis

import "github.com/trellis-go/hmm/internal/kernel"

// A vector has a value for each node.
type vector []kernel.Wide

func (v vector) fill(x kernel.Wide) {
	for i := range v {
		v[i] = x
	}
}

// only makes v 1 at a node and 0 elsewhere.
func (v vector) only(node int) vector {
	v.fill(kernel.Zero)
	v[node] = kernel.One
	return v
}

// among makes v 0 at the nodes that are not allowed. Nil allows all.
func (v vector) among(allowed []bool) vector {
	for node, is := range allowed {
		if !is {
			v[node] = kernel.Zero
		}
	}
	return v
}

// times multiplies v by another vector, node by node.
func (v vector) times(other vector) vector {
	for i, x := range v {
		v[i] = x.Times(other[i]).Normalized()
	}
	return v
}

// laneOf copies one column of a matrix of wides to v.
func (v vector) laneOf(m *kernel.Matrix, lane int) vector {
	for i := range v {
		v[i] = m.Wide(i, lane)
	}
	return v
}

func (v vector) copyTo(m *kernel.Matrix, lane int) {
	for i, x := range v {
		m.SetWide(i, lane, x)
	}
}

func (v vector) sum() kernel.Wide {
	total := kernel.Zero
	for _, x := range v {
		total = total.Plus(x)
	}
	return total.Normalized()
}

// best returns the node with the largest value; among those that tie, the lowest.
func (v vector) best() int {
	best := 0
	for i, x := range v {
		if x.Exceeds(v[best], Tie) {
			best = i
		}
	}
	return best
}

func (v vector) divide(by kernel.Wide) {
	factor := by.Inverse()
	for i, x := range v {
		v[i] = x.Times(factor).Normalized()
	}
}
