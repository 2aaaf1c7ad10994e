package hmm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/numeric"
	"github.com/trellis-go/hmm/internal/simplex"
	"github.com/trellis-go/hmm/internal/trellis"
)

// The M step of a logit is one step of Newton's method. Its unknowns are the weights of each feature z
// in each move but the reference. With n the expected moves from the state and p the move's
// probability, the sums have a row for each unknown:
//
//	Σ ξ·z          the moves that were seen
//	Σ n·p·z·z'     for each feature z'; the first is the moves that were expected
//	Σ n·p·z·p'·z'  for each unknown
type logitLayout struct{ features, unknowns, width, size int }

func (l *logit) layout(moves span) logitLayout {
	features := 1 + len(l.covariates)
	unknowns := (moves.end - moves.start - 1) * features
	return logitLayout{features, unknowns, 1 + features + unknowns, unknowns * (1 + features + unknowns)}
}

func (l *logit) statistics() int { return l.sums }

// other returns the kth move that is not the reference.
func (c choice) other(k int) int {
	if k >= c.reference {
		return k + 1
	}
	return k
}

func (l *logit) accumulate(sums []float64, b *Block) {
	none := math.Inf(-1)
	room := kernel.NewRoom(b.Scratch, (2+2*l.widest)*(2+len(l.covariates))+4, b.Rows())
	features := l.features(b, &room)
	for _, c := range l.choices {
		rest, at := room, l.layout(c.span)
		if at.size == 0 {
			continue
		}
		_, p := c.choose(features, &rest)
		kernel.Normalize(p)
		leaving, pz, npz := rest.Take(1), rest.Take(at.unknowns), rest.Take(at.unknowns)
		clear(leaving.Row(0))
		for _, node := range l.nodes.nodeOf[c.start:c.end] {
			kernel.Add(leaving, leaving, kernel.Repeated(b.State(node), 1))
		}
		own := kernel.Matrix{Values: sums[c.sums:], Rows: at.unknowns, Cols: at.width, Stride: at.width}
		for k := range c.end - c.start - 1 {
			kernel.Multiply(pz.Slice(k*at.features, at.features), features, kernel.Repeated(p.Row(c.other(k)), 1), none, 0)
			kernel.AddDots(own.Slice(k*at.features, at.features).Columns(0, 1), features, kernel.Repeated(b.State(l.nodes.nodeOf[c.start+c.other(k)]), 1))
		}
		kernel.Multiply(npz, pz, kernel.Repeated(leaving.Row(0), 1), none, 0)
		kernel.AddDots(own.Columns(1, at.features), npz, features)
		kernel.AddDots(own.Columns(1+at.features, at.unknowns), npz, pz)
	}
}

// derivatives returns the slopes of a choice's expected log-likelihood in its unknowns, and how fast they fall.
func (l *logit) derivatives(c choice, sums []float64) (slopes []float64, bends [][]float64) {
	at := l.layout(c.span)
	slopes, bends = make([]float64, at.unknowns), simplex.InRows(make([]float64, at.unknowns*at.unknowns), max(at.unknowns, 1))
	for u := range slopes {
		row := sums[c.sums+u*at.width:][:at.width]
		slopes[u] = row[0] - row[1]
		copy(bends[u][u-u%at.features:], row[1:1+at.features])
		floats.Sub(bends[u], row[1+at.features:])
	}
	return slopes, bends
}

func (l *logit) recenter(sums []float64, from weigher) {
	for i, c := range l.choices {
		at, old := l.layout(c.span), from.(*logit).choices[i]
		_, bends := l.derivatives(c, sums)
		for v := range at.unknowns {
			move, f := c.other(v/at.features), v%at.features
			shift := c.weights[move][f] - c.weights[c.reference][f] - (old.weights[move][f] - old.weights[c.reference][f])
			for u := range at.unknowns {
				sums[c.sums+u*at.width] -= bends[u][v] * shift
			}
		}
	}
}

