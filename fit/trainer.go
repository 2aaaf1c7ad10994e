package fit

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/trellis-go/hmm"
)

// A trainer advances runs on data in memory, and reports their progress.
type trainer struct {
	Options
	data *hmm.Data
	runs int // in the whole fit

	mutex    sync.Mutex
	progress Progress
}

// rowsPerThread is about where one more thread starts to speed up a single run.
const rowsPerThread = 100_000

// train advances each run to so many updates. Small data gives the threads to the runs, and large
// data to the rows.
func (t *trainer) train(ctx context.Context, runs []*run, iterations int) error {
	within := min(t.data.Rows()/rowsPerThread+1, t.Threads)
	together := min(t.Threads/within, len(runs))
	expect := func(ctx context.Context, m *hmm.Model) (*hmm.Statistics, error) {
		return m.Expect(ctx, t.data, hmm.Threads(t.Threads/together))
	}
	var group errgroup.Group
	group.SetLimit(together)
	errs := make([]error, len(runs)) // in a fixed order, whichever thread meets one first
	for k, r := range runs {
		group.Go(func() error {
			errs[k] = r.advance(ctx, expect, iterations, t.Tolerance, func(r *run) { t.report(r, 0) })
			if errs[k] == nil {
				t.report(r, 1)
			}
			return errs[k]
		})
	}
	if group.Wait() != nil {
		return cmp.Or(errs...)
	}
	return nil
}

func (t *trainer) report(r *run, finished int) {
	if t.Progress == nil {
		return
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	p := &t.progress
	if p.Total == 0 || r.logLikelihood() > p.LogLikelihood {
		p.LogLikelihood = r.logLikelihood()
	}
	p.Done, p.Total, p.Iteration = p.Done+finished, t.runs, r.iterations
	t.Progress(*p)
}
