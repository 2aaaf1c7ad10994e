package fit

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm"
)

// A searcher looks for the best model of one number of states.
type searcher struct {
	starter
	one         *hmm.Model // of one state
	pilot       *hmm.Model // with a plain matrix, if the chain is to be richer
	sample, all *trainer   // the same, unless the data is large
	budget      budget

	best []*run    // on the sample
	ends []float64 // the objective at which each start ended
}

const (
	finalists  = 4
	sampleRows = 1 << 16 // at least
	// A model is softened by this share to bring back what it has ruled out.
	revival = 0.001
)

func search(ctx context.Context, o Options, c *Corpus, one *hmm.Model, states int, smaller *hmm.Model) (*Result, error) {
	all, err := newTrainer(o, c)
	s := &searcher{states: states, leftRight: o.LeftRight, one: one, all: all}
	if err == nil && o.extends() && all.labeled < all.rows {
		s.pilot, err = o.pilot(ctx, c, one, states)
	}
	if err == nil {
		s.blank, err = s.all.blank(ctx, one, s.pilot, states)
	}
	if err == nil && o.Errors {
		err = checkErrors(s.blank.parameters)
	}
	if err != nil {
		return nil, err
	}
	s.settles = s.pilot != nil || components(s.blank.parameters) > 1
	stopped := s.chooseSample(ctx)
	if stopped == nil {
		stopped = s.explore(ctx, smaller)
	}
	if s.sample != nil && s.sample != s.all {
		stopped = s.sample.blame(ctx, stopped)
	}
	if len(s.best) == 0 || failed(ctx, stopped) {
		return nil, stopped
	}
	result, err := s.finish(ctx)
	return result, cmp.Or(err, stopped)
}

// chooseSample takes rows at random, and then those that a quick fit to them explains worst.
func (s *searcher) chooseSample(ctx context.Context) error {
	const rowsPerParameter, scouts = 200, 8
	all, restarts, rows := s.all, s.all.Restarts, max(sampleRows, rowsPerParameter*s.blank.free)
	if restarts <= 1 && all.labelsSuffice(s.blank) {
		examples, err := all.examples(ctx)
		if err == nil {
			s.sample, s.data, s.labels, s.budget = examples, examples.labels.data, examples.labels, newBudget(s.blank, examples.data, 1)
		}
		return err
	}
	if all.shards == nil && all.rows <= 2*rows {
		return s.begin(all, restarts)
	}
	query := all.sampling(rows)
	picks, err := s.beginOn(ctx, nil, query, min(cmp.Or(restarts, scouts), scouts))
	if err != nil {
		return err
	} else if s.sample.rows == all.rows || s.states == 1 {
		return s.begin(s.sample, restarts)
	}
	if err := s.explore(ctx, nil); err != nil {
		return err
	}
	worst := Query{Kind: picking, Longest: query.Longest, Budget: rows / 8}
	if worst.Model, err = s.soften(s.best[0].model, revival, 1); err == nil {
		_, err = s.beginOn(ctx, picks, &worst, restarts)
	}
	return err
}

// beginOn begins on some picks together with those that a query finds, and returns all of them.
func (s *searcher) beginOn(ctx context.Context, picks []pick, q *Query, restarts int) ([]pick, error) {
	found, err := s.all.ask(ctx, q, s.all.Threads)
	if err != nil {
		return nil, err
	}
	picks = inOrder(slices.Concat(picks, found.picks()))
	sample, err := s.all.sampled(ctx, picks)
	if err != nil {
		return nil, err
	}
	return picks, s.begin(sample, restarts)
}

// begin sets out on a sample, with nothing found yet.
func (s *searcher) begin(sample *trainer, restarts int) (err error) {
	s.sample, s.data, s.labels = sample, sample.labels.data, sample.labels
	s.budget, s.best, s.ends = newBudget(s.blank, s.data, restarts), nil, nil
	s.features, err = newFeatures(s.blank.Model, s.data)
	return err
}

// agreed returns how many starts ended at an objective.
func (s *searcher) agreed(objective float64) (count int) {
	for _, end := range s.ends {
		if math.Abs(end-objective) <= sameOptimum {
			count++
		}
	}
	return count
}

// explore tries rounds of starts on the sample until the budget is spent.
func (s *searcher) explore(ctx context.Context, smaller *hmm.Model) error {
	for {
		starts := make([]*run, s.budget.round(len(s.ends), s.sample.passes.Load()))
		if len(starts) == 0 || s.best != nil && s.budget.convinced(len(s.ends), s.agreed(s.best[0].objective)) {
			return nil
		}
		err := s.sample.each(len(starts), func(k int, _ expectation) error {
			model, err := s.start(ctx, len(s.ends)+k, smaller)
			starts[k] = newRun(model)
			return err
		})
		if err == nil {
			s.best, err = s.sample.contest(ctx, s.best, starts, finalists)
		}
		for _, r := range starts {
			if r.statistics != nil {
				s.ends = append(s.ends, r.objective)
			}
		}
		if err != nil {
			return err
		}
		s.sample.share = s.budget.spent(len(s.ends), s.sample.passes.Load())
	}
}

// start returns the kth start.
func (s *searcher) start(ctx context.Context, k int, smaller *hmm.Model) (*hmm.Model, error) {
	switch r := rand.New(rand.NewPCG(s.all.Seed, uint64(k))); {
	case k == 0 && s.pilot != nil:
		return s.following(ctx, s.pilot, r)
	case k == 0 && s.labels.known > 0:
		return s.taught(ctx, r)
	case k == 0:
		return s.plain(ctx, r)
	case s.states == 1:
		return s.fresh(ctx, r)
	case k%2 == 1 && k >= s.budget.together:
		return s.varied(ctx, s.best[min(r.IntN(len(s.best)), r.IntN(len(s.best)))].model, r)
	case k%2 == 1 && smaller != nil && s.sample == s.all:
		return s.varied(ctx, smaller, r)
	default:
		return s.fresh(ctx, r)
	}
}
