// Package numeric has the steps by which an M step that has no closed form goes uphill.
package numeric

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// A Parabola is a function near a point: its slope there, and how fast that falls.
type Parabola struct{ Slope, Bend float64 }

// Through returns the parabola through three values that are a width apart, at the middle one.
func Through(before, at, after, width float64) Parabola {
	return Parabola{(after - before) / (2 * width), ((at - before) + (at - after)) / (width * width)}
}

// Step returns the way to its top, but no further than the longest.
func (p Parabola) Step(longest float64) float64 {
	if step := p.Slope / max(p.Bend, math.Abs(p.Slope)/longest); !math.IsNaN(step) {
		return step
	}
	return 0
}

// Climb returns where a function of a positive number, with one peak, is highest between two bounds.
// It sets out from x, and never ends lower.
func Climb(f func(float64) float64, x, least, most float64) float64 {
	const width, rounds = 1e-3, 100 // in logs
	height := f(x)
	for range rounds {
		step, from := Through(f(x*math.Exp(-width)), height, f(x*math.Exp(width)), width).Step(2), x
		for ; x == from && math.Abs(step) > 1e-7; step /= 4 {
			next := min(max(x*math.Exp(step), min(least, x)), max(most, x))
			if there := f(next); there > height {
				x, height = next, there
			}
		}
		if math.Abs(x/from-1) < width/10 { // Newton's next step would be about the square of that
			break
		}
	}
	return x
}

// Solve returns the x at which slopes·x - x·bends·x/2 is highest. Bends is symmetric, row by row, and
// only its lower half is read. Where that is flat, x is 0.
func Solve(bends, slopes []float64) []float64 {
	n := len(slopes)
	x, units := make([]float64, n), make([]float64, n)
	if n == 0 {
		return x
	}
	for i := range n {
		if bends[i*n+i] > 0 {
			units[i] = 1 / math.Sqrt(bends[i*n+i])
		}
	}
	system := blas64.Symmetric{N: n, Stride: n, Uplo: blas.Lower, Data: make([]float64, n*n)}
	for ridge := 1e-13; ridge < 1e6; ridge *= 1000 {
		for i := range n {
			for j := range i {
				system.Data[i*n+j] = bends[i*n+j] * units[i] * units[j]
			}
			system.Data[i*n+i], x[i] = 1+ridge, slopes[i]*units[i]
		}
		if factor, ok := lapack64.Potrf(system); ok {
			lapack64.Potrs(factor, blas64.General{Rows: n, Cols: 1, Stride: 1, Data: x})
			floats.Mul(x, units)
			return x
		}
	}
	return make([]float64, n)
}
