// Package fit learns a model from data, by the Baum-Welch form of expectation-maximization (EM).
//
// [From] improves a given model. EM finds only a local optimum, so [Search] tries many starts, and
// [Compare] does that for several numbers of states.
//
// If the context ends during training, each returns the best that it has so far beside the error.
package fit

import (
	"cmp"
	"context"
	"errors"

	"github.com/trellis-go/hmm"
)

// From trains a model on data, once. The result keeps its structure, names, order and zeros.
func From(ctx context.Context, start *hmm.Model, d *hmm.Data, o Options) (*Result, error) {
	t, start, err := o.resume(ctx, start, d)
	if err == nil && o.Errors {
		err = checkErrors(start.Parameters())
	}
	if err != nil {
		return nil, err
	}
	r := newRun(start)
	if t.Method == Online {
		err = t.trainOnline(ctx, r, false)
	} else {
		err = t.train(ctx, []*run{r}, t.MaxIterations)
	}
	if r.statistics == nil || failed(ctx, err) {
		return nil, err
	}
	result, failure := t.result(ctx, r, freeIn(start.Parameters()))
	if err = cmp.Or(failure, err); err == nil && o.Errors {
		err = t.addErrors(ctx, result)
	}
	return result, err
}

// resume returns a given model under the rules that it is trained by.
func (o Options) resume(ctx context.Context, m *hmm.Model, d *hmm.Data) (*trainer, *hmm.Model, error) {
	o, err := o.withDefaults()
	if err = cmp.Or(err, checkRows(d)); err != nil {
		return nil, nil, err
	}
	switch {
	case len(m.States()) == 0:
		return nil, nil, errors.New("there is no model to start from")
	case o.LeftRight || o.extends():
		return nil, nil, errors.New("a model that is given keeps its own topology and kind of chain")
	}
	emissions, err := bounded(m, d)
	if o.names = m.States(); err == nil {
		err = o.checkLabels(ctx, m, d)
	}
	if err != nil {
		return nil, nil, err
	}
	t := newTrainer(o, d)
	if m, err = o.prepare(m, m.Chain(), emissions, d); err == nil {
		m, err = t.smoothed(ctx, m, m)
	}
	return t, m, err
}

// failed reports whether there is an error, other than that the context has ended.
func failed(ctx context.Context, err error) bool { return err != nil && !errors.Is(err, ctx.Err()) }

func checkRows(d *hmm.Data) error {
	if err := d.Err(); err != nil {
		return err
	}
	if d.Rows() == 0 {
		return &hmm.DataError{Row: -1, Cause: "the data has no rows to learn from"}
	}
	return nil
}

func freeIn(parameters []hmm.Parameter) (count int) {
	for _, p := range parameters {
		count += p.Free()
	}
	return count
}
