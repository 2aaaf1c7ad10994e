package fit

import (
	"context"
	"math"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/simplex"
)

// A point is a model, with what is known of it.
type point struct {
	model      *hmm.Model
	warnings   []hmm.Warning   // from the update that gave it
	statistics *hmm.Statistics // of the data under it
	objective  float64         // what training raises: the log-likelihood with the prior
}

func (p point) collapsed() bool {
	return slices.ContainsFunc(p.warnings, func(w hmm.Warning) bool { return w.Kind == hmm.Collapsed })
}

// An expectation gives the statistics of all the data, wherever that is.
type expectation func(context.Context, *hmm.Model) (*hmm.Statistics, error)

func (expect expectation) at(ctx context.Context, m *hmm.Model, warnings []hmm.Warning) (point, error) {
	statistics, err := expect(ctx, m)
	if err != nil {
		return point{}, err
	}
	return point{m, warnings, statistics, statistics.LogLikelihood + m.LogPrior()}, nil
}

// A run is EM from one start. It can be paused and taken up again.
type run struct {
	point
	leaper
	iterations int
	converged  bool
	online     bool
	mark, gain float64 // the objective when it was last looked at, and by how much it had then risen
}

func newRun(start *hmm.Model) *run { return &run{model: start} }

// A course is how runs are to go.
type course struct {
	expect     expectation
	iterations int
	tolerance  float64
	leaps      bool
	updated    func(*run)
}

// noise is the share of an objective that a gain must pass. It is well above rounding, so that the order in which
// rows are summed does not decide where a run ends.
const noise = 1e-14

// advance is the EM loop. It updates the model until it converges or has had so many updates. After
// an error the run is as the last update left it.
func (r *run) advance(ctx context.Context, c course) error {
	if r.statistics == nil {
		first, err := c.expect.at(ctx, r.model, nil)
		if err != nil {
			return err
		}
		r.point, r.mark = first, first.objective
	}
	for !r.converged && r.iterations < c.iterations {
		model, warnings, err := r.model.Maximize(r.statistics)
		if err != nil {
			return err
		}
		next, leapt := point{}, false
		if c.leaps {
			next, leapt = r.leap(ctx, c.expect, r.point, model)
		}
		if !leapt {
			if next, err = r.step(ctx, c.expect, model, warnings); err != nil {
				return err
			}
		}
		stalled := next.objective <= r.objective+noise*math.Abs(r.objective)
		r.point, r.iterations = next, r.iterations+1
		r.converged = c.tolerance > 0 && (stalled || r.settled(c))
		c.updated(r)
	}
	return nil
}

// step goes to an update. Where that is a step of Newton's method it can overshoot, and is then shortened
// until it is no fall. Only online training may fall, since each of its points has other rows.
func (r *run) step(ctx context.Context, expect expectation, update *hmm.Model, warnings []hmm.Warning) (point, error) {
	const rounding, shortest = 1e-12, 1e-3
	next, err := expect.at(ctx, update, warnings)
	for share := 0.25; err == nil && !r.online && next.objective < r.objective-rounding*math.Abs(r.objective); share /= 4 {
		if share < shortest {
			return point{r.model, warnings, r.statistics, r.objective}, nil
		}
		parameters, goal := r.model.Parameters(), update.Parameters()
		for k := 0; k < len(goal) && simplex.SameShape(parameters[k].Values, goal[k].Values); k++ {
			if !goal[k].Frozen {
				parameters[k].Values = simplex.Blend(parameters[k].Values, goal[k].Values, share)
			}
		}
		var shorter *hmm.Model
		if shorter, err = r.model.WithParameters(parameters); err == nil {
			next, err = expect.at(ctx, shorter, warnings)
		}
	}
	return next, err
}

// settled reports whether the gains still to come are below the tolerance. Near an optimum they
// shrink by a steady ratio, so this one and all later ones sum to gain/(1-ratio). A small gain alone
// proves little: EM can crawl for hundreds of updates. Leaps gain unevenly, and so are judged over two.
func (r *run) settled(c course) bool {
	if c.leaps && r.iterations%4 != 0 {
		return false
	}
	previous := r.gain
	r.mark, r.gain = r.objective, r.objective-r.mark
	return r.gain < previous && r.gain/(1-r.gain/previous) < c.tolerance && (!c.leaps || previous < 100*c.tolerance)
}
