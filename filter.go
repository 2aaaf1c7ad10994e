package hmm

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/trellis-go/hmm/internal/trellis"
)

// A Filter follows one sequence as its rows arrive, in memory that does not grow. Any number of filters
// may share a model, but each is for one goroutine at a time.
type Filter struct {
	stream
	prior         trellis.Belief // of the next row
	probabilities []float64
	endLog        float64 // of the probability that the last row is in an end state
	impossibleAt  int     // or -1
}

// A Belief is what is known of one row of a stream.
type Belief struct {
	Position int
	// Probabilities has each state's. It lasts until the stream's next call.
	Probabilities []float64
	// LogLikelihood is that of the row, given those before it. Its negative is the row's surprise.
	LogLikelihood float64
}

// Filter returns a filter that has no rows yet.
func (m *Model) Filter() *Filter {
	f := &Filter{stream: m.newStream(), impossibleAt: -1}
	if m.made() {
		states := len(m.states)
		room := make([]float64, states+m.Nodes())
		f.probabilities, f.prior = room[:states:states], m.graph.Begin(room[states:])
	}
	return f
}

// Update takes the next row, and returns its belief given all rows so far. Since more may come, an
// [Ending] has no say in that.
//
// The row has a value for each of [Model.Fields]: a number, the [Model.Code] of a symbol, or NaN if it is
// missing. A bad row is a [*DataError], and one of probability 0 an [*ImpossibleError]. The filter is then as it was.
func (f *Filter) Update(row ...float64) (Belief, error) {
	d, log, filtered, err := f.step(row)
	if err != nil {
		return Belief{}, err
	}
	f.model.graph.ByState(f.probabilities, filtered)
	d.giveBack()
	return Belief{f.length - 1, f.probabilities, log}, nil
}

// step returns a desk to give back, and the nodes' probabilities on it.
func (f *Filter) step(row []float64) (_ *desk, log float64, filtered trellis.Belief, _ error) {
	d, err := f.open(row)
	if err != nil {
		return nil, 0, nil, err
	}
	if f.impossibleAt >= 0 {
		d.giveBack()
		return nil, 0, nil, &ImpossibleError{Position: f.impossibleAt}
	}
	log, filtered, next := d.Filter(f.prior)
	if err := f.accept(row, log); err != nil {
		d.giveBack()
		return nil, 0, nil, err
	}
	f.expect(d, filtered, next)
	return d, log, filtered, nil
}

func (f *Filter) expect(d *desk, filtered, next trellis.Belief) {
	if f.prior = append(f.prior[:0], next...); f.model.ends != nil {
		f.endLog, _ = d.End(filtered, f.model.ends)
	}
}

// Score returns the score of the rows so far, as a whole sequence.
func (f *Filter) Score() Score {
	score := Score{f.length, f.log.Value() + f.endLog, -1}
	switch {
	case f.model != nil && f.impossibleAt >= 0:
		score.LogLikelihood, score.ImpossibleAt = math.Inf(-1), f.impossibleAt
	case math.IsInf(f.endLog, -1):
		score.ImpossibleAt = f.length - 1
	}
	return score
}

// Feed gives each sequence of d to its own filter, at the speed of [Model.Score]. A row of probability 0 is
// no error here: that filter scores -Inf from then on. After an error the filters are as they were.
func (m *Model) Feed(ctx context.Context, d *Data, filters []*Filter, options ...Option) error {
	source, err := newSource(ctx, m, d)
	if err != nil {
		return err
	}
	if len(filters) != d.Len() {
		return fmt.Errorf("%d filters for %d sequences", len(filters), d.Len())
	}
	priors, taken := make([]trellis.Belief, len(filters)), make(map[*Filter]bool, len(filters))
	for s, f := range filters {
		if f == nil || taken[f] {
			return errors.New("each sequence needs a filter of its own")
		}
		if f.model.orZero().graph != m.graph {
			return errors.New("a filter is not one of this model")
		}
		if taken[f] = true; f.length > 0 {
			priors[s] = f.prior
		}
	}
	source.filters = filters
	outcomes, lasts, err := trellis.Resume(ctx, source.task(options), priors)
	if err != nil {
		return err
	}
	if err := source.invalid(outcomes); err != nil {
		return err
	}
	desk := m.borrowDesk()
	defer desk.giveBack()
	for s, f := range filters {
		if at := outcomes[s].ImpossibleAt; at >= 0 && f.impossibleAt < 0 {
			f.impossibleAt = f.length + at
		}
		if lasts[s] != nil {
			filtered, next := desk.Predict(lasts[s])
			f.expect(desk, filtered, next)
		}
		for _, l := range m.lagged {
			column, _ := d.Column(m.columns[l.column]) // which the source has found
			f.past.add(l, column.numbers[d.bounds[s]:d.bounds[s+1]]...)
		}
		f.log.Add(outcomes[s].LogProbability)
		f.length += d.length(s)
	}
	return nil
}
