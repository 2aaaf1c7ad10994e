package hmm

import (
	"context"
	"math"

	"github.com/trellis-go/hmm/internal/trellis"
)

// Pairs is a [Posterior] that also knows the states of adjacent rows together.
type Pairs struct {
	Posterior
	byNode Posterior
	graph  *trellis.Graph
	alpha  *trellis.Table
	first  int
}

// AppendPairs appends P(state i at t, state j at t+1 | all rows): for each i, each j. Like an index,
// t must be below Len - 1.
func (p Pairs) AppendPairs(dst []float64, t int) []float64 {
	n := len(p.At(t)) // which checks t
	dst = append(dst, make([]float64, n*n)...)
	pairs := dst[len(dst)-n*n:]
	for to, next := range p.byNode.At(t + 1) {
		for from, log := range p.alpha.Sources(p.first+t, to) {
			pairs[p.graph.StateOf(from)*n+p.graph.StateOf(to)] += next * math.Exp(log)
		}
	}
	return dst
}

// Pairs returns the pairs of each sequence, in 40 bytes a node a row. A sequence of probability 0 is
// an [*ImpossibleError].
func (m *Model) Pairs(ctx context.Context, d *Data, options ...Option) ([]Pairs, error) {
	posteriors, err := m.Posterior(ctx, d, options...)
	byNode := posteriors
	if err == nil && m.graph.IsGrouped() {
		byNode, err = m.posterior(ctx, d, true, options)
	}
	if err != nil {
		return nil, err
	}
	_, alpha, err := m.tabulate(ctx, d, trellis.Alpha, options)
	if err != nil {
		return nil, err
	}
	pairs := make([]Pairs, len(posteriors))
	for s, p := range posteriors {
		pairs[s] = Pairs{p, byNode[s], m.graph, alpha, d.bounds[s]}
	}
	return pairs, nil
}
