package trellis

import (
	"math"

	"github.com/trellis-go/hmm/internal/kernel"
)

// A stream's prior is in float64s while each that is not 0 is at least leastPrior. The floor, which is
// below 2^-333, then adds less than rounding does to the next prior, if a row has a share of at least leastTotal.
const (
	leastPrior  = 0x1p-200
	leastTotal  = 0x1p-64
	mayBeRaised = leastPrior * leastTotal * leastTotal // a term below this is dropped, which changes as little
)

var leastWidePrior = kernel.Widen(leastPrior)

func share(x kernel.Wide) float64 { return x.Over(kernel.One) }

// Begin returns the prior of a sequence's first row, in the memory of an old belief.
func (g *Graph) Begin(old Belief) Belief {
	if g.start.reaches(leastWidePrior) {
		return append(old[:0], g.plainStart...)
	}
	return g.start.keep(old)
}

// Filter takes a step of the forward algorithm, and returns the row's log-likelihood. Unless that is -Inf,
// it also returns the nodes' probabilities and the next row's prior, which last until the next step.
func (l *Live) Filter(prior Belief) (log float64, filtered, next Belief) {
	if nodes, found := l.graph.nodes, &l.found; !l.exact && len(prior) == nodes {
		l.reader.LogDensities(l.logs)
		l.summing(forward).ForwardRow(found, prior, l.logs.Values, l.mixed, l.graph.logFloor, mayBeRaised)
		if found.Total >= leastTotal && found.Least >= leastPrior && math.Abs(found.Top) <= largeLog {
			return found.Top + kernel.QuickLog(found.Total), l.logs.Values[:nodes], l.mixed[:nodes]
		}
	}
	shares, log := l.weighWide(l.in.widen(prior, kernel.Widen))
	if shares == nil {
		return log, nil, nil
	}
	filtered, next = l.predict(shares)
	return log, filtered, next
}

// predict returns a row's probabilities and the next one's prior, both in float64s or both in wides.
func (l *Live) predict(shares vector) (filtered, next Belief) {
	copy(l.in, shares)
	if prior := l.mixWide(l.in, forward, nil); l.exact || !prior.reaches(leastWidePrior) {
		l.filtered, l.next = shares.keep(l.filtered), prior.keep(l.next)
	} else {
		l.filtered, l.next = shares.narrow(l.filtered, share), prior.narrow(l.next, share)
	}
	return l.filtered, l.next
}

// Predict is the second half of Filter, for a row's probabilities that [Resume] gave.
func (l *Live) Predict(last Belief) (filtered, next Belief) {
	return l.predict(l.out.widen(last, kernel.Widen))
}

func (g *Graph) shareOf(b Belief, node int) float64 {
	if g.isWide(b) {
		return share(b.column().Wide(node, 0))
	}
	return b[node]
}

// AppendShares appends each node's probability.
func (g *Graph) AppendShares(shares []float64, b Belief) []float64 {
	for node := range g.nodes {
		shares = append(shares, g.shareOf(b, node))
	}
	return shares
}

// ByState writes each state's probability.
func (g *Graph) ByState(states []float64, b Belief) {
	if g.bounds == nil && !g.isWide(b) {
		copy(states, b)
		return
	}
	clear(states)
	total := 0.0
	for node := range g.nodes {
		p := g.shareOf(b, node)
		states[g.StateOf(node)] += p
		total += p
	}
	for i := range states {
		states[i] /= total // so that a certain state has exactly 1
	}
}

// End rules out the nodes in which a sequence may not end, given a row's exact probabilities. It returns
// the log of what was left, and the nodes' new probabilities.
func (l *Live) End(filtered Belief, allowed []bool) (log float64, ended Belief) {
	left := l.in.widen(filtered, kernel.Widen).among(allowed)
	total := left.sum()
	if total.M == 0 {
		return logZero, nil
	}
	left.divide(total)
	return logShare(total, kernel.One), left.narrow(l.logs.Values, share)
}

// Retreat takes a step of the backward algorithm. Given a row's filtered probabilities α, the prior p that
// they gave the next row, and that row's smoothed ones γ, it returns this row's, which last until the next step:
//
//	α[i]·Σ w[i][j]·γ[j]/p[j]
//
// These are shares of shares, so one that is tiny can never matter again.
func (l *Live) Retreat(filtered, next Belief, after []float64) []float64 {
	values := l.logs.Values[:len(after)]
	if l.graph.isWide(next) {
		ratios := l.out.widen(next, kernel.Widen)
		for j, p := range ratios {
			if p.M != 0 {
				ratios[j] = kernel.Widen(after[j]).Times(p.Inverse()).Normalized()
			}
		}
		smoothed := l.mixWide(ratios, backward, nil).times(l.in.widen(filtered, kernel.Widen))
		smoothed.divide(smoothed.sum())
		return smoothed.narrow(values, share)
	}
	for j, p := range next[:len(values)] {
		if values[j] = 0; after[j] >= leastPrior && p != 0 {
			values[j] = after[j] / p
		}
	}
	smoothed, total := l.mixed[:len(values)], 0.0
	l.summing(backward).MixRow(l.mixed, values)
	for i, x := range filtered[:len(smoothed)] {
		smoothed[i] *= x
		total += smoothed[i]
	}
	for i := range smoothed {
		smoothed[i] /= total
	}
	return smoothed
}
