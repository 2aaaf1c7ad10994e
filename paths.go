package hmm

import (
	"context"
	"fmt"
	"iter"

	"github.com/trellis-go/hmm/internal/trellis"
)

// MaxBestPaths is the most paths that [Model.BestPaths] ranks.
const MaxBestPaths = 1_000_000

// BestPaths returns for each sequence its k most probable paths, from the best, or all that are
// possible if those are fewer. Each is made when it is asked for, in time in proportion to its
// length, and the context no longer matters by then. All share 48 bytes a node a row, and ranking
// takes some 200 a path. A sequence of probability 0 is an [*ImpossibleError].
func (m *Model) BestPaths(ctx context.Context, d *Data, k int, options ...Option) ([]iter.Seq[Path], error) {
	if k < 0 || k > MaxBestPaths {
		return nil, fmt.Errorf("cannot rank %d paths; the limit is %d", k, MaxBestPaths)
	}
	outcomes, delta, err := m.tabulate(ctx, d, trellis.Delta, options)
	if err != nil {
		return nil, err
	}
	return m.pathsOf(outcomes, func(s int) iter.Seq2[[]int32, float64] {
		return delta.BestPaths(d.bounds[s], d.bounds[s+1], k)
	}), nil
}

// DrawPaths returns for each sequence k paths that are drawn independently, each with its probability
// given the rows. The same seed gives the same paths. The costs and errors are those of
// [Model.BestPaths].
func (m *Model) DrawPaths(ctx context.Context, d *Data, k int, seed uint64, options ...Option) ([]iter.Seq[Path], error) {
	if k < 0 {
		return nil, fmt.Errorf("cannot draw %d paths", k)
	}
	outcomes, alpha, err := m.tabulate(ctx, d, trellis.Alpha, options)
	if err != nil {
		return nil, err
	}
	return m.pathsOf(outcomes, func(s int) iter.Seq2[[]int32, float64] {
		return alpha.DrawPaths(d.bounds[s], d.bounds[s+1], k, seed, uint64(s))
	}), nil
}

// pathsOf takes paths whose logs are relative to their sequence's outcome.
func (m *Model) pathsOf(outcomes []trellis.Outcome, relative func(sequence int) iter.Seq2[[]int32, float64]) []iter.Seq[Path] {
	all := make([]iter.Seq[Path], len(outcomes))
	for s, o := range outcomes {
		all[s] = func(yield func(Path) bool) {
			for states, log := range relative(s) {
				if !yield(Path{m.graph.ToStates(states), o.LogProbability + log}) {
					return
				}
			}
		}
	}
	return all
}

// tabulate is for data in which every sequence must be possible.
func (m *Model) tabulate(ctx context.Context, d *Data, q trellis.Quantity, options []Option) ([]trellis.Outcome, *trellis.Table, error) {
	source, err := newSource(ctx, m, d)
	if err != nil {
		return nil, nil, err
	}
	outcomes, table, err := trellis.Tabulate(ctx, source.task(options), q)
	if err != nil {
		return nil, nil, err
	}
	return outcomes, table, source.impossible(outcomes)
}
