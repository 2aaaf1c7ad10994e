package fit

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
)

// expect is the E step on one piece of data. It keeps to any labels.
func (l labeling) expect(ctx context.Context, m *hmm.Model, viterbi bool, threads int) (*hmm.Statistics, error) {
	const fewNodes = 16 // for which the recursions, in their vectors, outrun counting
	if !viterbi && (!l.complete() || m.Nodes() <= fewNodes) {
		labeled, err := l.on(m)
		if err != nil {
			return nil, err
		}
		return labeled.Expect(ctx, l.data, hmm.Threads(threads))
	}
	paths, err := l.scoredPaths(ctx, m, threads)
	if err != nil {
		return nil, err
	}
	return m.Count(ctx, l.data, paths)
}

func (l labeling) logLikelihood(ctx context.Context, m *hmm.Model, threads int) (log float64, _ error) {
	labeled, err := l.on(m)
	if err != nil {
		return 0, err
	}
	scores, err := labeled.Score(ctx, l.data, hmm.Threads(threads))
	for _, score := range scores {
		log += score.LogLikelihood
	}
	return log, err
}

// unlabeledWeight makes the rows without labels count for little in a model of words (Nigam and others, 2000). That is
// so far from true that EM would bend its states to other ends than their labels. It is 0 where they count in full.
func (t *trainer) unlabeledWeight(m *hmm.Model) float64 {
	const unlabeledShare = 0.02 // of the labelled rows' weight
	weight := unlabeledShare * float64(t.labeled) / float64(t.rows-t.labeled)
	if t.labeled == 0 || weight >= 1 || !slices.ContainsFunc(m.Fields(), func(f hmm.Field) bool { return f.Classify != nil }) {
		return 0
	}
	return weight
}

// favour gives the rows without labels that weight in the statistics of all.
func (l labeling) favour(ctx context.Context, m *hmm.Model, all *hmm.Statistics, weight float64, threads int) error {
	labeled, err := l.on(m)
	if err != nil {
		return err
	}
	own, err := labeled.Expect(ctx, subset(l.data, l.stretches()), hmm.Threads(threads))
	if _, impossible := errors.AsType[*hmm.ImpossibleError](err); impossible { // the chain cannot begin or end as a stretch does
		return nil
	} else if err != nil {
		return err
	}
	floats.Scale(weight, all.Sums)
	floats.AddScaled(all.Sums, 1-weight, own.Sums)
	all.LogLikelihood = weight*all.LogLikelihood + (1-weight)*own.LogLikelihood
	return nil
}

// scoredPaths is bestPaths with their probabilities.
func (l labeling) scoredPaths(ctx context.Context, m *hmm.Model, threads int) ([]hmm.Path, error) {
	paths, err := l.bestPaths(ctx, m, threads)
	if err != nil || !l.complete() {
		return paths, err
	}
	scores, err := m.ScorePaths(ctx, l.data, paths)
	for k, score := range scores {
		if paths[k].LogProbability = score.LogJoint; score.ImpossibleAt >= 0 {
			return nil, &hmm.ImpossibleError{Sequence: k, Position: score.ImpossibleAt}
		}
	}
	return paths, err
}
