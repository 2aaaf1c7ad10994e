package hmm

import (
	"slices"

	"github.com/trellis-go/hmm/internal/simplex"
	"github.com/trellis-go/hmm/internal/trellis"
)

// A Chain says how the hidden state starts and moves: a [Matrix] or a [Sparse] one. The recursions
// see only the weighted graph that it compiles to, so either costs by its possible moves.
type Chain interface {
	// Equilibrium returns the stationary distribution: the one that a move leaves unchanged. It is
	// an error if there is more than one.
	Equilibrium() ([]float64, error)

	// compile returns a valid copy, and its graph.
	compile() (Chain, *trellis.Graph, error)
	clone() Chain
	stationary() bool
	// with returns a chain of the same kind that has these probabilities.
	with(start []float64, edges []trellis.Edge) Chain
}

// checkedStart returns the start distribution. It replaces one that is given by a checked copy.
func checkedStart(given *[]float64, stationary bool, states int, equilibrium func() ([]float64, error)) ([]float64, error) {
	if !stationary {
		var fault *simplex.Fault
		if *given, fault = simplex.Row("start", *given, states); fault != nil {
			return nil, (*ModelError)(fault)
		}
		return *given, nil
	}
	if *given != nil {
		return nil, &ModelError{"start", "is both given and stationary"}
	}
	start, err := equilibrium()
	if err != nil {
		return nil, &ModelError{"start", "cannot be stationary: " + err.Error()}
	}
	return start, nil
}

func (m *Model) chainParameters() int {
	count := len(m.graph.Edges()) - len(m.states)
	if !m.chain.stationary() {
		count += simplex.Free(m.graph.Start())
	}
	return count
}

// maximizeChain returns the chain that best explains the counts.
func (m *Model) maximizeChain(counts *trellis.Counts) (Chain, []Warning, error) {
	if m.chain.stationary() {
		// The start then depends on the transitions, and their counts alone no longer give the maximum.
		return nil, nil, &ModelError{"start", "is stationary, which Baum-Welch cannot train; give its probabilities instead"}
	}
	start, _ := simplex.Estimate(counts.Start, m.graph.Start())
	edges := slices.Clone(m.graph.Edges())
	var warnings []Warning
	for state, leaving := range spansByState(edges, len(start)) {
		probabilities, weighted := simplex.Estimate(counts.Moves[leaving.start:leaving.end], nil)
		if !weighted {
			warnings = append(warnings, Warning{Kind: NoMoves, State: state})
		}
		for k, p := range probabilities {
			edges[leaving.start+k].Probability = p
		}
	}
	return m.chain.with(start, edges), warnings, nil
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
