package hmm

import (
	"context"

	"github.com/trellis-go/hmm/internal/kernel"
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
	counts, total := m.graph.CountsOf(make([]float64, m.allSums())), trellis.Sum{}
	nodes := make([]int32, 0, d.Rows())
	for s, path := range paths {
		node := -1
		for position, state := range path.States {
			var edge int
			var probability float64
			switch node, edge, probability = m.graph.Move(node, int(state)); {
			case probability == 0:
				return nil, &ImpossibleError{s, position}
			case position == 0:
				counts.Start[node]++
			default:
				counts.Moves[edge]++
			}
			nodes = append(nodes, int32(node))
		}
		total.Add(path.LogProbability)
	}
	width, byNode := m.alongPaths()
	if !byNode {
		m.graph.ToStates(nodes)
	}
	err = source.eachBlock(ctx, width, func(r *reader, b block) {
		clear(b.Values)
		for t, node := range nodes[b.first:][:b.rows] {
			b.Row(int(node))[t] = 1
		}
		if byNode {
			r.Accumulate(counts.Emissions, b.Matrix)
		} else {
			r.accumulate(counts.Emissions, b.Matrix, kernel.Matrix{})
		}
	})
	if err != nil {
		return nil, err
	}
	return m.statistics(total.Value(), d.Rows(), counts.All), nil
}
