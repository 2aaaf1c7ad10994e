// Package fit learns a model from data, by the Baum-Welch form of expectation-maximization (EM).
//
// [From] improves a given model. EM finds only a local optimum, so [Search] tries many starts, and
// [Compare] does that for several numbers of states.
//
// Data that one memory cannot hold may come as a [Corpus] of [Shards].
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
func From[D Input](ctx context.Context, start *hmm.Model, d D, o Options) (*Result, error) {
	t, start, err := o.resume(ctx, start, corpusOf(d))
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
func (o Options) resume(ctx context.Context, m *hmm.Model, c *Corpus) (*trainer, *hmm.Model, error) {
	o, err := o.settled(c)
	switch {
	case err != nil:
		return nil, nil, err
	case len(m.States()) == 0:
		return nil, nil, errors.New("there is no model to start from")
	case o.LeftRight || o.extends():
		return nil, nil, errors.New("a model that is given keeps its own topology and kind of chain")
	}
	o.names = m.States()
	emissions, unsuited := bounded(m, c.data)
	t, err := newTrainer(o, c)
	if err = cmp.Or(unsuited, err); err == nil {
		m, err = o.prepare(m, m.Chain(), emissions, c.data)
	}
	if err == nil {
		m, err = t.smoothed(ctx, m, m)
	}
	return t, m, c.blame(ctx, err)
}

// failed reports whether there is an error, other than that the context has ended.
func failed(ctx context.Context, err error) bool { return err != nil && !errors.Is(err, ctx.Err()) }

func freeIn(parameters []hmm.Parameter) (count int) {
	for _, p := range parameters {
		count += p.Free()
	}
	return count
}
