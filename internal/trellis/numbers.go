package trellis

import (
	"math"

	"github.com/trellis-go/hmm/internal/kernel"
)

var logZero = math.Inf(-1)

// Log is math.Log, but right for subnormal numbers too, which math.Log is not on amd64.
func Log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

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
