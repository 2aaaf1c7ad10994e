package kernel

import (
	"slices"
	"unsafe"
)

// An Entry is the weight of a source in a row of [Weights].
type Entry struct {
	Row, Source int
	Value       float64
}

const bandHeight = 4

// Weights is a square matrix that costs by its entries. It is stored in bands of four rows. A band
// lists the sources that any of its rows has, with four weights for each, so that one load of a
// source feeds four sums. For a dense matrix that is the usual blocking of a matrix product.
type Weights struct {
	size int
	bands
	values [][bandHeight]float64 // for each source
	slots  []int                 // where each entry is in the flat values

	lone    lone       // for one lane
	strands []*Weights // the same matrix, where strand k has every so many rows from row k; may be nil
}

type bands struct {
	width   int       // the weights of each source
	ends    []int     // band b has the sources from ends[b-1] up to ends[b]; at least one
	sources []int     // ascending within a band
	labels  []float64 // the sources again, as the assembly writes them out
}

// NewWeights returns a matrix of the given entries.
// Zero is the weight of an absent entry: 0, or -Inf among logs.
func NewWeights(size int, entries []Entry, zero float64) *Weights {
	w := inBands(size, size, entries, zero)
	w.lone = newLone(w, entries, zero)
	return w
}

// inBands takes a matrix of any shape, which is then not for one lane.
func inBands(size, sources int, entries []Entry, zero float64) *Weights {
	w := &Weights{size: size, width: bandHeight, slots: make([]int, len(entries))}
	byBand := make([][]int, (size+bandHeight-1)/bandHeight)
	for b := range byBand {
		byBand[b] = make([]int, 0, bandHeight*(len(entries)/size+1))
	}
	for e, entry := range entries {
		byBand[entry.Row/bandHeight] = append(byBand[entry.Row/bandHeight], e)
	}
	w.sources, w.ends = make([]int, 0, min(len(entries), len(byBand)*sources)), make([]int, 0, len(byBand))
	place := make([]int, sources) // 1 + where a source was last put in w.sources
	for _, band := range byBand {
		start := len(w.sources)
		for _, e := range band {
			if source := entries[e].Source; place[source] <= start {
				w.sources = append(w.sources, source)
				place[source] = len(w.sources)
			}
		}
		if len(band) == 0 {
			w.sources = append(w.sources, 0)
		}
		slices.Sort(w.sources[start:])
		for k := start; k < len(w.sources); k++ {
			place[w.sources[k]] = k + 1
		}
		for _, e := range band {
			w.slots[e] = bandHeight*(place[entries[e].Source]-1) + entries[e].Row%bandHeight
		}
		w.ends = append(w.ends, len(w.sources))
	}
	w.labels = labelsOf(w.sources)
	w.values = make([][bandHeight]float64, len(w.sources))
	flat := Fill(w.flat(), zero)
	for e, entry := range entries {
		flat[w.slots[e]] = entry.Value
	}
	return w
}

func (w *Weights) flat() []float64 { return unsafe.Slice(&w.values[0][0], w.Slots()) }

func labelsOf(sources []int) []float64 {
	labels := make([]float64, len(sources))
	for k, source := range sources {
		labels[k] = float64(source)
	}
	return labels
}

// span returns the range of the kth band's sources.
func (b *bands) span(k int) (start, end int) {
	if k > 0 {
		return b.ends[k-1], b.ends[k]
	}
	return 0, b.ends[0]
}

// band is the span of the band that holds a row.
func (w *Weights) band(row int) (start, end int) { return w.span(row / bandHeight) }

// At returns the weight of a source in a row, or zero if it has none.
func (w *Weights) At(row, source int, zero float64) float64 {
	start, end := w.band(row)
	k, found := source, true
	if end-start < w.size {
		k, found = slices.BinarySearch(w.sources[start:end], source)
	}
	if !found {
		return zero
	}
	return w.values[start+k][row%bandHeight]
}

// Slots returns the length of an array with a place for each entry, as [AddProducts] takes it.
func (w *Weights) Slots() int { return bandHeight * len(w.values) }

// Slot returns the place of the eth entry in such an array.
func (w *Weights) Slot(e int) int { return w.slots[e] }
