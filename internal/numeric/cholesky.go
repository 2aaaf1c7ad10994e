package numeric

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm/internal/simplex"
)

// Factor returns the lower triangle L for which L·Lᵀ is a symmetric matrix, of which it reads the lower
// half. L[i][i] is the spread that variable i has beyond what those before it explain. Unlike gonum's
// Cholesky, it raises each of those to a floor, and does not fail.
func Factor(matrix [][]float64, floor func(i int) float64) [][]float64 {
	lower := simplex.Zeros(len(matrix), len(matrix))
	for i, row := range lower {
		for j := range i {
			if lower[j][j] > 0 {
				row[j] = (matrix[i][j] - floats.Dot(row[:j], lower[j][:j])) / lower[j][j]
			}
		}
		row[i] = max(math.Sqrt(max(matrix[i][i]-floats.Dot(row[:i], row[:i]), 0)), floor(i))
	}
	return lower
}

// Dependent returns the first of some columns that a constant and those before it all but determine,
// or -1. It is told where each is and how wide. Rows with a NaN are left out, and no row outweighs the others.
func Dependent(columns [][]float64, scale func(column int) (center, spread float64)) int {
	if len(columns) == 0 {
		return -1
	}
	centers, spreads := make([]float64, len(columns)), make([]float64, len(columns))
	for k := range columns {
		centers[k], spreads[k] = scale(k)
	}
	const mostRows, tolerance = 1 << 16, 1e-6
	n, rows := 1+len(columns), len(columns[0])
	gram, v, complete := simplex.Zeros(n, n), make([]float64, n), 0
	for row := 0; row < rows; row += 1 + rows/mostRows {
		v[0] = 1
		for k, column := range columns {
			v[1+k] = (column[row] - centers[k]) / spreads[k]
		}
		if size := floats.Norm(v, 2); size <= math.MaxFloat64 {
			floats.Scale(1/size, v)
			for i, x := range v {
				floats.AddScaled(gram[i][:i+1], x, v[:i+1])
			}
			complete++
		}
	}
	for i, row := range Factor(gram, func(int) float64 { return 0 }) {
		// A column of one value in these rows may have others elsewhere.
		if i > 0 && complete > n && row[i] <= tolerance*math.Sqrt(gram[i][i]) && (gram[i][i] > 0 || rows <= mostRows) {
			return i - 1
		}
	}
	return -1
}

// InvertLower returns the inverse of a lower triangle.
func InvertLower(lower [][]float64) [][]float64 {
	inverse := simplex.Zeros(len(lower), len(lower))
	for i, row := range inverse {
		row[i] = 1
		for j, x := range lower[i][:i] {
			floats.AddScaled(row[:j+1], -x, inverse[j][:j+1])
		}
		floats.Scale(1/lower[i][i], row[:i+1])
	}
	return inverse
}
