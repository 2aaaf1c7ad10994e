package trellis

import (
	"context"
	"math"
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
)

// Enumerate sums one sequence's probability path by path, given its log-densities row by row. Paths
// that begin alike share that product, and are left as soon as it is 0.
func (g *Graph) Enumerate(ctx context.Context, logDensities []float64) (Outcome, error) {
	rows := len(logDensities) / g.nodes
	if rows == 0 {
		return Outcome{0, -1}, nil
	}
	// The starts are edges from one more node.
	edges, bounds := slices.Clone(g.edges), make([]int, g.nodes+2)
	for node, p := range g.plainStart {
		edges = append(edges, Edge{g.nodes, node, p})
	}
	for k, e := range edges {
		edges[k].Probability, bounds[e.From+1] = kernel.LogOf(e.Probability), k+1
	}
	path, joint := make([]int, rows), make([]Sum, rows+1) // the edge into each row; joint[t] is of the rows before t
	total, explained := logSum{top: logZero}, 0
	path[0] = len(g.edges)
	for t, visits := 0, 0; t >= 0; visits++ {
		if visits%(1<<16) == 0 && ctx.Err() != nil {
			return Outcome{}, ctx.Err()
		}
		e := edges[path[t]]
		joint[t+1] = joint[t]
		joint[t+1].Add(e.Probability + logDensities[t*g.nodes+e.To])
		if log := joint[t+1].Value(); log > logZero {
			if explained = max(explained, t+1); t+1 < rows {
				t, path[t+1] = t+1, bounds[e.To]
				continue
			}
			total.add(log)
		}
		for t >= 0 && path[t]+1 == bounds[edges[path[t]].From+1] {
			t--
		}
		if t >= 0 {
			path[t]++
		}
	}
	if explained < rows {
		return Outcome{logZero, explained}, nil
	}
	return Outcome{total.top + math.Log(total.scaled.Value()), -1}, nil
}

// A logSum adds numbers that are given by their logs. It is e^top·scaled.
type logSum struct {
	top    float64
	scaled Sum
}

func (s *logSum) add(log float64) {
	if log > s.top {
		s.top, s.scaled = log, Sum{Rounded: s.scaled.Value() * math.Exp(s.top-log)}
	}
	s.scaled.Add(math.Exp(log - s.top))
}
