package fit

import (
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm"
)

// A stretch is the rows from start up to end, within one sequence.
type stretch struct{ start, end int }

// subset returns data that has a sequence for each stretch.
func subset(d *hmm.Data, stretches []stretch) *hmm.Data {
	lengths, columns := make([]int, len(stretches)), d.Columns()
	for k, s := range stretches {
		lengths[k] = s.end - s.start
	}
	for k, c := range columns {
		if symbols, codes := c.Codes(); c.Symbolic() {
			columns[k] = hmm.Coded(c.Name(), symbols, gather(codes, stretches))
		} else {
			columns[k] = hmm.Numbers(c.Name(), gather(c.Numbers(), stretches)...)
		}
	}
	return hmm.Sequences(lengths, columns...)
}

func gather[T any](values []T, stretches []stretch) (gathered []T) {
	for _, s := range stretches {
		gathered = append(gathered, values[s.start:s.end]...)
	}
	return gathered
}

// sampleOf returns about so many rows from all over the data, or all of it if it has hardly more.
// Long sequences give stretches, unless they must stay whole.
func sampleOf(d *hmm.Data, rows int, whole bool, r *rand.Rand) *hmm.Data {
	const fewestStretches = 32
	if d.Rows() <= 2*rows {
		return d
	}
	longest := rows / fewestStretches
	if whole {
		longest = d.Rows()
	}
	var all []stretch
	for s := range d.Len() {
		for start, end := d.Span(s); start < end; start += longest {
			all = append(all, stretch{start, min(start+longest, end)})
		}
	}
	r.Shuffle(len(all), func(a, b int) { all[a], all[b] = all[b], all[a] })
	taken := 0
	for ; rows > 0; taken++ {
		rows -= all[taken].end - all[taken].start
	}
	if taken == len(all) {
		return d
	}
	return subset(d, slices.SortedFunc(slices.Values(all[:taken]), func(a, b stretch) int { return a.start - b.start }))
}
