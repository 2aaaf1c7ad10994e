package trellis

import (
	"math"

	"github.com/trellis-go/hmm/internal/kernel"
)

// A stream's scores are logs while none is further behind the best than this, where rounding is far below a tie.
const farBehind = largeScore / 8

var leastWideScore = kernel.WideExp(-farBehind)

// Best takes a step of the Viterbi algorithm from the last row's scores, which are empty before the first
// row. It returns the log of what it divided the new scores by. Unless that is -Inf, it also returns those
// and each node's best source, or -1 for a node that no path is in. They last until the next step.
func (l *Live) Best(scores Belief) (log float64, next Belief, sources []int32) {
	sources = l.sources[:l.graph.nodes]
	if r, found := &l.best, &l.found; len(scores) == len(sources) {
		if r.Weights == nil {
			r.Weights, r.Lanes, r.Logs, r.Tie, r.From = l.graph.logWeights(), 1, true, Tie, l.sources
		}
		l.reader.LogDensities(l.logs)
		if r.BestRow(found, scores, l.logs.Values, l.mixed); found.Least >= -farBehind && math.Abs(found.Top) <= farBehind {
			return found.Top, l.logs.Values[:len(scores)], sources
		}
	}
	prior := l.graph.start
	if clear(sources); len(scores) > 0 {
		prior = l.mixWide(l.in.widen(scores, kernel.WideExp), forward, l.sources)
	}
	shares, log := l.weighWide(prior)
	if shares == nil {
		return log, nil, nil
	}
	for node, x := range shares {
		if x.M == 0 {
			sources[node] = -1
		}
	}
	if shares.reaches(leastWideScore) {
		l.next = shares.narrow(l.next, kernel.Wide.Log)
	} else {
		l.next = shares.keep(l.next)
	}
	return log, l.next, sources
}

// Leader returns the best of the allowed nodes, which are all if that is nil, and the log of its score.
func (l *Live) Leader(scores Belief, allowed []bool) (node int, log float64) {
	left := l.in.widen(scores, kernel.WideExp).among(allowed)
	node = left.best()
	return node, left[node].Log()
}
