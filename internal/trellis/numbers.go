package trellis

import (
	"math"

	"github.com/trellis-go/hmm/internal/kernel"
)

var logZero = math.Inf(-1)

// A Sum adds up numbers with an error that does not grow with their count.
type Sum struct {
	rounded, lost float64
}

// Add adds x.
func (s *Sum) Add(x float64) {
	sum, lost := kernel.TwoSum(s.rounded, x)
	s.rounded, s.lost = sum, s.lost+lost
}

// Value returns the sum.
func (s Sum) Value() float64 {
	if math.IsInf(s.rounded, 0) {
		return s.rounded
	}
	return s.rounded + s.lost
}
