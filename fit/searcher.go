package fit

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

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
	finalists = 4
	// A model is softened by this share to bring back what it has ruled out.
	revival = 0.001
)

func search(ctx context.Context, o Options, d *hmm.Data, one *hmm.Model, states int, smaller *hmm.Model) (*Result, error) {
	s := &searcher{states: states, leftRight: o.LeftRight, one: one, all: newTrainer(o, d)}
	var err error
	if o.extends() && !s.all.labels.complete() {
		s.pilot, err = o.pilot(ctx, d, one, states)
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
	if len(s.best) == 0 || failed(ctx, stopped) {
		return nil, stopped
	}
	result, err := s.finish(ctx)
	return result, cmp.Or(err, stopped)
}

// chooseSample takes rows at random, and then those that a quick fit to them explains worst.
func (s *searcher) chooseSample(ctx context.Context) error {
	const fewestRows, rowsPerParameter, scouts = 1 << 16, 200, 8
	o, d, rows := s.all.Options, s.all.data, max(fewestRows, rowsPerParameter*s.blank.free)
	switch {
	case o.Restarts <= 1 && s.all.labels.suffice(s.blank):
		s.sample, s.data, s.labels, s.budget = s.all, d, s.all.labels, newBudget(s.blank, d, 1)
		return nil
	case d.Rows() <= 2*rows:
		return s.begin(d, o.Restarts)
	}
	sampling := newSampling(d, rows, o.LeftRight, rand.New(rand.NewPCG(o.Seed, math.MaxUint64)))
	sampling.takeLabeled(s.all.labels)
	if sample := sampling.sample(); sample != d && s.states > 1 {
		if err := s.begin(sample, min(cmp.Or(o.Restarts, scouts), scouts)); err != nil {
			return err
		}
		if err := s.explore(ctx, nil); err != nil {
			return err
		}
		scout, err := s.soften(s.best[0].model, revival, 1)
		if err == nil {
			err = sampling.takeWorst(ctx, scout, rows/8, o.Threads)
		}
		if err != nil {
			return err
		}
	}
	return s.begin(sampling.sample(), o.Restarts)
}

// begin sets out on a sample, with nothing found yet.
func (s *searcher) begin(sample *hmm.Data, restarts int) (err error) {
	if s.sample = s.all; sample != s.all.data {
		s.sample = newTrainer(s.all.Options, sample)
	}
	s.data, s.labels, s.budget, s.best, s.ends = sample, s.sample.labels, newBudget(s.blank, sample, restarts), nil, nil
	s.features, err = newFeatures(s.blank.Model, sample)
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
