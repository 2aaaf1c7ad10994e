package fit

import (
	"context"
	"math"
	"slices"
)

const (
	// Runs this close in log-likelihood have found the same optimum.
	sameOptimum = 0.01
	// Runs are compared after each lap of so many updates.
	lap = 6
	// One that would not catch up in so many laps like its last is given up.
	patience = 12
)

// A record is the best objective of the runs that gain little any more: for those that have not
// collapsed, and for those that have, which must not crowd them out.
type record struct{ sound, collapsed float64 }

func newRecord() *record { return &record{math.Inf(-1), math.Inf(-1)} }

func (r *record) of(p point) *float64 {
	if p.collapsed() {
		return &r.collapsed
	}
	return &r.sound
}

func (r *record) note(p point) { *r.of(p) = max(*r.of(p), p.objective) }

func (t *trainer) ended(r *run) bool { return r.converged || r.iterations >= t.MaxIterations }

// race advances runs until each has ended, gains less than enough in a lap, or has no hope of the
// record. What is given up depends on whole laps alone, and so not on the threads.
func (t *trainer) race(ctx context.Context, runs []*run, best *record, enough float64) error {
	err := t.train(ctx, runs, 0)
	for running, before := slices.Clone(runs), map[*run]float64{}; err == nil && len(running) > 0; {
		for _, r := range running {
			before[r] = r.objective
		}
		err = t.train(ctx, running, lap)
		for _, r := range running {
			if r.converged || r.objective-before[r] < 1 {
				best.note(r.point)
			}
		}
		running = slices.DeleteFunc(running, func(r *run) bool {
			gain := r.objective - before[r]
			return t.ended(r) || gain < enough || r.objective+patience*gain < *best.of(r.point)-sameOptimum
		})
	}
	return err
}

// contest races new runs, and returns the leaders among them and the old ones. It sees the best
// to its end, since a run that seemed to settle may yet collapse or join another.
func (t *trainer) contest(ctx context.Context, old, runs []*run, most int) ([]*run, error) {
	best, all := newRecord(), slices.Concat(old, runs)
	for _, r := range old {
		best.note(r.point)
	}
	err := t.race(ctx, runs, best, sameOptimum/10)
	for {
		leading := leaders(all, 1)
		open := slices.IndexFunc(leading, func(r *run) bool { return !t.ended(r) })
		if open < 0 || err != nil {
			return leaders(all, most), err
		}
		err = t.race(ctx, leading[open:open+1], newRecord(), math.Inf(-1))
	}
}
