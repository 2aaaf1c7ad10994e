package fit

import (
	"cmp"
	"context"
	"io"
	"iter"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/simplex"
)

// A stream is the expectation of online EM (Cappé and Moulines 2009). Each call takes the next batch,
// and returns statistics that remember the earlier ones less and less.
type stream struct {
	next    func() (batch, error, bool)
	threads hmm.Option
	rows    int
	recent  *hmm.Statistics
	batches float64

	// The fit at the end comes from all batches, each weighed by how late it came.
	average *hmm.Statistics
	weight  float64
}

// trainOnline leaves the run with statistics, also if the context ends, unless that is before any row.
// A model that is fitted to the trainer's data already takes all of that as its first batch.
func (t *trainer) trainOnline(ctx context.Context, r *run, fitted bool) error {
	const fewestRows = 64
	s := &stream{threads: hmm.Threads(t.Threads)}
	var stop func()
	s.next, stop = iter.Pull2(t.batches(max(fewestRows, 4*freeIn(r.model.Parameters())), fitted))
	defer stop()
	rules := r.model.Parameters()
	model, err := r.model.WithParameters(guarded(r.model.Parameters()))
	if err != nil {
		return err
	}
	r.model, r.online = model, true
	stopped := r.advance(ctx, course{expect: s.expect, iterations: math.MaxInt, updated: t.report})
	if stopped == io.EOF {
		stopped = nil
	}
	if s.average == nil || failed(ctx, stopped) {
		return stopped
	}
	if r.statistics, err = r.model.Adopt(s.average); err == nil {
		r.model, r.warnings, err = r.model.Maximize(r.statistics)
	}
	if err != nil {
		return err
	}
	parameters := r.model.Parameters()
	for k := range parameters {
		parameters[k].Rule = rules[k].Rule
	}
	r.iterations++
	r.model, err = r.model.WithParameters(parameters)
	return cmp.Or(err, stopped)
}

// guarded adds faint priors, or else what the first batches lack would stay impossible for all others.
func guarded(parameters []hmm.Parameter) []hmm.Parameter {
	const faint = 0.01
	for k, p := range parameters {
		if p.Weight > 0 || !p.TakesPrior || p.Domain == hmm.Real {
			continue
		}
		if parameters[k].Weight, parameters[k].Center = faint, positive(p); p.Domain == hmm.Probabilities {
			parameters[k].Center = simplex.Blend(p.Values, ones(p.Values), 1/float64(len(p.Values[0])))
		}
	}
	return parameters
}

func (s *stream) expect(ctx context.Context, m *hmm.Model) (*hmm.Statistics, error) {
	b, err, more := s.next()
	if !more || err != nil {
		return nil, cmp.Or(err, io.EOF)
	}
	latest, err := s.statistics(ctx, m, b)
	if failed(ctx, err) { // the part knows better where the fault is
		_, located := m.Expect(ctx, b.part, s.threads)
		err = cmp.Or(located, err)
	}
	if err != nil {
		return nil, err
	}
	weight := float64(b.rows) * (float64(s.rows) + float64(b.rows)/2)
	if s.rows, s.batches, s.weight = s.rows+b.rows, s.batches+b.worth, s.weight+weight; s.recent == nil {
		s.recent, s.average = latest, latest
		return latest, nil
	}
	if s.recent, err = s.blend(m, s.recent, latest, min(2*math.Pow(s.batches, -0.6), 1)*min(b.worth, 1)); err != nil {
		return nil, err
	}
	if s.average, err = s.blend(m, s.average, latest, weight/s.weight); err != nil {
		return nil, err
	}
	// The average holds a state in its place while recent rows have no use for it.
	return s.blend(m, s.average, s.recent, 0.75)
}

// blend takes old statistics a share of the way to the latest, row for row, and scales them to all rows so far.
func (s *stream) blend(m *hmm.Model, old, latest *hmm.Statistics, share float64) (*hmm.Statistics, error) {
	sum, err := m.Adopt(old)
	if err != nil {
		return nil, err
	}
	kept, added := (1-share)*float64(s.rows)/float64(old.Rows), share*float64(s.rows)/float64(latest.Rows)
	floats.Scale(kept, sum.Sums)
	floats.Scale(kept, sum.Visits)
	floats.AddScaled(sum.Sums, added, latest.Sums)
	floats.AddScaled(sum.Visits, added, latest.Visits)
	sum.Rows, sum.LogLikelihood = s.rows, kept*old.LogLikelihood+added*latest.LogLikelihood
	return sum, nil
}

// statistics takes a stretch from the middle of a sequence to begin in each state by its share of the rows.
func (s *stream) statistics(ctx context.Context, m *hmm.Model, b batch) (*hmm.Statistics, error) {
	sum, err := m.Expect(ctx, subset(b.part, b.opening), s.threads)
	if err != nil || b.goingOn == nil {
		return sum, err
	}
	midway, parameters := m, m.Parameters()
	if start := parameters[0]; isStart(start) {
		visits := make([]float64, len(sum.Visits))
		if s.average != nil {
			visits = s.average.Visits
		}
		start.Values[0], _ = simplex.Estimate(simplex.Map([][]float64{visits}, func(x float64) float64 { return x + 1e-3 })[0], nil)
		if midway, err = m.WithParameters(parameters); err != nil {
			return nil, err
		}
	}
	rest, err := midway.Expect(ctx, subset(b.part, b.goingOn), s.threads)
	if err != nil {
		return nil, err
	}
	clear(rest.Sums[:m.Nodes()]) // the counts of starts
	floats.Add(sum.Sums, rest.Sums)
	floats.Add(sum.Visits, rest.Visits)
	sum.Rows, sum.LogLikelihood = sum.Rows+rest.Rows, sum.LogLikelihood+rest.LogLikelihood
	return sum, nil
}
