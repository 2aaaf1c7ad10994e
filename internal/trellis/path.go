package trellis

import (
	"cmp"
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
)

// LogMove returns the log-probability of a path's move into a position, or of its start there.
func (g *Graph) LogMove(path []int32, position int) float64 {
	if position == 0 {
		return kernel.LogOf(g.plainStart[path[0]])
	}
	return g.logWeights().At(int(path[position]), int(path[position-1]), logZero)
}

// CountMoves adds a path's start and moves to the counts. It returns the position of the first that
// has probability 0, or -1.
func (g *Graph) CountMoves(counts *Counts, path []int32) int {
	if len(path) == 0 {
		return -1
	}
	if counts.Start[path[0]]++; g.plainStart[path[0]] == 0 {
		return 0
	}
	for t := 1; t < len(path); t++ {
		move := Edge{From: int(path[t-1]), To: int(path[t])}
		edge, found := move.From*g.nodes+move.To, true
		if len(g.edges) < g.nodes*g.nodes {
			edge, found = slices.BinarySearchFunc(g.edges, move, func(a, b Edge) int { return cmp.Or(a.From-b.From, a.To-b.To) })
		}
		if !found {
			return t
		}
		counts.Moves[edge]++
	}
	return -1
}
