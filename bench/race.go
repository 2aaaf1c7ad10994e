package main

import (
	"math"
	"slices"
	"time"
)

const (
	patience  = time.Second // a runner that has had this long gets no more turns than it is due
	dueTurns  = 3           // for the first runner
	farBehind = 2           // times the fastest peer's time
)

// A runner does its work once, and returns the nanoseconds that it took for each unit, such as a row.
type runner struct {
	run  func() (float64, error)
	peer bool
}

// race returns each runner's best time. They take turns, so that a busy spell of the machine hits all.
func race(runners ...runner) ([]float64, error) {
	best := slices.Repeat([]float64{math.Inf(1)}, len(runners))
	spent := make([]time.Duration, len(runners))
	bestPeer := math.Inf(1)
	for turn := range *runs {
		for k, r := range runners {
			tired := spent[k] > patience && (k > 0 || turn >= dueTurns)
			beaten := r.peer && turn > 0 && best[k] > farBehind*bestPeer
			if tired || beaten {
				continue
			}
			start := time.Now()
			took, err := r.run()
			if err != nil {
				return nil, err
			}
			spent[k] += time.Since(start)
			best[k] = min(best[k], took)
			if r.peer {
				bestPeer = min(bestPeer, took)
			}
		}
	}
	return best, nil
}

// clock returns the nanoseconds that work takes for each of its units.
func clock(units int, work func() error) (float64, error) {
	start := time.Now()
	err := work()
	return float64(time.Since(start)) / float64(units), err
}
