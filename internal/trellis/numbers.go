package trellis

import (
	"math"

	"github.com/trellis-go/hmm/internal/kernel"
)

var logZero = math.Inf(-1)

// A Sum adds up numbers with an error that does not grow with their count.
type Sum struct {
	Rounded, Lost float64
}

// Add adds x.
func (s *Sum) Add(x float64) {
	sum, lost := kernel.TwoSum(s.Rounded, x)
	s.Rounded, s.Lost = sum, s.Lost+lost
}

// Value returns the sum.
func (s Sum) Value() float64 {
	if math.IsInf(s.Rounded, 0) {
		return s.Rounded
	}
	return s.Rounded + s.Lost
}
