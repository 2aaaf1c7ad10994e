package hmm

import (
	"context"

	"github.com/trellis-go/hmm/internal/trellis"
)

// Viterbi returns the most probable path of each sequence. Ties go to the lowest state, at the last
// row and at every step back. A sequence of probability 0 is an [*ImpossibleError].
func (m *Model) Viterbi(ctx context.Context, d *Data, options ...Option) ([]Path, error) {
	source, err := newSource(ctx, m, d)
	if err != nil {
		return nil, err
	}
	outcomes, states, err := trellis.Viterbi(ctx, source.task(options))
	if err != nil {
		return nil, err
	}
	if err := source.impossible(outcomes); err != nil {
		return nil, err
	}
	paths := make([]Path, len(outcomes))
	for s, o := range outcomes {
		start, end := d.Span(s)
		paths[s] = Path{m.graph.ToStates(states[start:end:end]), o.LogProbability}
	}
	return paths, nil
}
