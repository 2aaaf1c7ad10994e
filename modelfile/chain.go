package modelfile

import (
	"fmt"

	"github.com/trellis-go/hmm"
)

// A chain has the parts of either kind of hmm.Chain.
type chain struct {
	start       []float64
	stationary  bool
	transitions [][]float64 // nil if there are edges
	edges       []hmm.Edge
}

func chainOf(c hmm.Chain) (chain, error) {
	switch c := c.(type) {
	case hmm.Matrix:
		return chain{start: c.Start, stationary: c.Stationary, transitions: c.Transitions}, nil
	case hmm.Sparse:
		return chain{start: c.Start, stationary: c.Stationary, edges: c.Edges}, nil
	}
	return chain{}, fmt.Errorf("a model file cannot hold a chain of type %T", c)
}

func (c *chain) public() hmm.Chain {
	if c.transitions == nil {
		return hmm.Sparse{Start: c.start, Stationary: c.stationary, Edges: c.edges}
	}
	return hmm.Matrix{Start: c.start, Stationary: c.stationary, Transitions: c.transitions}
}

// startMember holds a list of probabilities, or the word "stationary".
func (c *chain) startMember() member {
	const stationary = "stationary"
	start := required("start", numbers, &c.start)
	readList := start.read
	start.read = func(d *decoder) error {
		if d.PeekKind() == '[' {
			return readList(d)
		}
		const want = `a list or "` + stationary + `"`
		word, err := d.expect(want, '"')
		if err == nil && word.String() != stationary {
			return d.unexpected(want, word)
		}
		c.stationary = true
		return err
	}
	if c.stationary {
		start.write = func(e *encoder) { name.write(e, stationary) }
	}
	return start
}
