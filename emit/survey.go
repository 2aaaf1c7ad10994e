package emit

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/numeric"
)

// A survey is a look at a column of numbers before training. It goes by quantiles, so that neither
// the column's unit nor a few wild values matter.
type survey struct {
	column     string
	sorted     []float64 // a sample of those that are present, with the least and the largest
	resolution float64   // a small gap between neighbouring values, or 0 for a constant column
}

func newSurvey(d *hmm.Data, name string, check func(float64) error) (survey, error) {
	const sampleSize = 4096
	column, err := d.Column(hmm.Field{Column: name})
	if err != nil {
		return survey{}, err
	}
	s := survey{column: name, sorted: make([]float64, 0, min(column.Len(), sampleSize))}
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

// stepOf returns the given step, or for 0 that between a column's values.
func stepOf(d *hmm.Data, name string, given float64) (float64, error) {
	s, err := newSurvey(d, name, func(float64) error { return nil })
	return cmp.Or(given, s.resolution), err
}

// varied takes a survey for a family that has a spread to learn.
func varied(s survey, err error) (survey, error) {
	if err == nil && s.spread() == 0 {
		err = &hmm.DataError{Column: s.column, Row: -1, Cause: "is constant, so there is no spread to learn"}
	}
	return s, err
}

// surveyIndependent refuses columns of which one is constant, or is determined by those before it.
func surveyIndependent(d *hmm.Data, names []string, family string) ([]survey, error) {
	surveys, columns := make([]survey, len(names)), make([][]float64, len(names))
	for k, name := range names {
		s, err := varied(newSurvey(d, name, func(x float64) error { return reals.check(family, x) }))
		if err != nil {
			return nil, err
		}
		column, _ := d.Column(hmm.Field{Column: name}) // which the survey has found
		surveys[k], columns[k] = s, column.Numbers()
	}
	if k := numeric.Dependent(columns, func(k int) (float64, float64) { return surveys[k].median(), surveys[k].spread() }); k >= 0 {
		return nil, &hmm.DataError{Column: names[k], Row: -1, Cause: fmt.Sprintf("is collinear with %q, which determine it; leave one out", names[:k])}
	}
	return surveys, nil
}

func (s survey) median() float64 { return quantile(s.sorted, 0.5) }
func (s survey) mean() float64   { return stat.Mean(s.sorted, nil) }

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
