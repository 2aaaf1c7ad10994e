package kernel

import "math"

// In this file a matrix has a row for each state and a column for each value of x. NaN in x is a
// missing value: its log-density is 0, and it adds to no sum.

// A Normal has the log-density Peak - z², for z = (x - Mean)·Scale. Subtracting first keeps the
// precision of data with a large offset, and scaling before squaring that of tiny data.
type Normal struct {
	Mean, Scale, Peak float64
}

// Gaussian sets m to log-densities.
func Gaussian(m Matrix, x []float64, states []Normal) {
	if vectorized(m.Cols) {
		gaussianVector(m.base(), m.Stride, m.Rows, m.Cols, first(x, m.Cols), first(states, m.Rows))
		return
	}
	for r := range states {
		state, row := &states[r], m.Values[r*m.Stride:][:m.Cols]
		for c, x := range x[:len(row)] {
			z := (x - state.Mean) * state.Scale
			if row[c] = state.Peak - z*z; math.IsNaN(x) {
				row[c] = 0
			}
		}
	}
}

// AddMoments adds Σw, Σwz and Σwz² of each state to its three sums.
func AddMoments(sums []float64, weights Matrix, x []float64, states []Normal) {
	if m := weights; vectorized(m.Cols) {
		momentsVector(m.base(), m.Stride, m.Rows, m.Cols, first(x, m.Cols), first(states, m.Rows), first(sums, 3*m.Rows))
		return
	}
	for r, state := range states {
		var s0, s1, s2 float64
		for c, w := range weights.Row(r) {
			if w > 0 && !math.IsNaN(x[c]) {
				z := (x[c] - state.Mean) * state.Scale
				s0, s1, s2 = s0+w, s1+w*z, s2+w*z*z
			}
		}
		sums[3*r] += s0
		sums[3*r+1] += s1
		sums[3*r+2] += s2
	}
}

// A Rate is a Poisson distribution's mean, and its log.
type Rate struct {
	Value, Log float64
}

// Poisson sets m to peak - D, where peak is the log-probability of x at the rate x, and
// D = x·log(x/λ) - (x - λ). Near λ those terms cancel, and D comes from its series in
// u = (x - λ)/(x + λ).
func Poisson(m Matrix, x, logX, peak []float64, states []Rate) {
	if vectorized(m.Cols) {
		poissonVector(m.base(), m.Stride, m.Rows, m.Cols,
			first(x, m.Cols), first(logX, m.Cols), first(peak, m.Cols), first(states, m.Rows))
		return
	}
	for r, rate := range states {
		row := m.Row(r)
		for c, x := range x[:len(row)] {
			gap := x - rate.Value
			switch u := gap / (x + rate.Value); {
			case math.IsNaN(x):
				row[c] = 0
			case u*u < 0.01:
				v := u * u
				series := 2./3 + v*(2./5+v*(2./7+v*(2./9+v*(2./11+v*(2./13+v*(2./15+v*2./17))))))
				row[c] = peak[c] - u*(gap+x*v*series)
			case x > 0:
				row[c] = peak[c] - (x*(logX[c]-rate.Log) - gap)
			default:
				row[c] = peak[c] + gap
			}
		}
	}
}

// LargeCounts sets what [Poisson] needs of each x from 32 on, where Stirling's series is exact to rounding.
func LargeCounts(logs, peaks, x []float64) {
	if n := len(x); vectorized(n) {
		largeCountsVector(first(logs, n), first(peaks, n), &x[0], n)
		return
	}
	for c, x := range x {
		if x >= 32 {
			log, r := math.Log(x), 1/x
			logs[c], peaks[c] = log, -(log+math.Log(2*math.Pi))/2-r*(1./12-r*r*(1./360-r*r*(1./1260-r*r/1680)))
		}
	}
}

// NewTable returns a matrix of zeros for [Lookup]. Its rows are padded to whole lanes.
func NewTable(rows, cols int) Matrix {
	stride := Padded(max(cols, 1))
	return Matrix{Aligned(rows * stride), rows, cols, stride}
}

// Lookup sets m[r][c] to table[r][codes[c]], or to missing where the table has no such column.
// m may be codes itself.
func Lookup(m Matrix, codes []float64, table Matrix, missing float64) {
	if vectorized(m.Cols) {
		lookupVector(m.base(), m.Stride, m.Rows, m.Cols, first(codes, m.Cols),
			base(table.Values, table.Stride, m.Rows, max(table.Cols, Lanes)), table.Stride, table.Cols, missing)
		return
	}
	size := float64(table.Cols)
	for r := range m.Rows {
		row, values := m.Row(r), table.Row(r)
		for c, code := range codes[:len(row)] {
			if code > -1 && code < size {
				row[c] = values[int(code)]
			} else {
				row[c] = missing
			}
		}
	}
}
