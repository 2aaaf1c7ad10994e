package hmm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/trellis-go/hmm/internal/simplex"
	"github.com/trellis-go/hmm/internal/trellis"
)

// Sparse is a Markov chain that lists its possible moves, in any order. A model's copy has them
// sorted, and without those of probability 0.
type Sparse struct {
	Start      []float64 // for a sequence's first row
	Stationary bool      // start from [Sparse.Equilibrium], and leave Start nil
	Edges      []Edge
}

// An Edge is a move from one state to another, or to itself. States count from 0.
type Edge struct {
	From, To    int
	Probability float64
}

// checkedEdges returns the edges as a graph needs them, and the number of states.
func (c Sparse) checkedEdges() (edges []trellis.Edge, states int, err error) {
	if len(c.Edges) == 0 || len(c.Edges) > MaxEdges {
		return nil, 0, &ModelError{"edges", fmt.Sprintf("has %d items, but a chain has from 1 to %d", len(c.Edges), MaxEdges)}
	}
	if len(c.Start) > MaxSparseStates {
		return nil, 0, &ModelError{"start", fmt.Sprintf("has %d values, but a chain has at most %d states", len(c.Start), MaxSparseStates)}
	}
	limit, listed := cmp.Or(len(c.Start), MaxSparseStates), make(map[[2]int]bool, len(c.Edges))
	for k, e := range c.Edges {
		cause := ""
		switch move := [2]int{e.From, e.To}; {
		case min(e.From, e.To) < 0 || max(e.From, e.To) >= limit:
			cause = fmt.Sprintf("goes from %d to %d, but the states are 0 to %d", e.From, e.To, limit-1)
		case listed[move]:
			cause = "is a move that was listed before"
		case !simplex.IsProbability(e.Probability):
			cause = fmt.Sprintf("%v is not a probability", e.Probability)
		default:
			listed[move], states = true, max(states, len(c.Start), e.From+1, e.To+1)
		}
		if cause != "" {
			return nil, 0, &ModelError{fmt.Sprintf("edges[%d]", k), cause}
		}
		if e.Probability > 0 {
			edges = append(edges, trellis.Edge(e))
		}
	}
	slices.SortFunc(edges, func(a, b trellis.Edge) int { return cmp.Or(a.From-b.From, a.To-b.To) })
	return edges, states, c.rescale(edges, states)
}

// rescale makes the probabilities that leave each state sum to 1.
func (c Sparse) rescale(edges []trellis.Edge, states int) error {
	for state, s := range spansByState(edges, states) {
		leaving := edges[s.start:s.end]
		row := make([]float64, len(leaving))
		for k, e := range leaving {
			row[k] = e.Probability
		}
		row, fault := simplex.Row("", row, len(row))
		if fault != nil {
			if first := slices.IndexFunc(c.Edges, func(e Edge) bool { return e.From == state }); first >= 0 {
				return &ModelError{fmt.Sprintf("edges[%d]", first), "with the others that leave its state, " + fault.Cause}
			}
			return &ModelError{fmt.Sprintf("states[%d]", state), "has no edge that leaves it; a last state needs one to itself"}
		}
		for k, p := range row {
			leaving[k].Probability = p
		}
	}
	return nil
}

func (c Sparse) compile() (machine, error) { return c.markov() }

func (c Sparse) markov() (*markov, error) {
	edges, states, err := c.checkedEdges()
	if err != nil {
		return nil, err
	}
	start, err := checkedStart(&c.Start, c.Stationary, states, c.Equilibrium)
	if err != nil {
		return nil, err
	}
	c.Edges = publicEdges(edges)
	targets := make([][]int, states)
	for _, e := range edges {
		targets[e.From] = append(targets[e.From], e.To)
	}
	return &markov{c, trellis.NewGraph(start, edges), targets}, nil
}

// Equilibrium implements [Chain], for up to [MaxStates] states.
func (c Sparse) Equilibrium() ([]float64, error) {
	edges, states, err := c.checkedEdges()
	if err != nil {
		return nil, err
	}
	if states > MaxStates {
		return nil, fmt.Errorf("a stationary distribution is computed for at most %d states", MaxStates)
	}
	return equilibrium(denseRows(states, edges))
}

func (c Sparse) stationary() bool { return c.Stationary }

func (c Sparse) with(start []float64, rows [][]float64) Chain {
	c.Start, c.Edges = start, slices.Clone(c.Edges)
	for k, p := range slices.Concat(rows...) {
		c.Edges[k].Probability = p
	}
	return c
}

func publicEdges(edges []trellis.Edge) []Edge {
	public := make([]Edge, len(edges))
	for k, e := range edges {
		public[k] = Edge(e)
	}
	return public
}
