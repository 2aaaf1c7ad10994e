package main

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// peak prints the share of the core's multiply-add peak that the dense jobs reach. The peak takes turns
// with each job, since a core's speed drifts.
func peak() error {
	loop, perRound := multiplyAddLoop(currentTier())
	if loop == nil {
		fmt.Printf("Not measured: there is no loop for the kernel %s.\n", currentTier())
		return nil
	}
	multiplyAdd := runner{run: func() (float64, error) {
		// The loop runs on one core, and each of the others is taken to do as much.
		return fastestRound(loop) / float64(perRound) / float64(*threads), nil
	}}
	fmt.Print("Our nanoseconds a row, and the share of the peak, in billions of float64 multiply-adds a second, " +
		"that N², 2N² and 3N² a row make.\n\n")
	dense := slices.DeleteFunc(slices.Clone(*jobs), func(j job) bool { return j.products == 0 })
	return jobTable(dense).print(enlarged(recipes(64, 256)), func(c recipe, w *workload, j job) (string, error) {
		times, err := race(ourRunner(w, j), multiplyAdd)
		if err != nil {
			return "", err
		}
		least := float64(j.products*c.states*c.states) * times[1]
		return fmt.Sprintf("%s (%.0f%% of %.1f)", figure(times[0]), 100*least/times[0], 1/times[1]), nil
	})
}

// fastestRound returns the nanoseconds of a round in the best of many bursts, each so short that some
// are not interrupted.
func fastestRound(loop func(rounds int)) float64 {
	const bursts, rounds = 30, 300_000
	best := time.Duration(math.MaxInt64)
	for range bursts {
		start := time.Now()
		loop(rounds)
		best = min(best, time.Since(start))
	}
	return float64(best) / rounds
}
