package main

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/trellis-go/hmm"
)

// race returns each side's best time for a job, in seconds. The run whose answers are compared is
// also the warm-up. The sides then take turns, so that a busy spell of the machine hits both.
func race(w *workload, j job, p *peer, runs int) (ours, theirs float64, err error) {
	attempt := func() (answer, error) {
		return j.run(context.Background(), w.model, w.data(), hmm.Threads(runtime.GOMAXPROCS(0)))
	}
	got, err := attempt()
	if err != nil {
		return 0, 0, err
	}
	want, err := p.ask("answer", j.name)
	if err != nil {
		return 0, 0, err
	}
	if err := compare(got(), want); err != nil {
		return 0, 0, err
	}

	ours, theirs = math.Inf(1), math.Inf(1)
	for range runs {
		runtime.GC() // the peer too frees its last result off the clock
		start := time.Now()
		if _, err := attempt(); err != nil {
			return 0, 0, err
		}
		ours = min(ours, time.Since(start).Seconds())

		seconds, err := p.ask("time", j.name)
		if err != nil {
			return 0, 0, err
		}
		theirs = min(theirs, seconds[0])
	}
	return ours, theirs, nil
}

// compare allows for the peer's rounding: it adds up a million logs with no compensation.
func compare(ours, theirs []float64) error {
	if len(ours) != len(theirs) {
		return fmt.Errorf("the answers differ: hmm gives %d numbers and hmmlearn %d", len(ours), len(theirs))
	}
	for k := range ours {
		if gap := math.Abs(ours[k] - theirs[k]); !(gap < 1e-8+1e-10*math.Abs(ours[k])) { // NaN fails too
			return fmt.Errorf("the answers differ at number %d: hmm gives %v and hmmlearn %v", k, ours[k], theirs[k])
		}
	}
	return nil
}
