package trellis

import "github.com/trellis-go/hmm/internal/kernel"

// A stream's scores are logs while none is further behind the best than this, where rounding is far below a tie.
const farBehind = largeScore / 8

var leastWideScore = kernel.WideExp(-farBehind)

// Best takes a step of the Viterbi algorithm from the last row's scores, which are empty before the first
// row. It returns the log of what it divided the new scores by. Unless that is -Inf, it also returns those
// and each node's best source, or -1 for a node that no path is in. They last until the next step.
func (l *Live) Best(scores Belief) (log float64, next Belief, sources []int32) {
	sources = l.sources[:l.graph.nodes]
	if len(scores) == l.graph.nodes {
		if log, ok := l.bestPlainly(scores); ok {
			return log, l.logs.Values, sources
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

func (l *Live) bestPlainly(scores Belief) (top float64, ok bool) {
	r := &l.best
	if r.Weights == nil {
		r.Weights, r.Lanes, r.Logs, r.Tie, r.From = l.graph.logWeights(), 1, true, Tie, l.sources
	}
	r.MixRow(l.mixed, scores)
	l.reader.LogDensities(l.logs)
	values, top := l.logs.Values, logZero
	for node, prior := range l.mixed[:len(values)] {
		values[node] += prior
		top = max(top, values[node])
	}
	for node, score := range values {
		if values[node] = score - top; score == logZero {
			l.sources[node] = -1
		} else if values[node] < -farBehind {
			return 0, false
		}
	}
	return top, top >= -farBehind && top <= farBehind
}

// Leader returns the best of the allowed nodes, which are all if that is nil, and the log of its score.
func (l *Live) Leader(scores Belief, allowed []bool) (node int, log float64) {
	left := l.in.widen(scores, kernel.WideExp).among(allowed)
	node = left.best()
	return node, left[node].Log()
}
