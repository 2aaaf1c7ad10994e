package emit

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm"
)

// A survey is a look at a column of numbers before training. It goes by quantiles, so that neither
// the column's unit nor a few wild values matter.
type survey struct {
	sorted []float64 // a sample of those that are present, with the least and the largest
	// The first so many distinct values. Where one value fills nearly all rows, the sample lacks them.
	distinct map[float64]bool
}

func newSurvey(d *hmm.Data, name string, check func(float64) error) (survey, error) {
	const sampleSize = 4096
	column, err := d.Column(hmm.Field{Column: name})
	if err != nil {
		return survey{}, err
	}
	s := survey{distinct: map[float64]bool{}}
	least, largest, present := math.Inf(1), math.Inf(-1), 0
	random := rand.New(rand.NewPCG(1, 1))
	for row, x := range column.Numbers() {
		if math.IsNaN(x) {
			continue
		}
		if err := check(x); err != nil {
			return s, &hmm.DataError{Column: name, Row: row, Cause: err.Error()}
		}
		least, largest, present = min(least, x), max(largest, x), present+1
		if len(s.distinct) < sampleSize {
			s.distinct[x] = true
		}
		if present <= sampleSize {
			s.sorted = append(s.sorted, x)
		} else if k := random.IntN(present); k < sampleSize {
			s.sorted[k] = x
		}
	}
	if present == 0 {
		return s, noValues(name)
	}
	slices.Sort(s.sorted)
	s.sorted[0], s.sorted[len(s.sorted)-1] = least, largest
	return s, nil
}

func noValues(column string) error {
	return &hmm.DataError{Column: column, Row: -1, Cause: "has no values to learn from"}
}

func quantile(sorted []float64, q float64) float64 { return sorted[int(q*float64(len(sorted)-1))] }

// spread is like a standard deviation. It is 0 only for a constant column.
func (s survey) spread() float64 {
	between := func(q float64) float64 { return quantile(s.sorted, 1-q)/2 - quantile(s.sorted, q)/2 }
	return cmp.Or(between(0.16), between(0.02)/2, min(between(0)/3, 1000*s.resolution()))
}

// resolution is a small gap between neighbouring values, or 0 for a constant column.
func (s survey) resolution() float64 {
	var gaps []float64
	values := slices.AppendSeq(slices.Clone(s.sorted), maps.Keys(s.distinct))
	slices.Sort(values)
	for k, x := range values[1:] {
		if gap := x - values[k]; gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if gaps == nil {
		return 0
	}
	slices.Sort(gaps)
	return quantile(gaps, 0.01)
}
