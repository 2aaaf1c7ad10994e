package main

import (
	"math"
	"slices"
	"time"
)

const (
	patience  = time.Second / 2 // a runner that has had this long gets only the turns that it is due
	dueTurns  = 3               // unless it is minor
	farBehind = 2               // a peer that takes this many times as long as another is not run again
)

// A runner does its work once, and returns the nanoseconds that it took for each unit, such as a row.
type runner struct {
	run   func() (float64, error)
	peer  bool
	minor bool // one run will do: it is very slow, or counts only in a mean
}

// race returns each runner's best time. They take turns, so that a busy spell of the machine hits all.
func race(runners ...runner) ([]float64, error) {
	best := slices.Repeat([]float64{math.Inf(1)}, len(runners))
	spent := make([]time.Duration, len(runners))
	bestPeer := math.Inf(1)
	for turn := range *runs {
		for k, r := range runners {
			due := turn < dueTurns && !r.minor
			tired := spent[k] > patience && !due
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

// alone returns a runner's best time as a table's cell.
func (r runner) alone() (string, error) {
	times, err := race(r)
	if err != nil {
		return "", err
	}
	return figure(times[0]), nil
}

// against is alone with the runner's speed against another.
func (r runner) against(other runner) (string, error) {
	times, err := race(r, other)
	if err != nil {
		return "", err
	}
	return withRatio(times[0], times[1]), nil
}

// clock returns the nanoseconds that work takes for each of its units.
func clock(units int, work func() error) (float64, error) {
	start := time.Now()
	err := work()
	return float64(time.Since(start)) / float64(units), err
}
