package kernel

import "math"

// Log sets m to the logs of a, which has no negative value.
func Log(m, a Matrix) {
	if vectorized(m.Cols) {
		logVector(m.base(), m.Stride, m.Rows, m.Cols, base(a.Values, a.Stride, m.Rows, m.Cols), a.Stride)
		return
	}
	apply(m, a, LogOf)
}

// LogOf is math.Log, but right for subnormal numbers too, which math.Log is not on amd64.
func LogOf(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

// LogGamma sets m to log Γ(a + shift), for sums from 1e-300 to 1e30. Its error is that of rounding
// a number of the result's size, or of 30.
func LogGamma(m, a Matrix, shift float64) {
	if vectorized(m.Cols) {
		for r := range m.Rows {
			row, x := first(m.Row(r), m.Cols), a.Values[r*a.Stride:][:m.Cols]
			if small, _ := (Range{Least: 8 - shift, Most: math.Inf(1)}).Outside(x); small == 0 {
				stirlingVector(row, 0, 1, m.Cols, &x[0], 0, shift)
			} else {
				logGammaVector(row, 0, 1, m.Cols, &x[0], 0, shift)
			}
		}
		return
	}
	apply(m, a, func(x float64) float64 {
		log, _ := math.Lgamma(x + shift)
		return log
	})
}

func apply(m, a Matrix, f func(float64) float64) {
	for r := range m.Rows {
		row := m.Row(r)
		for c, x := range a.Values[r*a.Stride:][:len(row)] {
			row[c] = f(x)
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
