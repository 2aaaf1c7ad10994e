package hmm

import (
	"slices"

	"github.com/trellis-go/hmm/internal/simplex"
	"github.com/trellis-go/hmm/internal/trellis"
)

// A firstOrder is a [Matrix] or a [Sparse] chain.
type firstOrder interface {
	Chain
	markov() (*markov, error)
	stationary() bool
	// with returns a chain of the same kind that has such rows.
	with(start []float64, rows [][]float64) Chain
}

// A markov is the machine of such a chain, with a node for each state.
type markov struct {
	chain   firstOrder
	moves   *trellis.Graph
	targets [][]int // for each state, where the values in its row of "transitions" lead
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

func (m *markov) graph() *trellis.Graph { return m.moves }

func (m *markov) parameters() []Parameter {
	edges := m.moves.Edges()
	moves := Parameter{Name: "transitions", Domain: Probabilities, Values: m.inRows(func(edge int) float64 { return edges[edge].Probability })}
	if m.chain.stationary() {
		return []Parameter{moves}
	}
	return []Parameter{{Name: "start", Domain: Probabilities, Values: [][]float64{slices.Clone(m.moves.Start())}}, moves}
}

func (m *markov) with(parameters []Parameter) Chain {
	if m.chain.stationary() {
		return m.chain.with(nil, parameters[0].Values)
	}
	return m.chain.with(parameters[0].Values[0], parameters[1].Values)
}

// inRows lays out a value for each edge as the parameter "transitions" is.
func (m *markov) inRows(value func(edge int) float64) [][]float64 {
	edges, rows, next := m.moves.Edges(), simplex.Like(m.targets), 0
	for i, targets := range m.targets {
		for k, j := range targets {
			if next < len(edges) && edges[next].From == i && edges[next].To == j {
				rows[i][k] = value(next)
				next++
			}
		}
	}
	return rows
}

func (m *markov) maximize(counts *trellis.Counts, _ []float64, parameters []Parameter) []Warning {
	moves := m.inRows(func(edge int) float64 { return counts.Moves[edge] })
	if m.chain.stationary() {
		maximizeStationary(parameters[0], m.targets, counts.Start, moves)
		return nil
	}
	parameters[0].Estimate([][]float64{slices.Clone(counts.Start)})
	return noMoves(parameters[1].Estimate(moves))
}

func noMoves(states []int) (warnings []Warning) {
	for _, state := range states {
		warnings = append(warnings, Warning{Kind: NoMoves, State: state})
	}
	return warnings
}

// startsByState returns the counts of starts in a graph of any nodes.
func startsByState(g *trellis.Graph, counts *trellis.Counts) []float64 {
	starts := make([]float64, g.States())
	for node, count := range counts.Start {
		starts[g.StateOf(node)] += count
	}
	return starts
}
