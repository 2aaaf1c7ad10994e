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

// QuickLog is math.Log for a normal number, with fewer steps that wait for each other. Its error is that of rounding
// the result, or 1 if that is larger.
func QuickLog(x float64) float64 {
	const rest = mantissaBits - 7
	bits := math.Float64bits(x)
	near := &logTable[bits>>rest%uint64(len(logTable))]
	r := float64(int64(bits%(1<<rest))) * near.inverse
	square := r * r
	series := r + square*((-1./2+r*(1./3))+square*((-1./4+r*(1./5))+square*(-1./6+r*(1./7))))
	return float64(int(bits>>mantissaBits)-exponentBias)*math.Ln2 + near.log + series
}

// logTable has the log of each m = 1 + j/128, and the last bit of a mantissa over m.
var logTable = func() (table [128]struct{ log, inverse float64 }) {
	for j := range table {
		m := 1 + float64(j)/128
		table[j].log, table[j].inverse = math.Log(m), 0x1p-52/m
	}
	return table
}()

// LogGamma sets m[r] to log Γ(x + shifts[r]), for sums from 1e-300 to 1e30. Its error is that of rounding
// a number of the result's size, or of 30.
func LogGamma(m Matrix, x []float64, shifts ...float64) {
	if x = x[:m.Cols]; vectorized(m.Cols) {
		kernel := logGammaVector
		if suitsSeries(x, slices.Min(shifts)) {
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

// suitsSeries reports whether each x + shift is large enough for the asymptotic series as it is.
func suitsSeries(x []float64, shift float64) bool {
	small, _ := Range{Least: 8 - shift, Most: math.Inf(1)}.Outside(x)
	return small == 0
}

// AddDigammas adds Σ weights·ψ(x + shift) and Σ weights·ψ'(x + shift) to two sums, where ψ is the
// slope of log Γ. Each x + shift must be from 1e-100 to 1e30.
func AddDigammas(sums, weights, x []float64, shift float64) {
	if n := len(x); vectorized(n) {
		if suitsSeries(x, shift) {
			largeDigammasVector(first(sums, 2), first(weights, n), &x[0], n, shift)
		} else {
			digammasVector(first(sums, 2), first(weights, n), &x[0], n, shift)
		}
		return
	}
	for c, x := range x {
		// Γ(x + 8) is Γ(x) times q(q+6)(q+10)(q+12), for q = x(x+7). Its series is exact to 1e-14.
		x += shift
		q, rise, r := x*(x+7), 2*x+7, 1/(x+8)
		inverse, v := 1/(q*(720+q*(252+q*(28+q)))), r*r
		share := (720 + q*(504+q*(84+4*q))) * inverse
		first, second := share*rise, (504+q*(168+12*q))*inverse*rise*rise+2*share
		sums[0] += weights[c] * (math.Log(x+8) - first - r/2 - v*(1./12-v*(1./120-v*(1./252-v*(1./240-v*(1./132-v*(691./32760-v/12)))))))
		sums[1] += weights[c] * (first*first - second + r + v/2 + r*v*(1./6-v*(1./30-v*(1./42-v*(1./30-v*(5./66-v*(691./2730-v*7/6)))))))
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
