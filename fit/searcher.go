package fit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/trellis-go/hmm"
)

// A searcher looks for the best model of one number of states.
type searcher struct {
	starter
	one         *hmm.Model // of one state
	sample, all *trainer   // the same, unless the data is large
	budget      budget

	best []*run    // on the sample
	ends []float64 // the objective at which each start ended
}

const finalists = 4

func newSearcher(o Options, d *hmm.Data, one *hmm.Model, states int) (*searcher, error) {
	const sampleRows, rowsPerParameter = 1 << 16, 200
	blank, err := o.blank(one, states, d)
	if err != nil {
		return nil, err
	}
	s := &searcher{one: one, all: newTrainer(o, d)}
	sample := sampleOf(d, max(sampleRows, rowsPerParameter*freeIn(blank)), o.LeftRight, rand.New(rand.NewPCG(o.Seed, math.MaxUint64)))
	if s.sample = s.all; sample != d {
		s.sample = newTrainer(o, sample)
	}
	features, err := newFeatures(blank, sample)
	s.starter, s.budget = starter{blank, sample, features, states, o.LeftRight}, newBudget(blank, sample, o.Restarts)
	return s, err
}

func (s *searcher) search(ctx context.Context, smaller *hmm.Model) (*Result, error) {
	stopped := s.explore(ctx, smaller)
	if len(s.best) == 0 || failed(ctx, stopped) {
		return nil, stopped
	}
	winner, agreed, err := s.finish(ctx)
	if failed(ctx, err) {
		return nil, err
	}
	stopped, ctx = cmp.Or(stopped, err), context.WithoutCancel(ctx)
	merit, err := s.merit(ctx, s.all, winner)
	if err == nil && !s.leftRight {
		err = winner.sortStates()
	}
	if err != nil {
		return nil, err
	}
	result, err := s.all.result(ctx, winner, freeIn(s.blank))
	if err != nil {
		return nil, err
	}
	result.Restarts, result.Agreed, result.inflation = len(s.ends), agreed, winner.objective-merit
	result.Sampled = s.data.Rows() < result.Rows
	if agreed == 1 && len(s.ends) > 1 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("only one of %d starts reached this fit, so there may be a better one; try more restarts", len(s.ends)))
	}
	return result, stopped
}

// explore tries rounds of starts on the sample until the budget is spent.
func (s *searcher) explore(ctx context.Context, smaller *hmm.Model) error {
	for {
		starts := make([]*run, s.budget.round(len(s.ends), s.sample.passes.Load()))
		if len(starts) == 0 {
			return nil
		}
		err := s.sample.each(len(starts), func(k int, _ expectation) error {
			model, err := s.start(ctx, len(s.ends)+k, smaller)
			starts[k] = newRun(model)
			return err
		})
		if err == nil {
			s.best, err = s.sample.contest(ctx, s.best, starts, finalists, sameOptimum/10)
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
	case k%2 == 1 && s.best != nil:
		return s.varied(ctx, s.best[min(r.IntN(len(s.best)), r.IntN(len(s.best)))].model, r)
	case k%2 == 1 && smaller != nil && s.sample == s.all:
		return s.varied(ctx, smaller, r)
	default:
		return s.fresh(ctx, r)
	}
}

// finish trains the best runs to their end, on all rows. It says how many starts had reached the
// winner's optimum. If the context has ended, it still gives a winner beside the error.
func (s *searcher) finish(ctx context.Context) (winner *run, agreed int, stopped error) {
	sure := context.WithoutCancel(ctx)
	final, origins, err := s.finalists()
	if err == nil {
		err = s.all.train(sure, final, 0)
	}
	if err != nil {
		return nil, 0, err
	}
	if s.all.share = s.sample.share; s.all.Method != Online {
		if final, stopped = s.all.contest(ctx, nil, final, 1, math.Inf(-1)); failed(ctx, stopped) {
			return nil, 0, stopped
		}
	}
	if winner, err = s.champion(sure, s.all, final); err != nil {
		return nil, 0, err
	}
	for _, end := range s.ends {
		if math.Abs(end-origins[winner]) <= sameOptimum {
			agreed++
		}
	}
	if s.all.Method == Online && stopped == nil {
		online := newRun(winner.model)
		if stopped = s.all.trainOnline(ctx, online); online.statistics != nil {
			winner = online
		}
	}
	return winner, agreed, stopped
}

// finalists returns the runs to train on all rows, each with the objective that its start ended at.
func (s *searcher) finalists() (final []*run, origins map[*run]float64, err error) {
	origins = map[*run]float64{}
	for _, r := range s.best {
		if s.sample == s.all {
			final, origins[r] = append(final, r), r.objective
		}
		// A probability that EM has driven to about 0 may belong elsewhere by now, or on other rows.
		if s.sample != s.all || len(s.ends) > 1 && s.all.Tolerance > 0 {
			revived, err := s.soften(r.model, 0.001, 1)
			if err != nil {
				return nil, nil, err
			}
			final = append(final, newRun(revived))
			origins[final[len(final)-1]] = r.objective
		}
	}
	return final, origins, nil
}
