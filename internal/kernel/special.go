package kernel

import (
	"math"
	"slices"
)

// Log sets m to the logs of a, which has no negative value.
func Log(m, a Matrix) {
	if vectorized(m.Cols) {
		logVector(m.base(), m.Stride, m.Rows, m.Cols, base(a.Values, a.Stride, m.Rows, m.Cols), a.Stride)
		return
	}
	for r := range m.Rows {
		row := m.Row(r)
		for c, x := range a.Values[r*a.Stride:][:len(row)] {
			row[c] = LogOf(x)
		}
	}
}

// LogOf is math.Log, but right for subnormal numbers too, which math.Log is not on amd64.
func LogOf(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

// LogGamma sets m[r] to log Γ(x + shifts[r]), for sums from 1e-300 to 1e30. Its error is that of rounding
// a number of the result's size, or of 30.
func LogGamma(m Matrix, x []float64, shifts ...float64) {
	if x = x[:m.Cols]; vectorized(m.Cols) {
		kernel := logGammaVector
		if small, _ := (Range{Least: 8 - slices.Min(shifts), Most: math.Inf(1)}).Outside(x); small == 0 {
			kernel = stirlingVector
		}
		for r, shift := range shifts {
			kernel(first(m.Row(r), m.Cols), &x[0], m.Cols, shift)
		}
		return
	}
	for r, shift := range shifts {
		row := m.Row(r)
		for c, x := range x {
			row[c], _ = math.Lgamma(x + shift)
		}
	}
}

// SinCos takes angles of a few turns at most. Its error is about 1e-15, also for a small result.
func SinCos(sines, cosines, angles []float64) {
	if n := len(angles); vectorized(n) {
		sinCosVector(first(sines, n), first(cosines, n), &angles[0], n)
		return
	}
	for c, x := range angles {
		sines[c], cosines[c] = math.Sincos(x)
	}
}
