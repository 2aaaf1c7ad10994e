package trellis

import (
	"cmp"
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
)

// A chain that remembers more than its state has several nodes for each. A path of states must then
// have just one path of nodes, so that the best paths, and their probabilities, are the same.

// Grouped says that state i has the nodes from bounds[i] up to bounds[i+1]. It returns the graph.
func (g *Graph) Grouped(bounds []int) *Graph {
	g.bounds, g.stateOf = bounds, make([]int32, g.nodes)
	for state := range g.States() {
		for node := bounds[state]; node < bounds[state+1]; node++ {
			g.stateOf[node] = int32(state)
		}
	}
	return g
}

// Ungrouped returns a graph whose results are by node.
func (g *Graph) Ungrouped() *Graph {
	if g.bounds == nil {
		return g
	}
	return NewGraph(g.plainStart, g.edges)
}

// IsGrouped reports whether the nodes are other than the states.
func (g *Graph) IsGrouped() bool { return g.bounds != nil }

// remembersMoves reports whether there seems to be a node for each move between states, and for each first row.
func (g *Graph) remembersMoves() bool { return g.nodes == g.States()*(g.States()+1) }

// States returns the number of states.
func (g *Graph) States() int {
	if g.bounds == nil {
		return g.nodes
	}
	return len(g.bounds) - 1
}

// NodesOf returns a state's nodes, from first up to end.
func (g *Graph) NodesOf(state int) (first, end int) {
	if g.bounds == nil {
		return state, state + 1
	}
	return g.bounds[state], g.bounds[state+1]
}

// StateOf returns a node's state.
func (g *Graph) StateOf(node int) int {
	if g.bounds == nil {
		return node
	}
	return int(g.stateOf[node])
}

// ToStates replaces each node of a path by its state.
func (g *Graph) ToStates(path []int32) []int32 {
	for t := 0; g.bounds != nil && t < len(path); t++ {
		path[t] = g.stateOf[path[t]]
	}
	return path
}

// Spread gives each node its state's row.
func (g *Graph) Spread(nodes, states kernel.Matrix) {
	for node, state := range g.stateOf {
		copy(nodes.Row(node), states.Row(int(state)))
	}
}

// Fold gives each state the sum of its nodes' rows.
func (g *Graph) Fold(states, nodes kernel.Matrix) {
	for state, first := range g.bounds[:g.States()] {
		kernel.SumRows(states.Row(state), nodes.Slice(first, g.bounds[state+1]-first))
	}
}

// Move returns where a path goes from a node, or from -1 at its start, if it is to be in a state. That
// is by the edge of that index, unless it is the start or has probability 0.
func (g *Graph) Move(from, state int) (node, edge int, probability float64) {
	first, end := g.NodesOf(state)
	if from < 0 {
		node = first + max(slices.IndexFunc(g.plainStart[first:end], func(p float64) bool { return p > 0 }), 0)
		return node, -1, g.plainStart[node]
	}
	if edge = g.edgeFrom(from, first); edge == len(g.edges) || g.edges[edge].From != from || g.edges[edge].To >= end {
		return first, -1, 0
	}
	return g.edges[edge].To, edge, g.edges[edge].Probability
}

// edgeFrom returns the index of the first edge that does not come before this move.
func (g *Graph) edgeFrom(from, to int) int {
	if len(g.edges) == g.nodes*g.nodes {
		return from*g.nodes + to
	}
	edge, _ := slices.BinarySearchFunc(g.edges, Edge{From: from, To: to}, func(a, b Edge) int { return cmp.Or(a.From-b.From, a.To-b.To) })
	return edge
}
