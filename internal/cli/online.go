package cli

import (
	"context"
	"iter"
	"math"
	"os"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/table"
)

// trainOnline holds one load of the data at a time.
func (f *fitting) trainOnline(ctx context.Context, paths []string) (results []*fit.Result, err error) {
	next, stop := iter.Pull2(table.Loads(ctx, f.reading, f.sources(paths)...))
	if f.latest, err, _ = next(); err != nil {
		stop()
		return nil, err
	}
	f.More = func(yield func(fit.Part, error) bool) {
		for begun := 0; ; {
			for _, s := range f.latest.Sequences {
				begun = max(begun, s.Index+1)
			}
			t, err := f.await(next)
			if t == nil {
				if err != nil {
					yield(fit.Part{}, err)
				}
				return
			}
			part := fit.Part{Data: t.Data}
			for _, s := range t.Sequences {
				part.Continued = append(part.Continued, s.Index < begun)
			}
			if f.latest = t; !yield(part, nil) {
				return
			}
		}
	}
	if results, err = f.train(); err != nil || !math.IsNaN(results[0].LogLikelihood) || slices.ContainsFunc(paths, readOnce) {
		return results, err
	}
	switch log, err := f.logLikelihood(f.interrupted, results[0].Model, paths); {
	case err == nil:
		results[0].SetLogLikelihood(log, results[0].Rows)
	case f.interrupted.Err() == nil:
		return nil, err
	}
	return results, f.interrupted.Err()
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

func readOnce(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err != nil || !info.Mode().IsRegular()
}

// logLikelihood streams files through a model.
func (f *fitting) logLikelihood(ctx context.Context, m *hmm.Model, paths []string) (log float64, err error) {
	o := f.reading
	o.Fields, o.Warn = m.Fields(), nil
	s := scorer{app: f.app, model: m, take: func(_ string, score hmm.Score) error {
		log += score.LogLikelihood
		return nil
	}}
	err = s.stream(ctx, o, f.sources(paths))
	return log, err
}
