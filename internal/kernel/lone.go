package kernel

import "slices"

// lone is [Weights] for one lane, whose nodes fill the vectors. It has no values if the matrix is so
// sparse and irregular that plain Go is faster.
//
// A dense matrix is stored as its transpose, with one band of all sources: weights and values exchange
// their roles. A sparse one is stored in diagonals. Each band is then [Lanes] rows, and a diagonal
// takes the first row's source and the nodes after it to the band's rows, one to each.
type lone struct {
	bands
	values []float64
	hubs   hubs // only beside diagonals, and not among logs
}

func newLone(w *Weights, entries []Entry, zero float64) lone {
	dense := w.size * Padded(w.size) / Lanes // each cost is in about the time of one source of a band
	if w.size > 2*Lanes && len(entries) < w.size*w.size/4 {
		var apart hubs
		rest := entries
		if zero == 0 {
			apart, rest = withoutHubs(w.size, entries)
		}
		if b := diagonalsOf(w.size, rest); 2*len(b.sources)+(len(apart.rows)+len(apart.sources))*w.size/8 < min(dense, len(w.sources)) {
			l := inDiagonals(b, rest, zero)
			l.hubs = apart
			return l
		}
	}
	if dense > max(len(w.sources), w.size) {
		return lone{}
	}
	stride := Stride(Padded(w.size))
	l := lone{width: 1, ends: []int{w.size}, sources: Multiples(nil, w.size, 1), values: Fill(Aligned(w.size*stride), zero)}
	l.labels = labelsOf(l.sources)
	for _, entry := range entries {
		l.values[entry.Source*stride+entry.Row] = entry.Value
	}
	return l
}

// InDiagonals reports whether one lane takes the matrix by diagonals, which is nearly as fast as all lanes.
func (w *Weights) InDiagonals() bool { return w.lone.width == Lanes }

// diagonal is the source of a band's first row on the entry's diagonal. It may be just outside the matrix.
func (e Entry) diagonal() int { return e.Source - e.Row%Lanes }

func diagonalsOf(size int, entries []Entry) bands {
	byBand := make([][]int, Padded(size)/Lanes)
	for _, entry := range entries {
		byBand[entry.Row/Lanes] = append(byBand[entry.Row/Lanes], entry.diagonal())
	}
	b := bands{width: Lanes}
	for _, diagonals := range byBand {
		if slices.Sort(diagonals); diagonals == nil {
			diagonals = []int{0}
		}
		b.sources = append(b.sources, slices.Compact(diagonals)...)
		b.ends = append(b.ends, len(b.sources))
	}
	return b
}

func inDiagonals(b bands, entries []Entry, zero float64) lone {
	b.labels = labelsOf(b.sources)
	values := Fill(Aligned(Lanes*len(b.sources)), zero)
	for _, entry := range entries {
		start, end := b.span(entry.Row / Lanes)
		k, _ := slices.BinarySearch(b.sources[start:end], entry.diagonal())
		values[Lanes*(start+k)+entry.Row%Lanes] = entry.Value
	}
	return lone{bands: b, values: values}
}

// placesInBand has each row's place in a band of diagonals.
var placesInBand = labelsOf(Multiples(nil, Lanes, 1))
