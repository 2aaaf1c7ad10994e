package cli

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/internal/message"
	"github.com/trellis-go/hmm/internal/simplex"
	"github.com/trellis-go/hmm/modelfile"
)

// describeEmission has the emission's columns as its title, unless it is given one.
func describeEmission(w io.Writer, states []string, e hmm.Emission, title string) {
	density, _ := e.Compile(len(states)) // a model's emissions are valid
	fields, g := density.Fields(), byState(states)
	var explained []string
	for _, f := range fields {
		if !f.Given {
			explained = append(explained, f.Column)
		}
	}
	title = cmp.Or(title, message.Printable(strings.Join(explained, ", ")))
	heading := fmt.Sprintf("\n%s: %s", title, modelfile.Family(e))
	if zeros, ok := e.(emit.WithZeros); ok {
		e = zeros.Positive
	}
	mixture, isMixture := e.(emit.Mixture)
	for _, p := range density.Parameters() {
		if p.Part == 0 {
			addParameter(&g, p, fields)
		}
	}
	switch e := e.(type) {
	case emit.Categorical:
		g = distributions(states, e.Symbols, display.ChancesOf(e.Probabilities))
	case emit.Token:
		shares := display.Map(e.Counts, func(row []float64) []float64 { shares, _ := simplex.Estimate(row, row); return shares })
		heading, g = heading+", each word's share of the counts", distributions(states, e.Words, display.ChancesOf(shares))
	case emit.Binomial:
		heading += ", of " + cmp.Or(message.Printable(e.TrialsColumn), fmt.Sprint(e.Trials)) + " trials"
	case emit.Gamma:
		sds := make([]float64, len(states))
		for i := range sds {
			sds[i] = e.Mean[i] / math.Sqrt(e.Shape[i])
		}
		g.addColumn("sd", rounded(sds, sds))
	case emit.Precomputed:
		fmt.Fprintln(w, heading+", each state's log-likelihood from its column")
		return
	case emit.MVGaussian:
		fmt.Fprintln(w, heading)
		describeEllipsoids(w, states, e)
		return
	}
	fmt.Fprintf(w, "%s\n%s", heading, g)
	for k := 0; isMixture && k < len(mixture.Components); k++ {
		describeEmission(w, states, mixture.Components[k], fmt.Sprintf("%s, component %d", title, k+1))
	}
}

// addParameter adds a column for each value that a state has, but for a complement and for long lists.
func addParameter(g *grid, p hmm.Parameter, fields []hmm.Field) {
	width := len(p.Values[0])
	at := func(k int) []float64 { return display.Map(p.Values, func(row []float64) float64 { return row[k] }) }
	switch {
	case p.Name == "weights":
		for k := range width {
			g.addColumn(fmt.Sprint("weight ", k+1), display.Map(at(k), probability))
		}
	case p.Domain == hmm.Probabilities:
		g.addColumn(p.Name, display.Map(at(0), probability))
	case p.Name == "slopes":
		for k, f := range fields[1:] {
			if f.Lag > 0 {
				f.Column = fmt.Sprint("lag ", f.Lag)
			}
			g.addColumn(f.Column, rounded(at(k), slices.Repeat([]float64{largest(at(k))}, len(p.Values))))
		}
	case width > 1 || p.Domain == hmm.Counts:
	case p.Domain == hmm.Positive:
		g.addColumn(p.Name, rounded(at(0), at(0)))
	default:
		g.addColumn(p.Name, rounded(at(0), p.Scales))
	}
}

func largest(values []float64) float64 { return max(slices.Max(values), -slices.Min(values)) }

// describeEllipsoids gives each column's mean and spread in each state, and its correlations if they fit across a page.
func describeEllipsoids(w io.Writer, states []string, e emit.MVGaussian) {
	g := grid{textColumns: 2}
	header := []string{"state", "column", "mean", "sd"}
	for c := 0; c < len(e.Columns)-1 && len(e.Columns) <= widestMatrix; c++ {
		header = append(header, "corr. "+e.Columns[c])
	}
	g.add(header...)
	for i, covariance := range e.Covariance {
		for c, column := range e.Columns {
			sd := math.Sqrt(covariance[c][c])
			cells := append([]string{states[i], column}, rounded([]float64{e.Mean[i][c], sd}, []float64{sd, sd})...)
			for other := range min(c, len(header)-len(cells)) {
				cells = append(cells, fmt.Sprintf("%.3f", covariance[c][other]/sd/math.Sqrt(covariance[other][other])))
			}
			g.add(cells...)
		}
	}
	fmt.Fprint(w, g)
}
