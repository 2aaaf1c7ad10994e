// Package fit learns a model from data, by the Baum-Welch form of expectation-maximization (EM).
//
// [From] improves a given model. EM finds only a local optimum, so [Search] tries varied starts.
package fit

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"

	"github.com/trellis-go/hmm"
)

// The defaults of [Options].
const (
	DefaultMaxIterations = 2000
	DefaultTolerance     = 1e-5
	DefaultRestarts      = 20
)

// Options are the settings of a fit. In each, 0 stands for the default.
type Options struct {
	// MaxIterations caps the updates of each run of EM. To reach it is not to converge.
	MaxIterations int
	// Tolerance ends a run once its log-likelihood has less than this still to gain. If it is
	// negative, a run makes exactly MaxIterations updates.
	Tolerance float64
	// Restarts is the number of starts that [Search] tries, and Seed picks them.
	Restarts int
	Seed     uint64
	// Threads limits the goroutines, and changes no bit of the result. The default is GOMAXPROCS.
	Threads int
	// Progress is called after each update, from one goroutine at a time.
	Progress func(Progress)
}

func (o Options) withDefaults() (Options, error) {
	if o.MaxIterations < 0 || o.Restarts < 0 || o.Threads < 0 || math.IsNaN(o.Tolerance) {
		return o, errors.New("the numbers of iterations, restarts and threads cannot be negative, nor the tolerance NaN")
	}
	o.MaxIterations = cmp.Or(o.MaxIterations, DefaultMaxIterations)
	o.Tolerance = cmp.Or(o.Tolerance, DefaultTolerance)
	o.Restarts = cmp.Or(o.Restarts, DefaultRestarts)
	o.Threads = cmp.Or(o.Threads, runtime.GOMAXPROCS(0))
	return o, nil
}

// Progress says how far a fit has come.
type Progress struct {
	Done, Total   int     // runs of EM
	Iteration     int     // of the run that was just updated
	LogLikelihood float64 // the best so far
}

// From trains a model on data, once. The result keeps its structure, names, order and zeros.
func From(ctx context.Context, start *hmm.Model, d *hmm.Data, o Options) (*Result, error) {
	o, err := o.withDefaults()
	if err != nil {
		return nil, err
	}
	if err := checkRows(d); err != nil {
		return nil, err
	}
	if start, err = bounded(start, d); err != nil {
		return nil, err
	}
	r := &run{model: start}
	t := &trainer{Options: o, data: d, runs: 1}
	if err := t.train(ctx, []*run{r}, o.MaxIterations); err != nil {
		return nil, err
	}
	return r.result(start.Parameters()), nil
}

func checkRows(d *hmm.Data) error {
	if err := d.Err(); err != nil {
		return err
	}
	if d.Rows() == 0 {
		return &hmm.DataError{Row: -1, Cause: "the data has no rows to learn from"}
	}
	return nil
}

// A bounder is an emission whose likelihood has no maximum until its parameters are bounded.
type bounder interface {
	Bounded(d *hmm.Data) (hmm.Emission, error)
}

func bounded(m *hmm.Model, d *hmm.Data) (*hmm.Model, error) {
	if m == nil || len(m.States()) == 0 {
		return nil, errors.New("there is no model to start from")
	}
	emissions := m.Emissions()
	for k, emission := range emissions {
		if b, ok := emission.(bounder); ok {
			var err error
			if emissions[k], err = b.Bounded(d); err != nil {
				return nil, err
			}
		}
	}
	safe, err := hmm.New(m.Chain(), emissions...)
	if err != nil {
		return nil, err
	}
	return safe.WithStates(m.States()...)
}
