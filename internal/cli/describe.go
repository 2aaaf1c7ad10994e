package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/table"
)

// A distribution over more outcomes than fit across a page is shown by its likeliest ones.
const (
	widestMatrix = 12
	likeliest    = 6
)

// summarize tells people what a fit found.
func summarize(w io.Writer, r *fit.Result, d *hmm.Data) {
	fmt.Fprintf(w, "Fitted %s to %s in %s.", count(len(r.Shares), "state"), count(d.Rows(), "row"), count(d.Len(), "sequence"))
	switch {
	case r.Finalists < r.Restarts:
		fmt.Fprintf(w, "\nOf %d starts, the best %d were run to the end, and %d of those reached this fit.", r.Restarts, r.Finalists, r.Agreed)
	case r.Restarts > 1:
		fmt.Fprintf(w, " Of %d starts, %d reached this fit.", r.Restarts, r.Agreed)
	}
	fmt.Fprint(w, "\n\n")
	describeModel(w, r.Model, r.Shares)
	describeFit(w, &r.Report)
}

// describeModel prints the parameters, with each state's share of the data if that is known.
func describeModel(w io.Writer, m *hmm.Model, shares []float64) {
	states := m.States()
	if chain, ok := m.Chain().(hmm.Matrix); ok {
		describeChain(w, states, chain, shares)
	}
	for _, e := range m.Emissions() {
		fmt.Fprintln(w)
		describeEmission(w, states, e)
	}
}

func describeChain(w io.Writer, states []string, chain hmm.Matrix, shares []float64) {
	stationary, err := chain.Equilibrium()
	if chain.Stationary {
		chain.Start = stationary
	}
	g := byState(states)
	g.addColumn("start", encodeAll(chain.Start, probability))
	if shares != nil {
		g.addColumn("share of rows", encodeAll(shares, probability))
	}
	if err == nil {
		g.addColumn("stationary", encodeAll(stationary, probability))
	}
	stays := make([]float64, len(states))
	for i, row := range chain.Transitions {
		leaving := 0.0 // 1 - row[i] would lose the digits of a sticky state
		for j, p := range row {
			if j != i {
				leaving += p
			}
		}
		stays[i] = 1 / leaving
	}
	g.addColumn("expected stay", encodeAll(stays, stay))
	fmt.Fprint(w, g)
	if err != nil {
		fmt.Fprintln(w, "There is no unique stationary distribution.")
	}
	fmt.Fprintf(w, "\nTransitions, from the row's state\n%s", distributions(states, states, chain.Transitions))
}

func describeEmission(w io.Writer, states []string, e hmm.Emission) {
	var column, family string
	g := byState(states)
	switch e := e.(type) {
	case emit.Categorical:
		column, family, g = e.Column, "categorical", distributions(states, e.Symbols, e.Probabilities)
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
func distributions(states, outcomes []string, rows [][]float64) grid {
	if len(outcomes) <= widestMatrix {
		g := grid{textColumns: 1}
		g.add(append([]string{"state"}, outcomes...)...)
		for i, row := range rows {
			g.add(append([]string{states[i]}, encodeAll(row, probability)...)...)
		}
		return g
	}
	g := grid{textColumns: 2}
	g.add("state", fmt.Sprintf("the likeliest of %d", len(outcomes)))
	for i, row := range rows {
		var possible []int
		for k, p := range row {
			if p > 0 {
				possible = append(possible, k)
			}
		}
		slices.SortFunc(possible, func(a, b int) int { return cmp.Or(cmp.Compare(row[b], row[a]), a-b) })
		top := encodeAll(possible[:min(len(possible), likeliest)], func(k int) string { return outcomes[k] + " " + probability(row[k]) })
		g.add(states[i], strings.Join(top, ", "))
	}
	return g
}

func describeFit(w io.Writer, r *fit.Report) {
	outcome := "Converged"
	if !r.Converged {
		outcome = "Not converged"
	}
	fmt.Fprintf(w, "\nLog-likelihood %.4f with %s; AIC %.2f, BIC %.2f.\n", r.LogLikelihood, count(r.Parameters, "parameter"), r.AIC, r.BIC)
	fmt.Fprintf(w, "%s after %s.\n", outcome, count(r.Iterations, "update"))
	for _, warning := range r.Warnings {
		fmt.Fprintln(w, "Warning:", table.Printable(warning))
	}
}
