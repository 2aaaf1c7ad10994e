package fit

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/trellis-go/hmm"
)

// A trainer advances runs on a corpus, and reports their progress.
type trainer struct {
	Options
	*Corpus
	labels  labeling     // of the rows that are in memory
	labeled int          // of all rows
	passes  atomic.Int64 // over the data, so far

	mutex sync.Mutex
	share float64 // of the search that is done
}

func newTrainer(o Options, c *Corpus) (*trainer, error) {
	l, err := newLabeling(c.data, o.Labels, o.names)
	t := &trainer{Options: o, Corpus: c, labels: l, labeled: l.known}
	if c.shards != nil {
		t.labeled = c.present[o.Labels]
	}
	return t, err
}

// sampled returns a trainer for the picks. That is t, if it has just those rows.
func (t *trainer) sampled(ctx context.Context, picks []pick) (*trainer, error) {
	if t.shards == nil && rowsIn(picks) == t.rows {
		return t, nil
	}
	sample, err := t.excerpt(ctx, picks, t.Threads)
	if err != nil {
		return nil, err
	}
	return newTrainer(t.Options, sample)
}

// examples returns a trainer whose rows are in memory: t, or one for a sample of the shards.
func (t *trainer) examples(ctx context.Context) (*trainer, error) {
	const values = 1 << 19
	if t.shards == nil {
		return t, nil
	}
	picked, err := t.ask(ctx, t.sampling(max(values/len(t.data.Columns()), sampleRows)), t.Threads)
	if err != nil {
		return nil, err
	}
	return t.sampled(ctx, picked.picks())
}

// examplePaths returns the best paths of the examples, which keep to the labels.
func (t *trainer) examplePaths(ctx context.Context, m *hmm.Model) ([]hmm.Path, error) {
	examples, err := t.examples(ctx)
	if err != nil {
		return nil, err
	}
	paths, err := examples.labels.bestPaths(ctx, m, t.Threads)
	if examples != t {
		err = examples.blame(ctx, err)
	}
	return paths, err
}

// rowsPerThread is about where one more thread starts to speed up a single run.
const rowsPerThread = 100_000

// each calls do with the numbers below n. Small data gives the threads to the calls, and large data
// to the rows.
func (t *trainer) each(n int, do func(k int, expect expectation) error) error {
	within := min(t.rows/rowsPerThread+1, t.Threads)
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
		q := Query{Kind: expecting, Model: m, Labels: t.Labels, Viterbi: t.Method == Viterbi, Unlabeled: t.unlabeledWeight(m)}
		answer, err := t.evaluate(ctx, &q, threads)
		if err != nil {
			return nil, err
		}
		return answer.Statistics, nil
	}
}

// evaluate is ask for a query that keeps to the trainer's labels, which need not be looked up again.
func (t *trainer) evaluate(ctx context.Context, q *Query, threads int) (*Answer, error) {
	if t.shards == nil {
		return q.evaluate(ctx, t.labels, threads)
	}
	return t.ask(ctx, q, threads)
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
