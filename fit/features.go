package fit

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
)

// features are the columns that a model explains, with numbers freed of their unit and offset.
type features []hmm.Column

func newFeatures(m *hmm.Model, d *hmm.Data) (features, error) {
	var all features
	for _, field := range m.Fields() {
		if field.Given {
			continue
		}
		column, err := d.Column(field)
		if err != nil {
			return nil, err
		}
		if !column.Symbolic() {
			column = hmm.Numbers(column.Name(), standardized(column.Numbers())...)
		}
		all = append(all, column)
	}
	for _, emission := range m.Emissions() {
		if family, ok := emission.(regressed); ok {
			all = append(all, hmm.Numbers("", standardized(family.Residuals(d))...))
		}
	}
	return all, nil
}

// centerAndSpread goes by quantiles. The spread is 0 only if the values are all alike, or all missing.
func centerAndSpread(values []float64) (center, spread float64) {
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if slices.Sort(sorted); len(sorted) == 0 {
		return 0, 0
	}
	n := len(sorted) - 1
	return sorted[n/2], cmp.Or(sorted[n-n/6]-sorted[n/6], sorted[n]-sorted[0]) / 2
}

// standardized gives a missing value the median.
func standardized(values []float64) []float64 {
	const farthest = 1e6
	center, spread := centerAndSpread(values)
	z := make([]float64, len(values))
	for row, x := range values {
		if !math.IsNaN(x) {
			z[row] = min(max((x-center)/cmp.Or(spread, 1), -farthest), farthest)
		}
	}
	return z
}

// view returns a random choice of ways to look at some rows, in which states may stand apart: the
// values, how far they stray, their running means, and their neighbours.
func (f features) view(rows []int, groups int, r *rand.Rand) (dimensions [][]float64) {
	const mostColumns = 16
	window, columns := 1, min(len(f), mostColumns)
	if r.IntN(2) == 0 {
		window = int(logUniform(r, 2, float64(len(rows)/(3*groups))))
	}
	if r.IntN(2) == 0 {
		columns = 1 + r.IntN(columns)
	}
	for _, k := range r.Perm(len(f))[:columns] {
		for _, values := range look(f[k], rows, r) {
			dimensions = append(dimensions, runningMeans(values, window))
		}
	}
	if window == 1 && r.IntN(3) == 0 {
		shift := []int{1, len(rows) - 1}[r.IntN(2)]
		for _, values := range dimensions {
			dimensions = append(dimensions, slices.Concat(values[shift:], values[:shift]))
		}
	}
	return dimensions
}

// look turns a column into numbers: a symbol into two that are drawn for it.
func look(c hmm.Column, rows []int, r *rand.Rand) [][]float64 {
	x, y := make([]float64, len(rows)), make([]float64, len(rows))
	if symbols, codes := c.Codes(); c.Symbolic() {
		places := make([][2]float64, len(symbols)+1)
		for k := range symbols {
			places[k+1] = [2]float64{r.NormFloat64(), r.NormFloat64()}
		}
		for k, row := range rows {
			x[k], y[k] = places[codes[row]+1][0], places[codes[row]+1][1]
		}
		return [][]float64{x, y}
	}
	for k, row := range rows {
		x[k] = c.Numbers()[row]
	}
	mean := floats.Sum(x) / float64(len(x))
	for k := range y {
		y[k] = math.Abs(x[k] - mean)
	}
	return [][][]float64{{x}, {x}, {x}, {y}, {x, y}}[r.IntN(5)]
}

func runningMeans(values []float64, window int) []float64 {
	if window == 1 {
		return values
	}
	sums := make([]float64, len(values)+1)
	floats.CumSum(sums[1:], values)
	for k := range values {
		start, end := max(k-window/2, 0), min(k+(window+1)/2, len(values))
		values[k] = (sums[end] - sums[start]) / float64(end-start)
	}
	return values
}
