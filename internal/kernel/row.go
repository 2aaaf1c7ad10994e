package kernel

import "math"

// A stream has one row at a time, so here a whole step is one call, with the nodes side by side. What it
// writes to has room for a [Plane]. The assembly takes up to a few nodes, whose step would otherwise be mostly calls.
const few = 8

// Extremes are what a step finds among its values, for the caller to check.
type Extremes struct {
	Top, Total, Least float64
}

func (r *Recursion) inOneVector() bool { return tier != Go && r.Weights.size <= few }

// MixRow is Mix for such slices.
func (r *Recursion) MixRow(prior, latest []float64) {
	w := r.Weights
	if w.size > few || r.Logs {
		r.Mix(&Matrix{Values: prior, Stride: 1}, &Matrix{Values: latest, Stride: 1})
		return
	}
	for row := 0; row < w.size; row += bandHeight {
		start, end := w.band(row)
		(&band{w.sources[start:end], w.values[start:end], 1}).sum((*[bandHeight]float64)(prior[row:]), latest)
	}
}

// ForwardRow takes a prior and a row's log-densities. It replaces those by the shares of
// Total = Σ prior·e^(log - Top), and writes the next row's prior. Top is the largest log that has a prior, and
// Least the smallest of next above 0. The exponent has a floor, and a term below flush has the share 0.
func (r *Recursion) ForwardRow(out *Extremes, prior, logs, next []float64, logFloor, flush float64) {
	w := r.Weights
	if r.inOneVector() {
		forwardRowVector(w.size, &w.lone.values[0], Stride(Lanes), &placesInBand[0], first(prior, w.size), first(logs, few), first(next, few), logFloor, flush, &out.Top)
		return
	}
	values, top, total, least := logs[:w.size], -math.MaxFloat64, 0.0, math.Inf(1)
	for i, p := range prior[:w.size] {
		if p == 0 {
			values[i] = math.Inf(-1)
		}
		top = max(top, values[i])
	}
	ExpEach(values, top, logFloor)
	for i, p := range prior[:w.size] {
		values[i] *= p
		total += values[i]
	}
	r.MixRow(next, values)
	for i, x := range values {
		if p := next[i]; p > 0 && p/total < least {
			least = p / total
		}
		if next[i], values[i] = next[i]/total, x/total; x < flush {
			values[i] = 0
		}
	}
	*out = Extremes{top, total, least}
}

// BestRow takes the last row's scores and this one's log-densities. It replaces those by the new scores less
// their Top, of which Least is the smallest but for -Inf. From gets each best source, or -1 for a score of -Inf.
func (r *Recursion) BestRow(out *Extremes, scores, logs, spare []float64) {
	w := r.Weights
	if r.inOneVector() {
		bestRowVector(w.size, &w.lone.values[0], Stride(Lanes), &placesInBand[0], first(scores, w.size), first(logs, few), r.Tie, first(r.From, few), &out.Top)
		return
	}
	r.MixRow(spare, scores)
	values, top, least := logs[:w.size], math.Inf(-1), math.Inf(1)
	for i, prior := range spare[:w.size] {
		if values[i] += prior; values[i] >= -math.MaxFloat64 {
			top, least = max(top, values[i]), min(least, values[i])
		} else {
			values[i], r.From[i] = math.Inf(-1), -1
		}
	}
	for i := range values {
		values[i] -= top
	}
	out.Top, out.Least = top, least-top
}
