package fit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/trellis-go/hmm"
)

const (
	// Every start gets a short trial, and the best few go on to the end.
	trialIterations = 25
	finalists       = 4
	// Runs this close in log-likelihood have found the same optimum.
	sameOptimum = 0.01
	// Trials run in groups of about so many parameters, which bounds their memory.
	groupParameters, runOverhead = 1 << 20, 1 << 10
)

// Search learns a model of so many states, with an emission from each family. Its states are ordered
// by the first family's mean.
func Search(ctx context.Context, d *hmm.Data, states int, families []Family, o Options) (*Result, error) {
	o, err := o.withDefaults()
	if err != nil {
		return nil, err
	}
	if states < 1 || states > hmm.MaxStates {
		return nil, fmt.Errorf("cannot fit %d states: a model has from 1 to %d", states, hmm.MaxStates)
	}
	starts, err := newStarter(d, states, families, o.Seed)
	if err != nil {
		return nil, err
	}
	if states > d.Rows() {
		return nil, &hmm.DataError{Row: -1, Cause: fmt.Sprintf("%d rows have too few distinct values for %d states", d.Rows(), states)}
	}
	if states == 1 {
		o.Restarts = 1
	}
	t := &trainer{Options: o, data: d, runs: o.Restarts + min(o.Restarts, finalists)}

	// One state has one optimum, which is the yardstick for the others.
	baseline, err := starts.run(1, 0)
	if err != nil {
		return nil, err
	}
	if err := (&trainer{Options: Options{Threads: o.Threads}, data: d}).train(ctx, []*run{baseline}, 2); err != nil {
		return nil, err
	}

	var best []*run
	parameters := 0
	rank := func() { slices.SortStableFunc(best, byMerit(baseline, parameters)) }
	for k := 0; k < o.Restarts; {
		var trials []*run
		for ; k < o.Restarts && len(trials)*(parameters+runOverhead) < groupParameters; k++ {
			trial, err := starts.run(states, k)
			if err != nil {
				return nil, err
			}
			trials, parameters = append(trials, trial), trial.model.Parameters()
		}
		if err := t.train(ctx, trials, min(trialIterations, o.MaxIterations)); err != nil {
			return nil, err
		}
		best = append(best, trials...)
		rank()
		best = best[:min(len(best), finalists)]
	}
	if err := t.train(ctx, best, o.MaxIterations); err != nil {
		return nil, err
	}
	rank()

	winner, agreed := best[0], 0
	for _, r := range best {
		if math.Abs(r.logLikelihood()-winner.logLikelihood()) <= sameOptimum {
			agreed++
		}
	}
	if err := winner.sortStates(); err != nil {
		return nil, err
	}
	result := winner.result(parameters)
	result.Restarts, result.Finalists, result.Agreed = o.Restarts, len(best), agreed
	return result, nil
}

// byMerit puts the best run first. A collapsed state can raise the likelihood at will, so sound runs
// come before all others. But a run is sound only if it also beats one state, by AIC: otherwise the
// data may truly have a state of one value, such as a stuck sensor.
func byMerit(baseline *run, parameters int) func(a, b *run) int {
	bar := baseline.logLikelihood() + float64(parameters-baseline.model.Parameters())
	soundness := func(r *run) int {
		if r.collapsed() || r.logLikelihood() <= bar {
			return 0
		}
		return 1
	}
	return func(a, b *run) int {
		return cmp.Or(soundness(b)-soundness(a), cmp.Compare(b.logLikelihood(), a.logLikelihood()))
	}
}
