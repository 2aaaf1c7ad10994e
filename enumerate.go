package hmm

import (
	"context"
	"fmt"
	"math"

	"github.com/trellis-go/hmm/internal/trellis"
)

// MaxEnumerated is the most paths that [Model.Enumerate] visits, over all sequences.
const MaxEnumerated = 100_000_000

// Enumerate is [Model.Score] from the definition: it adds up P(O, path) over all N^T paths. If
// there are too many it refuses at once, and says how many.
func (m *Model) Enumerate(ctx context.Context, d *Data) ([]Score, error) {
	source, err := newSource(ctx, m, d)
	if err != nil {
		return nil, err
	}
	if err := checkEnumerable(d, len(m.states)); err != nil {
		return nil, err
	}
	densities, err := source.logs(ctx, m.Nodes(), (*reader).LogDensities)
	if err != nil {
		return nil, err
	}
	outcomes, n := make([]trellis.Outcome, d.Len()), m.Nodes()
	for s := range outcomes {
		if outcomes[s], err = m.graph.Enumerate(ctx, densities[d.bounds[s]*n:d.bounds[s+1]*n]); err != nil {
			return nil, err
		}
	}
	if err := source.invalid(outcomes); err != nil {
		return nil, err
	}
	return d.scores(outcomes), nil
}

func checkEnumerable(d *Data, states int) error {
	paths, longest := 0.0, 0
	for s := range d.Len() {
		paths, longest = paths+math.Pow(float64(states), float64(d.length(s))), max(longest, d.length(s))
	}
	if paths <= MaxEnumerated {
		return nil
	}
	count := fmt.Sprintf("%.0f", paths)
	if digits := float64(longest) * math.Log10(float64(states)); paths >= 1e15 {
		count = fmt.Sprintf("about 10^%.0f", digits)
	}
	if d.Len() == 1 {
		count = fmt.Sprintf("%d^%d = %s", states, longest, count)
	}
	return fmt.Errorf("there are %s paths, and enumeration visits at most %d; the forward algorithm gives the same sum", count, MaxEnumerated)
}
