package kernel

import "iter"

// Arcs is a square matrix of wide weights, as a list of entries for each row.
type Arcs struct {
	ends    []int // row r has the arcs from ends[r-1] up to ends[r]; at least one
	arcs    []arc
	entries int
}

type arc struct {
	m, near       float64
	source, entry int
}

// NewArcs returns a matrix of the given entries, which keep their order within a row.
func NewArcs(size int, entries []Entry) *Arcs {
	next := make([]int, size)
	for _, entry := range entries {
		next[entry.Row]++
	}
	a := &Arcs{ends: make([]int, size), entries: max(len(entries), 1)}
	total := 0
	for row, count := range next {
		next[row], total = total, total+max(count, 1)
		a.ends[row] = total
	}
	a.arcs = make([]arc, total)
	for _, first := range next {
		a.arcs[first].near = zeroExponent // stays in a row that has no entry
	}
	for e, entry := range entries {
		weight := Widen(entry.Value)
		a.arcs[next[entry.Row]] = arc{weight.M, weight.Near, entry.Source, e}
		next[entry.Row]++
	}
	return a
}

func (a *Arcs) row(r int) []arc {
	if r == 0 {
		return a.arcs[:a.ends[0]]
	}
	return a.arcs[a.ends[r-1]:a.ends[r]]
}

// carry is the arc's weight times its source.
func (a *arc) carry(values []float64, col, stride int) Wide {
	x := wideAt(values, WideRows*a.source*stride+col, stride)
	x.M, x.Near = x.M*a.m, x.Near+a.near
	return x
}

// Offers yields each source of a row, from the lowest, with its weight times its value.
func (a *Arcs) Offers(row int, values []Wide) iter.Seq2[int, Wide] {
	return func(yield func(int, Wide) bool) {
		for _, arc := range a.row(row) {
			x := values[arc.source]
			if x.M, x.Near = x.M*arc.m, x.Near+arc.near; !yield(arc.source, x) {
				return
			}
		}
	}
}

func (r *Recursion) runWideVector(s *run) {
	rows := WideRows * r.size()
	mixWideVector(r.size(), r.Lanes, s.steps, &r.Arcs.ends[0], &r.Arcs.arcs[0],
		s.prior.base(rows, r.Lanes, s.steps), s.prior.stride, s.prior.step,
		s.latest.base(rows, r.Lanes, s.steps), s.latest.stride, s.latest.step,
		s.tile.base(rows, r.Lanes, s.steps), s.tile.stride, s.tile.step)
}

func (r *Recursion) sumWide(prior []float64, priorStride int, latest []float64, stride int) {
	for row := range r.Arcs.ends {
		arcs := r.Arcs.row(row)
		for c := range r.Lanes {
			sum := arcs[0].carry(latest, c, stride)
			for k := 1; k < len(arcs); k++ {
				sum = sum.Plus(arcs[k].carry(latest, c, stride))
			}
			setWideAt(prior, WideRows*row*priorStride+c, priorStride, sum)
		}
	}
}

// bestWide has no assembly: logs serve Viterbi for all but enormous values.
func (r *Recursion) bestWide(prior []float64, priorStride int, latest []float64, stride int, from []int32) {
	for row := range r.Arcs.ends {
		for c := range r.Lanes {
			best, source := Zero, 0
			for _, arc := range r.Arcs.row(row) {
				if x := arc.carry(latest, c, stride); x.Exceeds(best, r.Tie) {
					best, source = x, arc.source
				}
			}
			setWideAt(prior, WideRows*row*priorStride+c, priorStride, best)
			from[row*r.Lanes+c] = int32(source)
		}
	}
}

// weighWide sets densities, of which only M and Near count, to their normalized products with priors.
func weighWide(density []float64, stride int, prior []float64, priorStride, rows, cols int) {
	if vectorized(cols) {
		weighWideVector(base(density, stride, WideRows*rows, cols), stride, rows, cols, base(prior, priorStride, WideRows*rows, cols), priorStride)
		return
	}
	for row := range rows {
		for c := range cols {
			x, at := wideAt(prior, WideRows*row*priorStride+c, priorStride), WideRows*row*stride+c
			x.M, x.Near = x.M*density[at], x.Near+density[at+stride]
			setWideAt(density, at, stride, x.Normalized())
		}
	}
}
