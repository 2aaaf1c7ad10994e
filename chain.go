package hmm

import (
	"fmt"

	"github.com/trellis-go/hmm/internal/trellis"
)

// A Chain says how the hidden state starts and moves. It is a [Matrix] or a [Sparse] one, or else
// builds on them: [Logit], [Varying], [SecondOrder], [SemiMarkov] and [Ending]. The recursions see
// only the weighted graph that it compiles to, so each costs by its possible moves.
type Chain interface {
	// Equilibrium returns each state's share of a long run. It is an error if that depends on the start.
	Equilibrium() ([]float64, error)

	compile() (machine, error)
}

// A machine is a valid chain that is ready for use.
type machine interface {
	graph() *trellis.Graph
	parameters() []Parameter
	// with returns a chain of the same kind that has these parameters, and shares nothing else that can change.
	with(parameters []Parameter) Chain
	// maximize changes its parameters to those that best explain the counts, and a weigher's sums.
	maximize(counts *trellis.Counts, sums []float64, parameters []Parameter) []Warning
}

// A weigher is a machine whose moves depend on the row that they lead to. Its blocks have values for
// each node of its graph.
type weigher interface {
	fields() []Field
	// logWeights sets the log of what the edges into each node are multiplied by.
	logWeights(b *Block)
	statistics() int
	accumulate(sums []float64, b *Block)
	// recenter changes the sums of a weigher of the same kind into its own.
	recenter(sums []float64, from weigher)
}

func checkGraphSize(part string, nodes, edges int) error {
	if nodes > MaxSparseStates || edges > MaxEdges {
		return &ModelError{part, fmt.Sprintf("make the chain too large: it has to tell %d histories apart, with %d moves between them, and the limits are %d and %d",
			nodes, edges, MaxSparseStates, MaxEdges)}
	}
	return nil
}

// spansByState finds the edges that leave each state, among edges that are sorted by From.
func spansByState(edges []trellis.Edge, states int) []span {
	spans, k := make([]span, states), 0
	for state := range spans {
		for spans[state].start = k; k < len(edges) && edges[k].From == state; {
			k++
		}
		spans[state].end = k
	}
	return spans
}
