package kernel

import "math"

// A Student has the log-density Peak - Power·log(1 + z²), for z = (x - Mean)·Scale.
type Student struct {
	Normal
	Power float64
}

// StudentLogs is [Gaussian] for these.
func StudentLogs(m Matrix, x []float64, states []Student) {
	if vectorized(m.Cols) {
		studentVector(m.base(), m.Stride, m.Rows, m.Cols, first(x, m.Cols), first(states, m.Rows))
		return
	}
	for r, state := range states {
		row := m.Row(r)
		for c, x := range x[:len(row)] {
			z := (x - state.Mean) * state.Scale
			if row[c] = state.Peak - state.Power*math.Log(1+z*z); math.IsNaN(x) {
				row[c] = 0
			}
		}
	}
}

// StudentSums is how many sums [AddStudentMoments] has for each state.
const StudentSums = 6

// AddStudentMoments adds each state's Σw, Σwu, Σwuz, Σwv, Σwv² and Σw·log(1 + z²), for u = 1/(1 + z²)
// and v = uz².
func AddStudentMoments(sums []float64, weights Matrix, x []float64, states []Student) {
	if m := weights; vectorized(m.Cols) {
		studentMomentsVector(m.base(), m.Stride, m.Rows, m.Cols, first(x, m.Cols), first(states, m.Rows), first(sums, StudentSums*m.Rows))
		return
	}
	for r, state := range states {
		own := sums[StudentSums*r:]
		for c, w := range weights.Row(r) {
			if w > 0 && !math.IsNaN(x[c]) {
				z := (x[c] - state.Mean) * state.Scale
				u := 1 / (1 + z*z)
				for k, term := range [...]float64{1, u, u * z, u * z * z, (u * z * z) * (u * z * z), math.Log(1 + z*z)} {
					own[k] += w * term
				}
			}
		}
	}
}
