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
	// targets returns, for each state, where the values in its row of "transitions" lead.
	targets(g *trellis.Graph) [][]int
	// with returns a chain of the same kind that has such rows.
	with(start []float64, rows [][]float64) Chain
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

func (m *Model) chainParameters() []Parameter {
	edges := m.graph.Edges()
	moves := Parameter{Name: "transitions", Domain: Probabilities, TakesPrior: true, Values: m.inRows(func(edge int) float64 { return edges[edge].Probability })}
	if m.chain.stationary() {
		return []Parameter{moves}
	}
	return []Parameter{{Name: "start", Domain: Probabilities, TakesPrior: true, Values: [][]float64{slices.Clone(m.graph.Start())}}, moves}
}

func (m *Model) chainFrom(parameters []Parameter) Chain {
	if m.chain.stationary() {
		return m.chain.with(nil, parameters[0].Values)
	}
	return m.chain.with(parameters[0].Values[0], parameters[1].Values)
}

// inRows lays out a value for each edge as the parameter "transitions" is.
func (m *Model) inRows(value func(edge int) float64) [][]float64 {
	edges, rows, next := m.graph.Edges(), make([][]float64, len(m.states)), 0
	for i, targets := range m.chain.targets(m.graph) {
		rows[i] = make([]float64, len(targets))
		for k, j := range targets {
			if next < len(edges) && edges[next].From == i && edges[next].To == j {
				rows[i][k] = value(next)
				next++
			}
		}
	}
	return rows
}

// maximizeChain changes the chain's parameters to those that best explain the counts.
func (m *Model) maximizeChain(counts *trellis.Counts, parameters []Parameter) (warnings []Warning) {
	moves := m.inRows(func(edge int) float64 { return counts.Moves[edge] })
	if m.chain.stationary() {
		maximizeStationary(parameters[0], m.chain.targets(m.graph), counts.Start, moves)
		return nil
	}
	parameters[0].Estimate([][]float64{slices.Clone(counts.Start)})
	for _, state := range parameters[1].Estimate(moves) {
		warnings = append(warnings, Warning{Kind: NoMoves, State: state})
	}
	return warnings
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
