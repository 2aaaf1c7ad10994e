package fit

import (
	"context"
	"slices"

	"github.com/trellis-go/hmm"
)

// A run is EM from one start. It can be paused and taken up again.
type run struct {
	model      *hmm.Model
	statistics *hmm.Statistics // of the data under model
	warnings   []hmm.Warning   // from the update that gave model
	iterations int
	gain       float64 // in the last update
	converged  bool
}

// An expectation gives the statistics of all the data, wherever that is.
type expectation func(context.Context, *hmm.Model) (*hmm.Statistics, error)

// advance is the EM loop. It updates the model until it converges or has had so many updates.
func (r *run) advance(ctx context.Context, expect expectation, iterations int, tolerance float64, updated func(*run)) error {
	var err error
	if r.statistics == nil {
		if r.statistics, err = expect(ctx, r.model); err != nil {
			return err
		}
	}
	for !r.converged && r.iterations < iterations {
		before := r.logLikelihood()
		if r.model, r.warnings, err = r.model.Maximize(r.statistics); err != nil {
			return err
		}
		if r.statistics, err = expect(ctx, r.model); err != nil {
			return err
		}
		gain := r.logLikelihood() - before
		r.converged = tolerance > 0 && settled(r.gain, gain, tolerance)
		r.iterations, r.gain = r.iterations+1, gain
		updated(r)
	}
	return nil
}

// settled reports whether the gains still to come are below the tolerance. Near an optimum they
// shrink by a steady ratio, so this one and all later ones sum to gain/(1-ratio). A small gain alone
// proves little: EM can crawl for hundreds of updates.
func settled(previous, gain, tolerance float64) bool {
	return gain <= 0 || gain < previous && gain/(1-gain/previous) < tolerance
}

func (r *run) logLikelihood() float64 { return r.statistics.LogLikelihood }

func (r *run) collapsed() bool {
	return slices.ContainsFunc(r.warnings, func(w hmm.Warning) bool { return w.Kind == hmm.Collapsed })
}
