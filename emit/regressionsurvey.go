package emit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/numeric"
)

// Bounded is [Gaussian.Bounded], and also sets the Spreads, and the Centers unless there are some.
func (r Regression) Bounded(d *hmm.Data) (hmm.Emission, error) {
	one, err := r.typical(d)
	if r.Floor, r.Spreads = one.Floor, one.Spreads; r.Centers == nil {
		r.Centers = one.Centers
	}
	return r, err
}

// Typical implements fit.Family.
func (r Regression) Typical(d *hmm.Data) (hmm.Emission, error) { return r.typical(d) }

func (r Regression) typical(d *hmm.Data) (Regression, error) {
	if slices.Contains(r.On, r.Column) {
		return r, &hmm.DataError{Column: r.Column, Row: -1, Cause: "cannot be regressed on itself, but it can on its lags"}
	}
	surveys, err := surveyIndependent(d, append(slices.Clone(r.On), r.Column), "gaussian")
	if err != nil {
		return r, err
	}
	own := surveys[len(r.On)]
	r.Centers, r.Spreads = nil, nil
	for _, s := range slices.Concat([]survey{own}, surveys[:len(r.On)]) {
		r.Centers, r.Spreads = append(r.Centers, s.median()), append(r.Spreads, scales.clamp(s.spread()))
	}
	if err := r.checkShape(); err != nil {
		return r, err
	}
	design := r.design(d)
	sample := design.sample()
	if len(sample[0]) <= len(sample) {
		return r, &hmm.DataError{Column: r.Column, Row: -1, Cause: fmt.Sprintf("has too few distinct rows for its regression: %d have the value and all %d regressors", len(sample[0]), len(sample)-1)}
	}
	if k := numeric.Dependent(sample[1:], func(int) (float64, float64) { return 0, 1 }) - r.Lags; k >= 0 {
		return r, &hmm.DataError{Column: r.On[k], Row: -1, Cause: fmt.Sprintf("is collinear with the lags of %q and the regressors before it; leave one out", r.Column)}
	}
	// Rounding to a step leaves residuals of 0.29 steps. Far wider gaps are those of a trend.
	left := slices.Sorted(slices.Values(residuals(sample)))
	own.resolution = min(own.resolution, cmp.Or(4*survey{sorted: left}.spread()*r.Spreads[0], own.resolution))
	g := Gaussian{Floor: r.Floor}.typicalOf(own)
	r.Intercept, r.Slopes, r.SD, r.Floor = g.Mean, [][]float64{make([]float64, r.Lags+len(r.On))}, g.SD, g.Floor
	return r, nil
}

// Residuals returns what one state cannot explain of each row, which a search starts from. They are NaN unless
// [Regression.Typical] or [Regression.Bounded] has given the emission.
func (r Regression) Residuals(d *hmm.Data) []float64 {
	all := slices.Repeat([]float64{math.NaN()}, d.Rows())
	if len(r.Spreads) != 1+len(r.On) {
		return all
	}
	design := r.design(d)
	weights := residualWeights(design.sample())
	design.each(func(row int, values []float64) { all[row] = weights[0] + floats.Dot(weights[1:], values) })
	return all
}

// A design is the data of a regression.
type design struct {
	data    *hmm.Data
	fields  []hmm.Field
	columns [][]float64
	spreads []float64
	lags    int
}

func (r Regression) design(d *hmm.Data) design {
	all := design{data: d, fields: r.fields(), lags: r.Lags}
	for k, field := range all.fields {
		column, _ := d.Column(hmm.Field{Column: field.Column}) // which a survey has found
		all.columns, all.spreads = append(all.columns, column.Numbers()), append(all.spreads, r.Spreads[max(k-r.Lags, 0)])
	}
	return all
}

// each gives the rows that lack nothing: the value and then the regressors, in spreads from their centers.
func (d design) each(f func(row int, values []float64)) {
	const farthest = 1e100
	values := make([]float64, len(d.fields))
	for s := range d.data.Len() {
		start, end := d.data.Span(s)
		for row := start + d.lags; row < end; row++ {
			for k, field := range d.fields {
				values[k] = min(max((d.columns[k][row-field.Lag]-field.Typical)/d.spreads[k], -farthest), farthest)
			}
			if !slices.ContainsFunc(values, math.IsNaN) {
				f(row, values)
			}
		}
	}
}

// sample returns a column for each field, of the first of those rows and of others evenly spaced.
func (d design) sample() [][]float64 {
	const rows = 4096
	columns, seen, gap := make([][]float64, len(d.fields)), 0, 1+d.data.Rows()/rows
	d.each(func(_ int, values []float64) {
		for k := 0; k < len(values) && (seen < rows || seen%gap == 0); k++ {
			columns[k] = append(columns[k], values[k])
		}
		seen++
	})
	return columns
}

// residualWeights returns those of 1 and of each column in what least squares leaves of the first.
func residualWeights(columns [][]float64) []float64 {
	regressors := slices.Concat([][]float64{slices.Repeat([]float64{1}, len(columns[0]))}, columns[1:])
	var bends, pulls []float64
	for _, a := range regressors {
		for _, b := range regressors {
			bends = append(bends, floats.Dot(a, b))
		}
		pulls = append(pulls, -floats.Dot(a, columns[0]))
	}
	return slices.Insert(numeric.Solve(bends, pulls), 1, 1)
}

// residuals lack the intercept.
func residuals(columns [][]float64) []float64 {
	sums := make([]float64, len(columns[0]))
	for k, weight := range residualWeights(columns)[1:] {
		floats.AddScaled(sums, weight, columns[k])
	}
	return sums
}
