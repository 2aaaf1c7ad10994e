package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/trellis-go/hmm"
)

// leaders returns the best runs that have found different optima: up to so many that have not
// collapsed, and then the best one that has.
func leaders(runs []*run, most int) []*run {
	const apart = 5 * sameOptimum
	runs = slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return r.statistics == nil })
	slices.SortStableFunc(runs, func(a, b *run) int { return cmp.Compare(b.objective, a.objective) })
	var best []*run
	for _, r := range runs {
		if !r.collapsed() && len(best) < most && (best == nil || best[len(best)-1].objective-r.objective > apart) {
			best = append(best, r)
		}
	}
	if k := slices.IndexFunc(runs, (*run).collapsed); k >= 0 {
		best = append(best, runs[k])
	}
	return best
}

// champion picks between the best sound run and the best collapsed one, which can raise its
// likelihood at will and so must do more than that. The data may truly have a state of one value, such
// as a stuck sensor's or a lone outlier's. That is taken to be so if the sound run is hardly better
// than one state, or if the collapsed one wins clearly even with its narrow states widened.
// It also returns what the champion's objective owes to collapse.
func (s *searcher) champion(ctx context.Context, runs []*run) (_ *run, inflation float64, _ error) {
	best := leaders(runs, 1)
	sound, last := best[0], best[len(best)-1]
	if !sound.collapsed() && sound.objective >= last.objective {
		return sound, 0, nil
	}
	one, expect := newRun(s.blank.Model), s.all.expectation(s.all.Threads)
	if err := one.advance(ctx, course{expect: expect, iterations: 2, updated: func(*run) {}}); err != nil {
		return nil, 0, err
	}
	merit, err := s.merit(ctx, expect, last)
	if sound == last || sound.objective <= one.objective+float64(s.blank.free-freeIn(s.one.Parameters())) || merit > sound.objective {
		return last, last.objective - merit, err
	}
	return sound, 0, err
}

// merit is a collapsed run's objective, without what it owes to collapse. Each collapsed state is made as wide
// as the whole column, and costs as much as BIC asks for two parameters.
func (s *searcher) merit(ctx context.Context, expect expectation, r *run) (float64, error) {
	parameters, blank, penalty := r.model.Parameters(), s.blank.parameters, 0.0
	for k, p := range parameters {
		for i := 0; i < len(p.Values) && (p.Domain == hmm.Positive || p.Domain == hmm.Covariance) && p.Column != hmm.StayColumn; i++ {
			narrow := func(w hmm.Warning) bool {
				return w.Kind == hmm.Collapsed && w.State == i && (w.Column == p.Column || p.Domain == hmm.Covariance)
			}
			if p.Shared || slices.ContainsFunc(r.warnings, narrow) {
				p.Values[i], penalty = blank[k].Values[i], penalty+math.Log(float64(s.all.rows))
			}
		}
	}
	widened, err := r.model.WithParameters(parameters)
	if err != nil {
		return 0, err
	}
	at, err := expect.at(ctx, widened, nil)
	return at.objective - penalty, err
}
