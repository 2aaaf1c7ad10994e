package kernel

import (
	"math"
	"unsafe"
)

// square is the side of what the assembly transposes at once.
const square = 8

func paddedToSquares(n int) int { return (n + square - 1) &^ (square - 1) }

// Transpose sets dst[dstAt[c]+r] to src[srcAt[r]+c], for each r and c. It carries rows of data
// into lanes, and results back. No offset may be negative. An int32 may become a float64, and -1,
// a missing code, then becomes NaN.
func Transpose[D, S float64 | int32](dst []D, dstAt []int, src []S, srcAt []int) {
	rows, cols := len(srcAt)&^(square-1), len(dstAt)&^(square-1)
	if tier == Go || rows == 0 || cols == 0 {
		transpose(dst, dstAt, src, srcAt)
		return
	}
	to := any(first(dst, highest(dstAt)+rows))
	switch from := any(first(src, highest(srcAt)+cols)).(type) {
	case *float64:
		transposeVector(&dstAt[0], &srcAt[0], rows, cols, to.(*float64), from)
	case *int32:
		if wholes, ok := to.(*int32); ok {
			transposeWholesVector(&dstAt[0], &srcAt[0], rows, cols, wholes, from)
		} else {
			transposeCodesVector(&dstAt[0], &srcAt[0], rows, cols, to.(*float64), from)
		}
	}
	if rows < len(srcAt) {
		transpose(dst[rows:], dstAt[:cols], src, srcAt[rows:])
	}
	if cols < len(dstAt) {
		transpose(dst, dstAt[cols:], src[cols:], srcAt)
	}
}

// highest is slices.Max for at least 8 offsets, in chains that do not wait for each other.
func highest(offsets []int) int {
	a, b, c, d := 0, 0, 0, 0
	for k := 0; k < len(offsets); k += 4 {
		four := offsets[min(k, len(offsets)-4):][:4]
		a, b, c, d = max(a, four[0]), max(b, four[1]), max(c, four[2]), max(d, four[3])
	}
	return max(a, b, c, d)
}

func transpose[D, S float64 | int32](dst []D, dstAt []int, src []S, srcAt []int) {
	for c, to := range dstAt {
		out := dst[to:][:len(srcAt)]
		for r, from := range srcAt {
			x := src[from+c]
			if out[r] = D(x); unsafe.Sizeof(x) < unsafe.Sizeof(out[r]) && x == -1 {
				out[r] = D(math.NaN())
			}
		}
	}
}
