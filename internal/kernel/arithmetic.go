package kernel

import (
	"math"
	"slices"
)

// Add sets m to a + b, value by value.
func Add(m, a, b Matrix) {
	if vectorized(m.Cols) {
		addVector(m.base(), m.Stride, m.Rows, m.Cols,
			base(a.Values, a.Stride, m.Rows, m.Cols), a.Stride, base(b.Values, b.Stride, m.Rows, m.Cols), b.Stride)
		return
	}
	for r := range m.Rows {
		row := m.Row(r)
		x, y := a.Values[r*a.Stride:][:len(row)], b.Values[r*b.Stride:][:len(row)]
		for c := range row {
			row[c] = x[c] + y[c]
		}
	}
}

// Normalize divides each column by its sum.
func Normalize(m Matrix) {
	if vectorized(m.Cols) {
		normalizeVector(m.base(), m.Stride, m.Rows, m.Cols)
		return
	}
	for c := range m.Cols {
		sum := 0.0
		for r := range m.Rows {
			sum += m.Values[r*m.Stride+c]
		}
		for r := range m.Rows {
			m.Values[r*m.Stride+c] /= sum
		}
	}
}

// Multiply sets m to a · b, value by value. A product that is below least, but not 0, becomes instead.
func Multiply(m, a, b Matrix, least, instead float64) {
	if vectorized(m.Cols) {
		multiplyVector(m.base(), m.Stride, m.Rows, m.Cols,
			base(a.Values, a.Stride, m.Rows, m.Cols), a.Stride, base(b.Values, b.Stride, m.Rows, m.Cols), b.Stride,
			least, instead)
		return
	}
	for r := range m.Rows {
		row := m.Row(r)
		x, y := a.Values[r*a.Stride:][:len(row)], b.Values[r*b.Stride:][:len(row)]
		for c := range row {
			product := x[c] * y[c]
			if row[c] = product; product < least && product != 0 {
				row[c] = instead
			}
		}
	}
}

// Measures has one value for each column of a matrix.
type Measures struct {
	Sum   [Lanes]float64
	Top   [Lanes]float64 // the largest value
	Least [Lanes]float64 // the smallest value above zero; +Inf if there is none
}

// Measure fills out for a matrix of at most [Lanes] columns. Zero is the value that stands for no
// probability: 0, or -Inf among logs.
func Measure(out *Measures, m Matrix, zero float64) {
	if vectorized(m.Cols) {
		measureVector(m.base(), m.Stride, m.Rows, m.Cols, zero, first(out.Sum[:], m.Cols), &out.Top[0], &out.Least[0])
		return
	}
	for c := range m.Cols {
		sum, top, least := 0.0, zero, math.Inf(1)
		for r := range m.Rows {
			x := m.Values[r*m.Stride+c]
			if sum, top = sum+x, max(top, x); x > zero {
				least = min(least, x)
			}
		}
		out.Sum[c], out.Top[c], out.Least[c] = sum, top, least
	}
}

// SumVisible sums, for each of at most [Lanes] columns, the errors that are above a share of their
// values. No error counts for more than its value.
func SumVisible(sums *[Lanes]float64, values, errors Matrix, share float64) {
	if m := values; vectorized(m.Cols) {
		sumVisibleVector(m.base(), m.Stride, m.Rows, m.Cols, base(errors.Values, errors.Stride, m.Rows, m.Cols), errors.Stride,
			share, first(sums[:], m.Cols))
		return
	}
	for c := range values.Cols {
		sum := 0.0
		for r := range values.Rows {
			if x, e := values.Values[r*values.Stride+c], errors.Values[r*errors.Stride+c]; e > share*x {
				sum += min(e, x)
			}
		}
		sums[c] = sum
	}
}

// Within reports whether all values lie between low and high, both included.
func Within(values []int32, low, high int32) bool {
	if whole := len(values) &^ (Lanes - 1); whole > 2*Lanes && vectorized(whole) {
		var least, most [Lanes]float64
		rangeVector(&values[0], whole, &least[0], &most[0])
		if values = values[whole:]; slices.Min(least[:]) < float64(low) || slices.Max(most[:]) > float64(high) {
			return false
		}
	}
	return !slices.ContainsFunc(values, func(x int32) bool { return x < low || x > high })
}
