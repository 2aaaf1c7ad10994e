package kernel

import "unsafe"

// A Matrix is a view of at least one row and one column. Row r starts at Values[r*Stride], so a
// stride of 0 repeats one row.
type Matrix struct {
	Values             []float64
	Rows, Cols, Stride int
}

// Row returns row r.
func (m Matrix) Row(r int) []float64 { return m.Values[r*m.Stride:][:m.Cols] }

// Columns returns a view of n columns, from first on.
func (m Matrix) Columns(first, n int) Matrix { return Matrix{m.Values[first:], m.Rows, n, m.Stride} }

// Slice returns a view of n rows, from first on.
func (m Matrix) Slice(first, n int) Matrix {
	return Matrix{m.Values[first*m.Stride:], n, m.Cols, m.Stride}
}

// Repeated is a matrix whose every row is values.
func Repeated(values []float64, rows int) Matrix { return Matrix{values, rows, len(values), 0} }

// base returns the address of the first value, and panics unless the whole shape is within bounds.
func base(values []float64, stride, rows, cols int) *float64 {
	_ = values[(rows-1)*stride+cols-1]
	return unsafe.SliceData(values)
}

func (m Matrix) base() *float64 { return base(m.Values, m.Stride, m.Rows, m.Cols) }

// first returns the address of values[0], and panics unless there are n values.
func first[T any](values []T, n int) *T {
	_ = values[n-1]
	return unsafe.SliceData(values)
}

const cacheLine = 8 // float64s

// Aligned returns n zeros that start on a cache line: a load that straddles two costs double.
func Aligned(n int) []float64 {
	values := make([]float64, n+cacheLine-1)
	skip := int(-(uintptr(unsafe.Pointer(unsafe.SliceData(values))) / 8) % cacheLine)
	return values[skip : skip+n]
}

// Stride returns a stride for rows of n columns. It is an odd number of cache lines, which spreads
// a column's values over all sets of the cache.
func Stride(n int) int { return ((n+cacheLine-1)/cacheLine | 1) * cacheLine }