func (l *logit) maximize(counts *trellis.Counts, sums []float64, p []Parameter) []Warning {
	counts = l.nodes.byMove(counts)
	p[0].Estimate([][]float64{counts.Start})
	var unseen []int
	var warnings []Warning
	for i, c := range l.choices {
		if floats.Sum(counts.Moves[c.start:c.end]) > simplex.NoWeight {
			slopes, bends := l.parabola(i, sums, p)
			l.apply(i, l.step(slopes, bends), p)
			warnings = append(warnings, l.separated(i, bends)...)
		} else {
			unseen = append(unseen, i)
		}
	}
	return append(warnings, noMoves(unseen)...)
}

// parabola returns the derivatives of a state's unknowns, with the prior and the rules.
func (l *logit) parabola(state int, sums []float64, p []Parameter) (slopes, flat []float64) {
	c, moves := l.choices[state], l.nodes.moves[l.choices[state].start:l.choices[state].end]
	slopes, bends := l.derivatives(c, sums)
	features, imagined := 1+len(l.covariates), make([]float64, len(moves))
	for k := 0; k < len(moves) && p[1].Weight > 0; k++ { // a prior's moves are at the center
		imagined[k] = p[1].Weight * p[1].Center[state][moves[k].To]
	}
	for u := range slopes {
		k := c.other(u / features)
		if expected := floats.Sum(imagined) * moves[k].Probability; u%features == 0 {
			slopes[u], bends[u][u] = slopes[u]+imagined[k]-expected, bends[u][u]+expected
			for v := 0; v <= u; v += features {
				bends[u][v] -= expected * moves[c.other(v/features)].Probability
			}
		}
		// A move that is about impossible, or certain, goes no further that way.
		if bends[u][u] += 1e-10 + 1e-12*math.Abs(sums[c.sums+u*l.layout(c.span).width+1]); p[1+u%features].Frozen {
			bends[u][u] = 0
		}
		flat = append(flat, bends[u]...)
	}
	return slopes, flat
}

// separated warns of large effects that are smaller than their standard errors.
func (l *logit) separated(state int, bends []float64) (warnings []Warning) {
	const large = 5 // in log-odds a spread
	c := l.choices[state]
	at := l.layout(c.span)
	for u := range at.unknowns {
		f := u % at.features
		if effect := c.weights[c.other(u/at.features)][f] - c.weights[c.reference][f]; f > 0 && math.Abs(effect) > large {
			unit, w := make([]float64, at.unknowns), Warning{Separated, state, l.covariates[f-1].Column}
			if unit[u] = 1; numeric.Solve(bends, unit)[u] > effect*effect && !slices.Contains(warnings, w) {
				warnings = append(warnings, w)
			}
		}
	}
	return warnings
}

// step returns the change of a state's unknowns.
func (l *logit) step(slopes, bends []float64) []float64 {
	const longest = 3 // of one move's weights together: beyond that the parabola is a poor guide
	step, size, features := numeric.Solve(bends, slopes), 0.0, 1+len(l.covariates)
	for u := 0; u < len(step); u += features {
		size = max(size, floats.Norm(step[u:u+features], 2))
	}
	floats.Scale(min(longest/size, 1), step)
	return step
}

func (l *logit) apply(state int, step []float64, p []Parameter) {
	c, row := l.choices[state], p[1].Values[state]
	for u, change := range step {
		to := l.nodes.moves[c.start+c.other(u/(1+len(l.covariates)))].To
		if f := u % (1 + len(l.covariates)); f == 0 {
			row[to] = max(row[to]*math.Exp(change), min(row[to], 1e-300))
		} else {
			p[1+f].Values[state][to] += change / l.covariates[f-1].Spread
		}
	}
	if !p[1].Frozen {
		p[1].Values[state], _ = simplex.Estimate(row, row)
	}
}
