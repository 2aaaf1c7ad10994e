package hmm

import (
	"math"
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
)

// A tiling carries stretches of a source's rows into lanes.
type tiling struct {
	tile     [][]float64 // by field
	lastRows []int       // where the tile has rows that must be in an end state
	places   []int       // where each step starts in a tile
	shifted  []int
}

func (t *tiling) seek(s *source, starts []int, steps int) {
	t.places, t.lastRows = kernel.Multiples(t.places, steps, len(starts)), t.lastRows[:0]
	used := steps * len(starts)
	size := kernel.Padded(used)
	for k, column := range s.columns {
		if cap(t.tile[k]) < size {
			t.tile[k] = kernel.Aligned(size)
		}
		values := t.tile[k][:size]
		t.tile[k] = values
		for pad := used; pad < size; pad++ {
			values[pad] = math.NaN()
		}
		switch lag := s.model.fields[k].Lag; {
		case lag > 0:
			t.seekEarlier(values, column.numbers, starts, lag)
		case column.symbolic:
			kernel.Transpose(values, t.places, column.codes, starts)
			if column.recode.Values != nil {
				kernel.Lookup(kernel.Repeated(values, 1), values, column.recode, math.NaN())
			}
		default:
			kernel.Transpose(values, t.places, column.numbers, starts)
		}
	}
	for lane := 0; lane < len(starts) && (s.model.lags > 0 || s.model.ends != nil); lane++ {
		t.heedSequences(s, lane, starts[lane], steps)
	}
}

// seekEarlier takes the values that are some rows before the tile's, in whichever sequence.
func (t *tiling) seekEarlier(values, column []float64, starts []int, lag int) {
	if slices.Min(starts) >= lag {
		t.shifted = append(t.shifted[:0], starts...)
		for lane := range t.shifted {
			t.shifted[lane] -= lag
		}
		kernel.Transpose(values, t.places, column, t.shifted)
		return
	}
	for step, place := range t.places {
		for lane, start := range starts {
			values[place+lane] = column[max(start+step-lag, 0)]
		}
	}
}

// heedSequences replaces the lags that a lane took from other sequences, and notes their last rows.
func (t *tiling) heedSequences(s *source, lane, start, steps int) {
	for sequence, _ := s.data.Locate(start); sequence < s.data.Len() && s.data.bounds[sequence] < start+steps; sequence++ {
		first, end := s.data.Span(sequence)
		if s.model.ends != nil && s.filters == nil && first < end && end <= start+steps {
			t.lastRows = append(t.lastRows, t.places[end-1-start]+lane)
		}
		for k := 0; k < len(s.model.fields) && first+s.model.lags > start; k++ {
			for row, lag := max(first, start), s.model.fields[k].Lag; row < min(first+lag, end, start+steps); row++ {
				t.tile[k][t.places[row-start]+lane] = s.before(sequence, k, row-first)
			}
		}
	}
}

// before returns the value of a lagged field at one of a sequence's first rows.
func (s *source) before(sequence, field, position int) float64 {
	if s.filters == nil {
		return math.NaN()
	}
	return s.filters[sequence].past[s.model.fields[field].inPast+position]
}
