package kernel

import (
	"math"
	"slices"
	"unsafe"
)

// square is the side of what the assembly transposes at once.
const square = 8

func paddedToSquares(n int) int { return (n + square - 1) &^ (square - 1) }

// Transpose sets dst[dstAt[c]+r] to src[srcAt[r]+c], for each r and c. It carries rows of data
// into lanes, and results back. No offset may be negative. The int32 -1, a missing code, becomes NaN.
func Transpose[T float64 | int32](dst []float64, dstAt []int, src []T, srcAt []int) {
	rows, cols := len(srcAt)&^(square-1), len(dstAt)&^(square-1)
	if tier == Go || rows == 0 || cols == 0 {
		transpose(dst, dstAt, src, srcAt)
		return
	}
	to := first(dst, slices.Max(dstAt)+rows)
	switch from := any(first(src, slices.Max(srcAt)+cols)).(type) {
	case *float64:
		transposeVector(to, &dstAt[0], &srcAt[0], rows, cols, from)
	case *int32:
		transposeCodesVector(to, &dstAt[0], &srcAt[0], rows, cols, from)
	}
	if rows < len(srcAt) {
		transpose(dst[rows:], dstAt[:cols], src, srcAt[rows:])
	}
	transpose(dst, dstAt[cols:], src[cols:], srcAt)
}

func transpose[T float64 | int32](dst []float64, dstAt []int, src []T, srcAt []int) {
	for c, to := range dstAt {
		out := dst[to:][:len(srcAt)]
		for r, from := range srcAt {
			x := src[from+c]
			if out[r] = float64(x); unsafe.Sizeof(x) == 4 && x == -1 {
				out[r] = math.NaN()
			}
		}
	}
}
