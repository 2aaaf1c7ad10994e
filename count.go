package hmm

import (
	"context"

	"github.com/trellis-go/hmm/internal/trellis"
)

// Count is [Model.Expect] for states that are known: it counts along a path for each sequence. The
// paths must be possible, with the rows. The LogLikelihood is the sum of their LogProbability.
func (m *Model) Count(ctx context.Context, d *Data, paths []Path) (*Statistics, error) {
	source, err := newSource(ctx, m, d)
	if err != nil {
		return nil, err
	}
	if err := m.checkPaths(d, paths); err != nil {
		return nil, err
	}
	counts, total := m.graph.CountsOf(make([]float64, m.sums())), trellis.Sum{}
	states := make([]int32, 0, d.Rows())
	for s, path := range paths {
		if at := m.graph.CountMoves(counts, path.States); at >= 0 {
			return nil, &ImpossibleError{s, at}
		}
		total.Add(path.LogProbability)
		states = append(states, path.States...)
	}
	err = source.eachBlock(ctx, func(r trellis.Reader, b block) {
		clear(b.Values)
		for t, state := range states[b.first:][:b.rows] {
			b.Row(int(state))[t] = 1
		}
		r.Accumulate(counts.Emissions, b.Matrix)
	})
	if err != nil {
		return nil, err
	}
	return m.statistics(total.Value(), d.Rows(), counts.All), nil
}
