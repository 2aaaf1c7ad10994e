package trellis

import (
	"context"
	"math"
)

// Enumerate sums one sequence's probability path by path, given its log-densities row by row. Paths
// that begin alike share that product, and are left as soon as it is 0.
func (g *Graph) Enumerate(ctx context.Context, logDensities []float64) (Outcome, error) {
	rows := len(logDensities) / g.nodes
	if rows == 0 {
		return Outcome{0, -1}, nil
	}
	path, joint := make([]int32, rows), make([]Sum, rows+1) // joint[t] is of the rows before t
	total, explained := logSum{top: logZero}, 0
	for t, visits := 0, 0; ; visits++ {
		if visits%(1<<16) == 0 && ctx.Err() != nil {
			return Outcome{}, ctx.Err()
		}
		joint[t+1] = joint[t]
		joint[t+1].Add(g.LogMove(path, t) + logDensities[t*g.nodes+int(path[t])])
		if log := joint[t+1].Value(); log > logZero {
			if explained = max(explained, t+1); t+1 < rows {
				t++
				continue
			}
			total.add(log)
		}
		for ; t >= 0 && int(path[t]) == g.nodes-1; t-- {
			path[t] = 0
		}
		if t < 0 {
			break
		}
		path[t]++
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
		s.top, s.scaled = log, Sum{rounded: s.scaled.Value() * math.Exp(s.top-log)}
	}
	s.scaled.Add(math.Exp(log - s.top))
}
