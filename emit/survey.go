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
	sorted     []float64 // a sample of those that are present, with the least and the largest
	resolution float64   // a small gap between neighbouring values, or 0 for a constant column
}

func newSurvey(d *hmm.Data, name string, check func(float64) error) (survey, error) {
	const sampleSize = 4096
	column, err := d.Column(hmm.Field{Column: name})
	if err != nil {
		return survey{}, err
	}
	var s survey
	unsampled := map[float64]bool{} // where one value fills nearly all rows, the sample may lack the others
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
		if column.Len() > sampleSize && len(unsampled) < sampleSize {
			unsampled[x] = true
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
	s.resolution = smallGap(slices.AppendSeq(slices.Clone(s.sorted), maps.Keys(unsampled)))
	return s, nil
}

func noValues(column string) error {
	return &hmm.DataError{Column: column, Row: -1, Cause: "has no values to learn from"}
}

func quantile(sorted []float64, q float64) float64 { return sorted[int(q*float64(len(sorted)-1))] }

// spread is like a standard deviation. It is 0 only for a constant column.
func (s survey) spread() float64 {
	between := func(q float64) float64 { return quantile(s.sorted, 1-q)/2 - quantile(s.sorted, q)/2 }
	return cmp.Or(between(0.16), between(0.02)/2, min(between(0)/3, 1000*s.resolution))
}

func smallGap(values []float64) float64 {
	var gaps []float64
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
