package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
)

// A distribution over more outcomes than fit across a page is shown by its likeliest ones.
const (
	widestMatrix = 12
	likeliest    = 6
)

var (
	probability, stay = display.Probability, display.Stay
	rounded, count    = display.Rounded, display.Count
)

// describeModel prints the parameters, with each state's share of the data if that is known.
func describeModel(w io.Writer, m *hmm.Model, shares []float64) {
	states := m.States()
	describeChain(w, states, m.Chain(), shares)
	for _, e := range m.Emissions() {
		describeEmission(w, states, e, "")
	}
}

func byState(states []string) grid {
	g := grid{textColumns: 1}
	g.addColumn("state", states)
	return g
}

// distributions lays out each state's probabilities of the outcomes.
func distributions(states, outcomes []string, rows [][]display.Chance) grid {
	if len(outcomes) <= widestMatrix {
		g := grid{textColumns: 1}
		g.add(append([]string{"state"}, outcomes...)...)
		for i, row := range rows {
			cells := slices.Repeat([]string{probability(0)}, len(outcomes))
			for _, c := range row {
				cells[c.Outcome] = probability(c.Probability)
			}
			g.add(append([]string{states[i]}, cells...)...)
		}
		return g
	}
	g := grid{textColumns: 2}
	g.add("state", fmt.Sprintf("the likeliest of %d", len(outcomes)))
	for i, row := range rows {
		slices.SortFunc(row, func(a, b display.Chance) int {
			return cmp.Or(cmp.Compare(b.Probability, a.Probability), a.Outcome-b.Outcome)
		})
		top := display.Map(row[:min(len(row), likeliest)], func(c display.Chance) string { return outcomes[c.Outcome] + " " + probability(c.Probability) })
		g.add(states[i], strings.Join(top, ", "))
	}
	return g
}
