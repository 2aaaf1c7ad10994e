package cli

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/table"
)

// trainOnline holds one load of the data at a time.
func (f *fitting) trainOnline(ctx context.Context, paths []string) (l *Learnt, err error) {
	next, stop := iter.Pull2(table.Loads(ctx, f.reading, f.sources(f.app, paths)...))
	if f.latest, err, _ = next(); err != nil {
		stop()
		return nil, err
	}
	first := f.latest.Data.Columns()
	f.More = func(yield func(fit.Load, error) bool) {
		for begun := 0; ; {
			for _, s := range f.latest.Sequences {
				begun = max(begun, s.Index+1)
			}
			t, err := f.await(next)
			if t != nil {
				f.latest, err = t, f.checkNewSymbols(t.Data, first)
			}
			if t == nil || err != nil {
				if err != nil {
					yield(fit.Load{}, err)
				}
				return
			}
			part := fit.Load{Data: t.Data}
			for _, s := range t.Sequences {
				part.Continued = append(part.Continued, s.Index < begun)
			}
			if !yield(part, nil) {
				return
			}
		}
	}
	if l, err = f.trainOn(fit.Whole(f.latest.Data)); err != nil {
		return nil, err
	}
	if l.Sequences = f.latest.Finished; l.Interrupted || !math.IsNaN(l.Results[0].LogLikelihood) || slices.ContainsFunc(paths, f.readOnce) {
		return l, nil
	}
	r := l.Results[0]
	log, err := f.logLikelihood(f.interrupted, r.Model, paths)
	if l.Interrupted = f.interrupted.Err() != nil; l.Interrupted {
		return l, nil
	}
	r.SetLogLikelihood(log, r.Rows)
	return l, err
}

// checkNewSymbols deals with symbols that the first load lacked, and so the model. They have the higher codes.
func (f *fitting) checkNewSymbols(d *hmm.Data, first []hmm.Column) error {
	for k, column := range d.Columns() {
		known, _ := first[k].Codes()
		symbols, codes := column.Codes()
		takesAny := slices.ContainsFunc(f.emissions, func(e emission) bool { return e.is("token") && slices.Contains(e.columns, column.Name()) })
		for row := 0; row < len(codes) && len(symbols) > len(known) && !takesAny; row++ {
			if int(codes[row]) < len(known) {
				continue
			}
			if !f.reading.UnknownMissing {
				cause := fmt.Sprintf("%q is not among the first rows, which set the model's symbols; --unknown missing reads such symbols as missing values", symbols[codes[row]])
				return &hmm.DataError{Column: column.Name(), Row: row, Cause: cause}
			}
			codes[row] = -1
		}
	}
	return nil
}

// await returns the next load, or nil after the last. A signal does not wait for a pipe that is idle.
func (f *fitting) await(next func() (*table.Table, error, bool)) (*table.Table, error) {
	var t *table.Table
	done := make(chan error, 1)
	go func() {
		var err error
		t, err, _ = next()
		done <- err
	}()
	select {
	case err := <-done:
		return t, err
	case <-f.interrupted.Done():
		return nil, f.interrupted.Err()
	}
}

// logLikelihood streams files through a model.
func (f *fitting) logLikelihood(ctx context.Context, m *hmm.Model, paths []string) (log float64, err error) {
	o := f.reading
	o.Fields, o.Warn = m.Fields(), nil
	s := scorer{app: f.app, model: m, take: func(_ string, finished *hmm.Filter) error {
		log += finished.Score().LogLikelihood
		return nil
	}}
	err = s.stream(ctx, o, f.sources(f.app, paths))
	return log, err
}
