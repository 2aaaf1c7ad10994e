package main

import (
	"fmt"
	"slices"
)

const fewestAttempts = 3

// An attempter tries once for the best known likelihood.
type attempter func(seed int) (hit bool, seconds float64, err error)

// A tally is the outcome of some attempts.
type tally struct {
	hits    int
	seconds []float64
	spent   float64
}

// until makes attempts, each with a new seed, until there are enough.
func (try attempter) until(enough func(tally) bool) (t tally, err error) {
	for !enough(t) {
		hit, seconds, err := try(len(t.seconds) + 1)
		if err != nil {
			return t, err
		}
		t.seconds, t.spent = append(t.seconds, seconds), t.spent+seconds
		if hit {
			t.hits++
		}
	}
	return t, nil
}

// runner makes a tally at each turn of a race, and keeps the quickest.
func (try attempter) runner(enough func(tally) bool, best *tally) runner {
	return runner{minor: true, run: func() (float64, error) {
		t, err := try.until(enough)
		if best.seconds == nil || t.secondsToHit() < best.secondsToHit() {
			*best = t
		}
		return t.secondsToHit(), err
	}}
}

func everySeed(t tally) bool { return len(t.seconds) >= *seeds }

func enoughHitsOrTime(t tally) bool {
	return t.hits >= *seeds || t.spent >= bound.Seconds() && len(t.seconds) >= fewestAttempts
}

func (t tally) hitRate() string { return fmt.Sprintf("%d/%d", t.hits, len(t.seconds)) }

func (t tally) medianSeconds() float64 {
	sorted := slices.Sorted(slices.Values(t.seconds))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// secondsToHit is an attempt's mean time over the share that hit. With no hit it is a lower bound.
func (t tally) secondsToHit() float64 { return t.spent / float64(max(t.hits, 1)) }

func (t tally) String() string {
	return fmt.Sprintf("%s%s (%s)", boundSign(t.hits == 0, false), figure(1e3*t.secondsToHit()), t.hitRate())
}

func boundSign(lower, upper bool) string {
	switch {
	case lower && upper:
		return "?"
	case lower:
		return ">"
	case upper:
		return "<"
	}
	return ""
}
