package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/table"
)

// A distribution over more outcomes than fit across a page is shown by its likeliest ones.
const (
	widestMatrix = 12
	likeliest    = 6
)

// describeModel prints the parameters, with each state's share of the data if that is known.
func describeModel(w io.Writer, m *hmm.Model, shares []float64) {
	states := m.States()
	describeChain(w, states, m.Chain(), shares)
	for _, e := range m.Emissions() {
		fmt.Fprintln(w)
		describeEmission(w, states, e)
	}
}

func describeChain(w io.Writer, states []string, chain hmm.Chain, shares []float64) {
	start, moves := display.PartsOf(chain, len(states))
	stationary, err := chain.Equilibrium()
	if start == nil {
		start = stationary
	}
	g := byState(states)
	g.addColumn("start", encodeAll(start, probability))
	if shares != nil {
		g.addColumn("share of rows", encodeAll(shares, probability))
	}
	if err == nil {
		g.addColumn("stationary", encodeAll(stationary, probability))
	}
	stays := make([]float64, len(states))
	for i, row := range moves {
		leaving := 0.0 // 1 - P(stay) would lose the digits of a sticky state
		for _, move := range row {
			if move.Outcome != i {
				leaving += move.Probability
			}
		}
		stays[i] = 1 / leaving
	}
	g.addColumn("expected stay", encodeAll(stays, stay))
	fmt.Fprint(w, g)
	if len(states) > hmm.MaxStates {
		fmt.Fprintf(w, "The stationary distribution is computed for at most %d states.\n", hmm.MaxStates)
	} else if err != nil {
		fmt.Fprintln(w, "There is no unique stationary distribution.")
	}
	fmt.Fprintf(w, "\nTransitions, from the row's state\n%s", distributions(states, states, moves))
}

func describeEmission(w io.Writer, states []string, e hmm.Emission) {
	var column, family string
	g := byState(states)
	switch e := e.(type) {
	case emit.Categorical:
		column, family, g = e.Column, "categorical", distributions(states, e.Symbols, display.ChancesOf(e.Probabilities))
	case emit.Gaussian:
		column, family = e.Column, "gaussian"
		g.addColumn("mean", rounded(e.Mean, e.SD))
		g.addColumn("sd", rounded(e.SD, e.SD))
	case emit.Poisson:
		column, family = e.Column, "poisson"
		g.addColumn("rate", rounded(e.Rate, e.Rate))
	}
	fmt.Fprintf(w, "%s: %s\n%s", table.Printable(column), family, g)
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
		top := encodeAll(row[:min(len(row), likeliest)], func(c display.Chance) string { return outcomes[c.Outcome] + " " + probability(c.Probability) })
		g.add(states[i], strings.Join(top, ", "))
	}
	return g
}
