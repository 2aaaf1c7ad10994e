package kernel

// A Buffer is memory that is kept from one use to the next.
type Buffer []float64

// Take returns n values, which hold whatever was last put there.
func (b *Buffer) Take(n int) []float64 {
	if len(*b) < n {
		*b = Aligned(n)
	}
	return (*b)[:n]
}

// Matrix is Take for a matrix.
func (b *Buffer) Matrix(rows, cols int) Matrix {
	return Matrix{b.Take(rows * Stride(cols)), rows, cols, Stride(cols)}
}

// A Room deals out the rows of a matrix. What is taken from a copy can be taken again from the original.
type Room struct{ rest Matrix }

// NewRoom returns so many rows, in memory that it asks for.
func NewRoom(take func(n int) []float64, rows, cols int) Room {
	return Room{Matrix{take((rows + 1) * Stride(cols)), rows, cols, Stride(cols)}}
}

// Take returns the next so many rows.
func (r *Room) Take(rows int) Matrix {
	taken := r.rest.Slice(0, rows)
	r.rest = r.rest.Slice(rows, r.rest.Rows-rows)
	return taken
}

// Fill sets all values to x, and returns them.
func Fill(values []float64, x float64) []float64 {
	if len(values) > 0 {
		values[0] = x
	}
	for done := 1; done < len(values); done *= 2 {
		copy(values[done:], values[:done])
	}
	return values
}
