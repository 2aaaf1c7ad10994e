package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/table"
)

// Learnt is what training gives.
type Learnt struct {
	Results     []*fit.Result
	Best        int
	Classes     []fit.Class // in place of those, with --by
	Sequences   int
	Interrupted bool // so there may be no result
}

func (f *fitting) learnHere(ctx context.Context, paths []string, save func(*Learnt) error) error {
	train := f.trainOnFiles
	if f.by != "" {
		train = f.trainClasses
	} else if f.Method == fit.Online {
		train = f.trainOnline
	}
	l, err := train(ctx, paths)
	if err != nil {
		return err
	}
	return save(l)
}

func (f *fitting) trainOnFiles(ctx context.Context, paths []string) (*Learnt, error) {
	store, err := table.NewStore(ctx, f.reading, f.sources(f.app, paths)...)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	if f.latest = store.Table(); f.latest != nil {
		return f.trainOn(fit.Whole(f.latest.Data))
	}
	return f.trainOnShards(ctx, store)
}

func (f *fitting) trainOnShards(ctx context.Context, shards fit.Shards) (*Learnt, error) {
	c, err := fit.Survey(ctx, shards, f.threads, f.halfMemory())
	if err != nil {
		return nil, err
	}
	return f.trainOn(c)
}

func (f *fitting) trainOn(c *fit.Corpus) (*Learnt, error) {
	return f.train(c, func(ctx context.Context, families []fit.Family, l *Learnt) (err error) {
		if f.given == nil {
			l.Results, err = fit.Compare(ctx, c, f.states.fewest, f.states.most, families, f.Options)
			l.Best = slices.Index(l.Results, fit.Pick(l.Results))
			return err
		}
		result, err := fit.From(ctx, f.given, c, f.Options)
		if result != nil {
			l.Results = []*fit.Result{result}
		}
		return err
	})
}

// train does what every kind of training needs before and after.
func (f *fitting) train(c *fit.Corpus, train func(context.Context, []fit.Family, *Learnt) error) (*Learnt, error) {
	f.warnOfNewWords(c.Specimen())
	families, err := f.families()
	if err := cmp.Or(err, f.settleLabels(c), f.checkMemory(c), f.checkHeldOut(f.interrupted)); err != nil {
		return nil, err
	}
	show, stop := f.showProgress("fitting")
	defer stop()
	if f.Threads, f.TransitionsOn = f.threads, f.covariates; show != nil {
		f.Progress = func(p fit.Progress) { show(p.Share, fitStatus(p)) }
	}
	ctx, l := f.interruptible(), &Learnt{Sequences: c.Len()}
	switch err = train(ctx, families, l); {
	case errors.Is(err, fit.ErrNoParameter):
		return nil, usageError{err}
	case err != nil && !errors.Is(err, ctx.Err()):
		return nil, f.explain(err)
	}
	l.Interrupted = ctx.Err() != nil
	return l, nil
}

// explain leaves it to shards to point into their own rows.
func (f *fitting) explain(err error) error {
	if f.latest == nil {
		return err
	}
	return f.latest.Explain(err)
}

// warnOfNewWords is for --from, which keeps a model's words. The reader has put a stand-in for each other one.
func (f *fitting) warnOfNewWords(d *hmm.Data) {
	for _, e := range f.given.Emissions() {
		if token, ok := e.(emit.Token); ok {
			column, _ := d.Column(hmm.Field{Column: token.Column, Symbolic: true})
			known := slices.Sorted(slices.Values(token.Words))
			isNew := func(word string) bool { _, found := slices.BinarySearch(known, word); return !found }
			if words, _ := column.Sorted().Codes(); slices.ContainsFunc(words, isNew) {
				f.warn(fmt.Sprintf("%q has words that %s lacks, and --from learns no new ones; to add text, fit to the old and the new together", token.Column, f.from))
			}
		}
	}
}

// settleLabels does what had to wait for the names of the states.
func (f *fitting) settleLabels(c *fit.Corpus) error {
	if f.labels == "" || f.given != nil {
		return nil
	}
	if f.by != "" && f.ends != nil {
		return usagef("--end cannot go with both --labels and --by, since each class has states of its own")
	}
	names, err := fit.Labels(f.interrupted, c, f.labels, f.LeftRight && f.by == "")
	if f.labelled = len(names); err != nil {
		return f.explain(err)
	}
	return f.settleEnds(names)
}
