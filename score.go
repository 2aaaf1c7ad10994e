package hmm

import (
	"context"
	"math"
	"slices"

	"github.com/trellis-go/hmm/internal/trellis"
)

// A Score says how likely a sequence is.
type Score struct {
	Length        int
	LogLikelihood float64 // log P(O); -Inf if the sequence is impossible
	ImpossibleAt  int     // the first position that no path explains, or -1
}

// Score returns the score of each sequence, by the forward algorithm. A sequence of probability 0
// is no error.
func (m *Model) Score(ctx context.Context, d *Data, options ...Option) ([]Score, error) {
	source, err := newSource(ctx, m, d)
	if err != nil {
		return nil, err
	}
	outcomes, err := trellis.Score(ctx, source.task(options))
	if err != nil {
		return nil, err
	}
	if err := source.invalid(outcomes); err != nil {
		return nil, err
	}
	return d.scores(outcomes), nil
}

func (d *Data) scores(outcomes []trellis.Outcome) []Score {
	scores := make([]Score, len(outcomes))
	for s, o := range outcomes {
		scores[s] = Score{d.length(s), o.LogProbability, o.ImpossibleAt}
	}
	return scores
}

// ScoreBackward is [Model.Score] by the backward algorithm. It is slower, and serves as a check.
func (m *Model) ScoreBackward(ctx context.Context, d *Data, options ...Option) ([]Score, error) {
	source, err := newSource(ctx, m, d)
	if err != nil {
		return nil, err
	}
	outcomes, err := trellis.ScoreBackward(ctx, source.task(options))
	if err != nil {
		return nil, err
	}
	scores := d.scores(outcomes)
	if !slices.ContainsFunc(scores, func(s Score) bool { return math.IsInf(s.LogLikelihood, -1) }) {
		return scores, nil
	}
	forward, err := m.Score(ctx, d, options...) // only that finds the first position at fault
	for s, score := range forward {
		scores[s].ImpossibleAt = score.ImpossibleAt
	}
	if err != nil {
		return nil, err
	}
	return scores, nil
}
