package kernel

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A hub is a row with many sources, or a source of many rows. Each of its entries would take a diagonal
// of its own, so one lane takes it apart from the others. Explicit durations make such graphs.
type hub struct {
	node, first int
	weights     []float64 // of the nodes from first on
}

type hubs struct{ rows, sources []hub }

// withoutHubs returns the entries that are left.
func withoutHubs(size int, entries []Entry) (h hubs, rest []Entry) {
	const fewest, mostHubs = Lanes, 64
	take := func(ends func(Entry) (node, other int)) (taken []hub) {
		degrees, places := make([]int, size), slices.Repeat([]int{-1}, size)
		for _, entry := range entries {
			node, _ := ends(entry)
			if degrees[node]++; degrees[node] == fewest && len(taken) < mostHubs {
				places[node], taken = len(taken), append(taken, hub{node, size, make([]float64, size)})
			}
		}
		lasts := make([]int, len(taken))
		entries = slices.DeleteFunc(slices.Clone(entries), func(entry Entry) bool {
			node, other := ends(entry)
			if k := places[node]; k >= 0 {
				taken[k].weights[other], taken[k].first, lasts[k] = entry.Value, min(taken[k].first, other), max(lasts[k], other)
			}
			return places[node] >= 0
		})
		for k := range taken {
			taken[k].weights = taken[k].weights[taken[k].first : lasts[k]+1]
		}
		return taken
	}
	h.rows = take(func(e Entry) (int, int) { return e.Row, e.Source })
	h.sources = take(func(e Entry) (int, int) { return e.Source, e.Row })
	return h, entries
}

// runWithHubs takes the steps one by one, and adds the hubs' sums to those of the diagonals.
func (r *Recursion) runWithHubs(s *run) {
	l, width := &r.Weights.lone, r.plane()
	for step := range s.steps {
		prior, latest := s.prior.from(step), s.latest.from(step)
		r.runDiagonals(&run{steps: 1, prior: track{values: prior}, latest: track{values: latest, stride: 1}})
		for _, h := range l.hubs.rows {
			prior[h.node] += floats.Dot(h.weights, latest[h.first:][:len(h.weights)])
		}
		for _, h := range l.hubs.sources {
			floats.AddScaled(prior[h.first:][:len(h.weights)], latest[h.node], h.weights)
		}
		if s.tile.values != nil {
			densities := Repeated(s.tile.from(step)[:width], 1)
			Multiply(densities, densities, Repeated(prior, 1), r.Floor, r.Floor)
		}
	}
}
