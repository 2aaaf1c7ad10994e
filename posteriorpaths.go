package hmm

import (
	"context"

	"github.com/trellis-go/hmm/internal/trellis"
)

// PosteriorPaths returns for each sequence the path of each row's most probable state, given all rows. It
// gets the most rows right on average, but may make a move that the chain cannot. Its
// LogProbability is then -Inf. Ties go to the lowest state. A sequence of probability 0 is an
// [*ImpossibleError].
func (m *Model) PosteriorPaths(ctx context.Context, d *Data, options ...Option) ([]Path, error) {
	paths, states := make([]Path, d.Len()), make([]int32, 0, d.Rows())
	err := m.PosteriorRows(ctx, d, func(s, _ int, part Posterior) error {
		for t := range part.Len() {
			states = append(states, likeliest(part.At(t)))
		}
		paths[s].States = states[d.bounds[s]:len(states):len(states)]
		return nil
	}, options...)
	if err != nil {
		return nil, err
	}
	scores, err := m.ScorePaths(ctx, d, paths)
	if err != nil {
		return nil, err
	}
	for s, score := range scores {
		paths[s].LogProbability = score.LogJoint
	}
	return paths, nil
}

func likeliest(probabilities []float64) int32 {
	best := 0
	for i, p := range probabilities {
		if p > probabilities[best]*(1+trellis.Tie) {
			best = i
		}
	}
	return int32(best)
}
