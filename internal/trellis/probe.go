package trellis

import (
	"math"

	"github.com/trellis-go/hmm/internal/kernel"
)

// probe returns how many rows a warm-up should have, or 0 if the chain forgets too slowly for
// guessing to pay. It walks on from several places of a sequence, from two priors each, until
// nearly all pairs have merged, or all are closing. Only speed depends on the answer: each guess is checked.
func (p *plan) probe(sequence piece, capacity int, walk func(*walker, batch)) (int, error) {
	const (
		places     = kernel.Lanes / 2
		stragglers = 2
		closing    = 0x1p-12
	)
	g := p.Graph
	limit := min(min(sequence.rows(), kernel.Lanes*capacity)/(2*g.breakEvenLanes()+4), 1<<14)
	if g.walksAlone() {
		limit = min(limit, p.rows()/(4*kernel.Lanes))
	}
	skewed := make(vector, g.nodes)
	for i := range skewed {
		skewed[i] = kernel.Widen(g.flat[i].M / float64(uint(1)<<(7*i%19)))
	}

	lanes, seams := make([]piece, 2*places), make([][2]seam, 2*places)
	for place := range places {
		seams[2*place][0].assumed[forward] = skewed
	}
	for walked, hardRows, halfway := 0, 0, 0; walked < limit && hardRows < p.rows()/4; {
		steps := min(max(walked/6, min(g.tileSteps(kernel.Lanes), 16)-1, 7), limit-walked)
		for k := range lanes {
			first := sequence.first + (sequence.rows()-limit-1)/places*(k/2) + walked
			lanes[k] = piece{first: first, last: first + steps, seams: [2]*seam{&seams[k][0], &seams[k][1]}}
		}
		if err := p.run(pointers(lanes), walk); err != nil {
			return 0, err
		}
		walked += steps
		apart, widest := 0, 0.0
		for k := range lanes {
			seams[k][0] = seams[k][1]
			seams[k][0].adopt(forward)
			if lanes[k].hard {
				hardRows += steps
			}
			if k%2 == 0 {
				continue
			}
			if twin, tolerance := lanes[k-1].entry(forward), seams[k-1][0].tolerance[forward]; !seams[k][0].confirms(forward, twin, tolerance) {
				apart, widest = apart+1, max(widest, gap(lanes[k].entry(forward), twin, tolerance))
			}
		}
		if apart <= stragglers {
			// Other places forget more slowly still, by a few times the spread seen here.
			return walked + min(3*(walked-halfway), walked), nil
		}
		if widest < closing { // from here on, a gap shrinks by a steady factor a row
			return int(float64(walked) * math.Log(agreement/4) / math.Log(max(widest, agreement))), nil
		}
		if apart > places/2 {
			halfway = walked
		}
	}
	return 0, nil
}

// gap returns the largest relative difference of two priors, beyond a tolerance. It is at most 1.
func gap(a, b vector, tolerance float64) (widest float64) {
	if a == nil || b == nil {
		return 1
	}
	margin := kernel.Widen(tolerance / agreement)
	for i := range a {
		x, y := a[i].Plus(margin).Normalized(), b[i].Plus(margin).Normalized()
		if x.Exceeds(y, 0) {
			x, y = y, x
		}
		if y.M != 0 {
			widest = max(widest, 1-x.Over(y))
		}
	}
	return widest
}
