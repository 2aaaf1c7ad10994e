package fit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// finish trains the best runs to their end, on all rows, and picks one. If the context has ended, it
// still gives a result beside the error.
func (s *searcher) finish(ctx context.Context) (*Result, error) {
	sure := context.WithoutCancel(ctx)
	final, origins, err := s.finalists()
	if err == nil {
		err = s.all.train(sure, final, 0)
	}
	if err != nil {
		return nil, err
	}
	s.all.share = s.sample.share
	final, stopped := s.all.contest(ctx, nil, final, 1)
	if failed(ctx, stopped) {
		return nil, stopped
	}
	winner, inflation, err := s.champion(sure, final)
	if err != nil {
		return nil, err
	}
	agreed, passedOver := s.agreed(origins[winner]), slices.ContainsFunc(final, func(r *run) bool { return r.objective > winner.objective })
	if s.all.More != nil && stopped == nil {
		if winner, stopped = s.goOnline(ctx, winner); failed(ctx, stopped) {
			return nil, stopped
		}
	}
	if !s.leftRight && s.all.Labels == "" {
		err = winner.sortStates()
	}
	result, failure := s.all.result(ctx, winner, s.blank.free)
	if err = cmp.Or(err, failure); err != nil {
		return nil, err
	}
	result.Restarts, result.Agreed, result.Sampled = len(s.ends), agreed, s.data.Rows() < result.Rows
	result.PassedOver, result.inflation = passedOver, inflation
	if agreed == 1 && len(s.ends) > 1 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("only one of %d starts reached this fit, so there may be a better one; try more restarts", len(s.ends)))
	}
	return result, stopped
}

// finalists returns the runs to train on all rows, each with the objective that its start ended at.
func (s *searcher) finalists() (final []*run, origins map[*run]float64, err error) {
	origins = map[*run]float64{}
	for _, r := range s.best {
		sampled := s.sample != s.all
		if !sampled {
			final, origins[r] = append(final, r), r.objective
		}
		// A probability that EM has driven to about 0 may belong elsewhere by now, or on other rows.
		if sampled || len(s.ends) > 1 && r.iterations < s.all.MaxIterations {
			model, err := s.soften(r.model, revival, 1)
			if err != nil {
				return nil, nil, err
			}
			revived := newRun(model)
			if final, origins[revived] = append(final, revived), r.objective; !sampled {
				revived.iterations = r.iterations
			}
		}
	}
	return final, origins, nil
}

// goOnline takes the winner on through the rows that follow the data, if there are any.
func (s *searcher) goOnline(ctx context.Context, winner *run) (*run, error) {
	model, err := s.soften(winner.model, revival, 1)
	if err != nil {
		return nil, err
	}
	online := newRun(model)
	if err = s.all.trainOnline(ctx, online, true); online.statistics == nil || online.statistics.Rows == s.all.rows {
		return winner, err
	}
	return online, err
}
