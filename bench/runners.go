package main

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
)

// ourRunner times a job a row, with packing the data and allocating the result.
func ourRunner(w *workload, j job) runner {
	return runner{run: func() (float64, error) {
		model, err := w.model()
		if err != nil {
			return 0, err
		}
		runtime.GC() // a peer too frees its last result off the clock
		return clock(w.rows(), func() error {
			_, err := j.run(model, w)
			return err
		})
	}}
}

// peerRunner times a job a row. First it holds the peer's answer to ours on each tier, and that run is
// also the warm-up, in which JAX compiles.
func peerRunner(p *peer, w *workload, j job, tiers ...kernel.Tier) (runner, error) {
	w = p.share(w, j)
	if err := p.load(w); err != nil {
		return runner{}, err
	}
	theirs, err := p.ask("answer", j.name)
	if err != nil {
		return runner{}, err
	}
	for _, tier := range tiers {
		onTier(tier, func() { err = verify(w, j, theirs) })
		if err != nil {
			return runner{}, fmt.Errorf("%s against %s: %w", tier, p, err)
		}
	}
	return runner{peer: true, run: func() (float64, error) {
		seconds, err := p.ask("time", j.name)
		if err != nil {
			return 0, err
		}
		return seconds[0] * 1e9 / float64(w.rows()), nil
	}}, nil
}

func verify(w *workload, j job, theirs []float64) error {
	model, err := w.model()
	if err != nil {
		return err
	}
	check, err := j.run(model, w)
	if err != nil {
		return err
	}
	return check(theirs)
}

func (r runner) on(tier kernel.Tier) runner {
	return runner{run: func() (took float64, err error) {
		onTier(tier, func() { took, err = r.run() })
		return took, err
	}}
}

func onTier(tier kernel.Tier, f func()) {
	kernel.EachTier(func(t kernel.Tier) {
		if t == tier {
			f()
		}
	})
}

func currentTier() kernel.Tier {
	tier, _ := kernel.Current() // run reports a faulty HMM_KERNEL
	return tier
}

// usableTiers returns the tier in use, and then the slower ones.
func usableTiers() (tiers []kernel.Tier) {
	kernel.EachTier(func(t kernel.Tier) { tiers = append(tiers, t) })
	slices.Reverse(tiers)
	return tiers[slices.Index(tiers, currentTier()):]
}
