package kernel

import "math"

// A Range is the numbers from Least to Most, or only the whole ones. From 2^51 on, vectors may take a whole number for a fraction.
type Range struct {
	Least, Most float64
	Whole       bool
}

// Has reports whether x is one of them.
func (r Range) Has(x float64) bool {
	return x >= r.Least && x <= r.Most && (!r.Whole || x == math.Trunc(x))
}

// rounder is a number whose addition drops what must be dropped.
func (r Range) rounder() float64 {
	if r.Whole {
		return 3 << 51
	}
	return 0
}

// Outside counts the values that are not in the range: all, and those that are not NaN.
func (r Range) Outside(values []float64) (all, known float64) {
	if n := len(values); n > 0 && vectorized(n) {
		outsideVector(&values[0], n, r.Least, r.Most, r.rounder(), &all, &known)
		return all, known
	}
	for _, x := range values {
		if !r.Has(x) {
			if all++; !math.IsNaN(x) {
				known++
			}
		}
	}
	return all, known
}

// Sift marks the values of x that are in the range with 1, and keeps them. Others get 0, and Most, and are counted.
func (r Range) Sift(marks, kept, x []float64) (others float64) {
	if n := len(x); vectorized(n) {
		siftVector(first(marks, n), first(kept, n), &x[0], n, r.Least, r.Most, r.rounder(), &others)
		return others
	}
	for c, x := range x {
		if marks[c], kept[c] = 1, x; !r.Has(x) {
			marks[c], kept[c], others = 0, r.Most, others+1
		}
	}
	return others
}

// SplitZeros sets others to x with NaN for each 0, and zeros to 1 where x is 0 and else to 0·x.
func SplitZeros(others, zeros, x []float64) {
	if n := len(x); vectorized(n) {
		splitZerosVector(first(others, n), first(zeros, n), &x[0], n)
		return
	}
	for c, x := range x {
		if others[c], zeros[c] = x, 0*x; x == 0 {
			others[c], zeros[c] = math.NaN(), 1
		}
	}
}
