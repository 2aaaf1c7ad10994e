package main

import (
	"math"
	"testing"
)

func TestCompareAcceptsOnlyRounding(t *testing.T) {
	theirs := []float64{-2e6, 3, 0.25}
	if err := compare([]float64{-2e6 + 1e-5, 3, 0.25 + 1e-12}, theirs); err != nil {
		t.Error(err)
	}
	for _, ours := range [][]float64{
		{-2e6 + 0.01, 3, 0.25},
		{-2e6, 2, 0.25},
		{-2e6, 3, 0.250001},
		{-2e6, 3, math.NaN()},
		{math.Inf(-1), 3, 0.25},
		{-2e6, 3},
	} {
		if compare(ours, theirs) == nil {
			t.Errorf("%v passed for %v", ours, theirs)
		}
	}
}
