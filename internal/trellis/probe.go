package trellis

import "github.com/trellis-go/hmm/internal/kernel"

// probe returns how many rows a warm-up should have, or 0 if the chain forgets too slowly for
// guessing to pay. It walks on from several places of a sequence, from two priors each, until
// nearly all pairs have merged. Only speed depends on the answer: each guess is checked.
func (p *plan) probe(sequence piece, capacity int, walk func(*walker, batch)) (int, error) {
	const (
		places     = kernel.Lanes / 2
		stragglers = 2
	)
	g := p.Graph
	limit := min(min(sequence.rows(), kernel.Lanes*capacity)/(2*g.breakEvenLanes()+4), 1<<14)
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
		apart := 0
		for k := range lanes {
			seams[k][0] = seams[k][1]
			seams[k][0].adopt(forward)
			if lanes[k].hard {
				hardRows += steps
			}
			if k%2 == 1 && !seams[k][0].confirms(forward, lanes[k-1].entry(forward), seams[k-1][0].tolerance[forward]) {
				apart++
			}
		}
		if apart <= stragglers {
			// Among thousands of seams some forget more slowly still, by a few times the spread seen here.
			return walked + min(3*(walked-halfway), walked), nil
		}
		if apart > places/2 {
			halfway = walked
		}
	}
	return 0, nil
}
