package hmm

import (
	"context"
	"errors"

	"github.com/trellis-go/hmm/internal/trellis"
)

// A Posterior has the probability of each state at each row, given all rows of the sequence.
type Posterior struct {
	LogLikelihood float64 // log P(O)
	states        int
	probabilities []float64
}

// Len returns the number of rows.
func (p Posterior) Len() int { return len(p.probabilities) / max(p.states, 1) }

// At returns each state's probability at row t. Like an index, t must be below Len.
func (p Posterior) At(t int) []float64 {
	return p.probabilities[t*p.states : (t+1)*p.states : (t+1)*p.states]
}

// Posterior returns the state probabilities of each sequence, by the forward-backward algorithm.
// A sequence of probability 0 is an [*ImpossibleError].
func (m *Model) Posterior(ctx context.Context, d *Data, options ...Option) ([]Posterior, error) {
	return m.posterior(ctx, d, false, options)
}

func (m *Model) posterior(ctx context.Context, d *Data, byNode bool, options []Option) ([]Posterior, error) {
	source, err := newSource(ctx, m, d)
	if err != nil {
		return nil, err
	}
	task := source.task(options)
	if byNode {
		task.Graph = m.graph.Ungrouped()
	}
	outcomes, probabilities, err := trellis.Posterior(ctx, task)
	if err != nil {
		return nil, err
	}
	if err := source.impossible(outcomes); err != nil {
		return nil, err
	}
	n := task.Graph.States()
	posteriors := make([]Posterior, len(outcomes))
	for s, o := range outcomes {
		start, end := d.Span(s)
		posteriors[s] = Posterior{o.LogProbability, n, probabilities[start*n : end*n : end*n]}
	}
	return posteriors, nil
}

// PosteriorRows is [Model.Posterior] in memory that does not grow with the data. It calls each with
// consecutive parts of the sequences, at least one for every sequence. A part starts at the given
// position, has the whole sequence's log-likelihood, and lasts only until each returns. Any fault
// of the data is found before the first call.
func (m *Model) PosteriorRows(ctx context.Context, d *Data, each func(sequence, position int, part Posterior) error, options ...Option) error {
	source, err := newSource(ctx, m, d)
	if err != nil {
		return err
	}
	if each == nil {
		return errors.New("there is no function to take the rows")
	}
	var outcomes []trellis.Outcome
	n, sequence, position := len(m.states), 0, 0
	split := func(probabilities []float64) error {
		for sequence < d.Len() && (len(probabilities) > 0 || d.length(sequence) == 0) {
			size := min((d.length(sequence)-position)*n, len(probabilities))
			if err := each(sequence, position, Posterior{outcomes[sequence].LogProbability, n, probabilities[:size:size]}); err != nil {
				return err
			}
			probabilities = probabilities[size:]
			if position += size / n; position == d.length(sequence) {
				sequence, position = sequence+1, 0
			}
		}
		return nil
	}
	begin := func(found []trellis.Outcome) error {
		outcomes = found
		if err := source.impossible(outcomes); err != nil {
			return err
		}
		return split(nil) // for data that has only empty sequences
	}
	return trellis.StreamPosterior(ctx, source.task(options), begin, split)
}
