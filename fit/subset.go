package fit

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm"
)

// A stretch is the rows from start up to end, within one sequence.
type stretch struct{ start, end int }

func (s stretch) rows() int { return s.end - s.start }

// stretchesOf cuts each sequence into even stretches of at most so many rows.
func stretchesOf(d *hmm.Data, longest int) (all []stretch) {
	for sequence := range d.Len() {
		start, end := d.Span(sequence)
		for left := (end - start + longest - 1) / longest; left > 0; left-- {
			all = append(all, stretch{start, start + (end-start)/left})
			start += (end - start) / left
		}
	}
	return all
}

// subset returns data that has a sequence for each stretch.
func subset(d *hmm.Data, stretches []stretch) *hmm.Data {
	lengths, columns := make([]int, len(stretches)), d.Columns()
	for k, s := range stretches {
		lengths[k] = s.rows()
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

// A sampling cuts all of the data into stretches, and takes some of them.
type sampling struct {
	data      *hmm.Data
	stretches []stretch
	taken     []bool
}

// newSampling takes about so many rows from all over the data. Long sequences are cut, unless they must stay whole.
func newSampling(d *hmm.Data, rows int, whole bool, r *rand.Rand) sampling {
	const fewestStretches = 32
	longest := rows / fewestStretches
	if whole {
		longest = d.Rows()
	}
	s := sampling{data: d, stretches: stretchesOf(d, longest)}
	s.taken = make([]bool, len(s.stretches))
	s.take(r.Perm(len(s.stretches)), rows)
	return s
}

// take takes stretches in this order, until they have so many rows.
func (s sampling) take(order []int, rows int) {
	for ; rows > 0 && len(order) > 0; order = order[1:] {
		s.taken[order[0]], rows = true, rows-s.stretches[order[0]].rows()
	}
}

// takeLabeled takes some stretches that have each label, without which a state would not know its name.
func (s sampling) takeLabeled(l labeling) {
	const each = 2
	taken := make([]int, l.count)
	for k := 0; k < len(s.stretches) && l.known > 0; k++ {
		for _, state := range slices.Compact(slices.Sorted(slices.Values(l.states[s.stretches[k].start:s.stretches[k].end]))) {
			if state >= 0 && taken[state] < each {
				s.taken[k], taken[state] = true, taken[state]+1
			}
		}
	}
}

// takeWorst takes the stretches that a model explains worst. A rare state is most likely there.
func (s sampling) takeWorst(ctx context.Context, m *hmm.Model, rows, threads int) error {
	lengths, order := make([]int, len(s.stretches)), make([]int, len(s.stretches))
	for k, each := range s.stretches {
		lengths[k], order[k] = each.rows(), k
	}
	scores, err := m.Score(ctx, hmm.Sequences(lengths, s.data.Columns()...), hmm.Threads(threads))
	if err != nil {
		return err
	}
	perRow := func(k int) float64 { return scores[k].LogLikelihood / float64(lengths[k]) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(perRow(a), perRow(b)) })
	s.take(order, rows)
	return nil
}

// sample returns the rows that are taken: the data itself, if that is all of them.
func (s sampling) sample() *hmm.Data {
	var taken []stretch
	for k, each := range s.stretches {
		if s.taken[k] {
			taken = append(taken, each)
		}
	}
	if len(taken) == len(s.stretches) {
		return s.data
	}
	return subset(s.data, taken)
}
