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
func (s *searcher) champion(ctx context.Context, t *trainer, runs []*run) (*run, error) {
	best := leaders(runs, 1)
	if len(best) == 1 || best[0].objective >= best[1].objective {
		return best[0], nil
	}
	sound, collapsed := best[0], best[1]
	one, extra := newRun(s.blank), float64(freeIn(s.blank)-freeIn(s.one))
	if err := one.advance(ctx, course{expect: t.expectation(t.Threads), iterations: 2, updated: func(*run) {}}); err != nil {
		return nil, err
	}
	merit, err := s.merit(ctx, t, collapsed)
	if sound.objective <= one.objective+extra || merit > sound.objective {
		return collapsed, err
	}
	return sound, err
}

// merit is a run's objective, without what it owes to collapse. Each collapsed state is made as wide
// as the whole column, and costs as much as BIC asks for two parameters.
func (s *searcher) merit(ctx context.Context, t *trainer, r *run) (float64, error) {
	if !r.collapsed() {
		return r.objective, nil
	}
	parameters, blank, penalty := r.model.Parameters(), s.blank.Parameters(), 0.0
	for k, p := range parameters {
		for i := 0; i < len(p.Values) && p.Domain == hmm.Positive; i++ {
			if p.Shared || slices.Contains(r.warnings, hmm.Warning{Kind: hmm.Collapsed, State: i, Column: p.Column}) {
				p.Values[i], penalty = blank[k].Values[i], penalty+math.Log(float64(t.data.Rows()))
			}
		}
	}
	widened, err := r.model.WithParameters(parameters)
	if err != nil {
		return 0, err
	}
	at, err := t.expectation(t.Threads).at(ctx, widened, nil)
	return at.objective - penalty, err
}
