package hmm

import (
	"context"
	"errors"
	"fmt"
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

// A Stream is a sequence that is scored part by part, in memory that does not grow with its length.
// The zero value has no rows yet.
type Stream struct {
	model         *Model // that has fed it
	state         trellis.State
	past          past
	length        int
	logLikelihood trellis.Sum
	impossible    bool
	impossibleAt  int
}

// Score returns the score of the rows so far, as a whole sequence.
func (s *Stream) Score() Score {
	if s.impossible {
		return Score{s.length, math.Inf(-1), s.impossibleAt}
	}
	score := Score{s.length, s.logLikelihood.Value(), -1}
	if s.length > 0 && s.model.ends != nil {
		if score.LogLikelihood += s.state.LogShare(s.model.ends); math.IsInf(score.LogLikelihood, -1) {
			score.ImpossibleAt = s.length - 1
		}
	}
	return score
}

// Feed appends each sequence of d to its own stream. After an error the streams are as they were.
func (m *Model) Feed(ctx context.Context, d *Data, streams []*Stream, options ...Option) error {
	source, err := newSource(ctx, m, d)
	if err != nil {
		return err
	}
	if len(streams) != d.Len() {
		return fmt.Errorf("%d streams for %d sequences", len(streams), d.Len())
	}
	states, taken := make([]trellis.State, len(streams)), make(map[*Stream]bool, len(streams))
	for s, stream := range streams {
		if stream == nil || taken[stream] {
			return errors.New("each sequence needs a stream of its own")
		}
		if stream.model != nil && stream.model.graph != m.graph {
			return errors.New("a stream was begun under another model")
		}
		states[s], taken[stream] = stream.state, true
	}
	source.streams = streams
	outcomes, states, err := trellis.Resume(ctx, source.task(options), states)
	if err != nil {
		return err
	}
	if err := source.invalid(outcomes); err != nil {
		return err
	}
	for s, stream := range streams {
		if at := outcomes[s].ImpossibleAt; at >= 0 && !stream.impossible {
			stream.impossible, stream.impossibleAt = true, stream.length+at
		}
		for k := 0; k < len(m.columns) && m.lags > 0; k++ {
			if column, _ := d.Column(m.columns[k]); !column.symbolic {
				stream.past.add(m, k, column.numbers[d.bounds[s]:d.bounds[s+1]]...)
			}
		}
		stream.model, stream.state = m, states[s]
		stream.length += d.length(s)
		stream.logLikelihood.Add(outcomes[s].LogProbability)
	}
	return nil
}
