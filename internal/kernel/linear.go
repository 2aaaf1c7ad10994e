package kernel

import "math"

// A Linear is weights by which rows are combined into other rows. It costs by its nonzero weights.
type Linear struct {
	weights *Weights
	sources int
}

// NewLinear takes a row of weights for each row of the result.
func NewLinear(rows [][]float64) Linear {
	entries := make([]Entry, 0, len(rows)*len(rows[0]))
	for r, row := range rows {
		for s, w := range row {
			if w != 0 {
				entries = append(entries, Entry{r, s, w})
			}
		}
	}
	return Linear{inBands(len(rows), len(rows[0]), entries, 0), len(rows[0])}
}

// Apply sets m[r] to Σ weights[r][s]·src[s]. Those must be finite, and not part of m.
func (l Linear) Apply(m, src Matrix) {
	r := Recursion{Weights: l.weights, Lanes: m.Cols}
	if !vectorized(m.Cols) {
		r.combine(m.Values, m.Stride, src.Values, src.Stride)
		return
	}
	one := run{steps: 1, prior: track{values: m.Values, stride: m.Stride}, latest: track{values: src.Values, stride: src.Stride}}
	r.runVector(&one, &l.weights.bands, l.weights.size, l.sources, m.Cols, &one.latest, &track{values: l.weights.flat(), stride: bandHeight})
}

// Standardize sets z to (x - center)·scale, and to 0 where x is NaN.
func Standardize(z, x []float64, center, scale float64) {
	if n := len(z); vectorized(n) {
		standardizeVector(&z[0], first(x, n), n, center, scale)
		return
	}
	for c, x := range x[:len(z)] {
		if z[c] = (x - center) * scale; math.IsNaN(x) {
			z[c] = 0
		}
	}
}

// LessSquares sets logs[c] to peak·m[0][c], less the squares of the other rows in that column.
func LessSquares(logs []float64, m Matrix, peak float64) {
	if vectorized(m.Cols) {
		lessSquaresVector(base(m.Values, m.Stride, m.Rows, m.Cols), m.Stride, m.Rows-1, m.Cols, peak, first(logs, m.Cols))
		return
	}
	for c, x := range m.Row(0) {
		logs[c] = peak * x
	}
	for r := 1; r < m.Rows; r++ {
		for c, z := range m.Row(r) {
			logs[c] -= z * z
		}
	}
}

// AddGram adds Σ weights·v[i]·v[j] to sums[i·v.Rows + j], for j ≤ i. Other sums mean nothing. Spare
// has the shape of v.
func AddGram(sums []float64, v, spare Matrix, weights []float64) {
	Multiply(spare, v, Repeated(weights, v.Rows), math.Inf(-1), 0)
	for i := 0; i < v.Rows; i += 4 {
		rows := min(4, v.Rows-i)
		AddDots(Matrix{sums[i*v.Rows:], rows, i + rows, v.Rows}, spare.Slice(i, rows), v)
	}
}

// SumRows sets sums to those of m's columns.
func SumRows(sums []float64, m Matrix) {
	total := Repeated(sums[:m.Cols], 1)
	copy(sums, m.Row(0))
	if m.Rows > 1 {
		total.Rows = m.Rows - 1
		Add(total, total, m.Slice(1, m.Rows-1))
	}
}

// LogSum splits the log of each column's Σ e^m in two: the largest value, and what the others add.
// It leaves m as [Exp] does.
func LogSum(tops, rests []float64, m Matrix) {
	Exp(m, tops, -700)
	SumRows(rests, m)
	Log(Repeated(rests[:m.Cols], 1), Repeated(rests, 1))
}
