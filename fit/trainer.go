package fit

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/trellis-go/hmm"
)

// A trainer advances runs on data in memory, and reports their progress.
type trainer struct {
	Options
	data   *hmm.Data
	labels labeling
	passes atomic.Int64 // over the data, so far

	mutex sync.Mutex
	share float64 // of the search that is done
}

func newTrainer(o Options, d *hmm.Data) *trainer {
	return &trainer{Options: o, data: d, labels: o.labeling(d)}
}

// rowsPerThread is about where one more thread starts to speed up a single run.
const rowsPerThread = 100_000

// each calls do with the numbers below n. Small data gives the threads to the calls, and large data
// to the rows.
func (t *trainer) each(n int, do func(k int, expect expectation) error) error {
	within := min(t.data.Rows()/rowsPerThread+1, t.Threads)
	together := max(min(t.Threads/within, n), 1)
	expect := t.expectation(t.Threads / together)
	return inParallel(n, together, func(k int) error { return do(k, expect) })
}

// inParallel returns the error of the lowest number, whichever thread meets one first.
func inParallel(n, together int, do func(k int) error) error {
	errs := make([]error, n)
	var next atomic.Int64
	work := func() {
		for k := int(next.Add(1)) - 1; k < n; k = int(next.Add(1)) - 1 {
			errs[k] = do(k)
		}
	}
	var others sync.WaitGroup
	for range together - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return cmp.Or(errs...)
}

func (t *trainer) expectation(threads int) expectation {
	return func(ctx context.Context, m *hmm.Model) (*hmm.Statistics, error) {
		t.passes.Add(1)
		statistics, err := t.expect(ctx, m, threads)
		if err != nil {
			return nil, t.labels.explain(err)
		}
		return statistics, t.labels.favour(ctx, m, statistics, threads)
	}
}

func (t *trainer) expect(ctx context.Context, m *hmm.Model, threads int) (*hmm.Statistics, error) {
	const fewNodes = 16 // for which the recursions, in their vectors, outrun counting
	if t.Method != Viterbi && (!t.labels.complete() || m.Nodes() <= fewNodes) {
		labeled, err := t.labels.on(m)
		if err != nil {
			return nil, err
		}
		return labeled.Expect(ctx, t.data, hmm.Threads(threads))
	}
	paths, err := t.labels.scoredPaths(ctx, m, threads)
	if err != nil {
		return nil, err
	}
	return m.Count(ctx, t.data, paths)
}

// train gives each run up to so many more updates.
func (t *trainer) train(ctx context.Context, runs []*run, updates int) error {
	leaps := (t.Method == Accelerated || t.Method == Online) && t.Tolerance > 0
	return t.each(len(runs), func(k int, expect expectation) error {
		return runs[k].advance(ctx, course{expect, min(runs[k].iterations+updates, t.MaxIterations), t.Tolerance, leaps, t.report})
	})
}

func (t *trainer) report(r *run) { t.tell(Progress{t.share, r.iterations, r.statistics.LogLikelihood}) }

func (t *trainer) tell(p Progress) {
	if t.Progress != nil {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		t.Progress(p)
	}
}
