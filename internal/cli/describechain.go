package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/internal/message"
	"github.com/trellis-go/hmm/internal/simplex"
)

func describeChain(w io.Writer, states []string, chain hmm.Chain, shares []float64) {
	if ending, ok := chain.(hmm.Ending); ok {
		describeChain(w, states, ending.Chain, shares)
		fmt.Fprintf(w, "\nA sequence must end in: %s.\n", message.Printable(strings.Join(simplex.Pick(states, ending.States), ", ")))
		return
	}
	start, moves := display.PartsOf(chain, len(states))
	describeStates(w, states, chain, start, moves, shares)
	switch transitions := distributions(states, states, moves); chain := chain.(type) {
	case hmm.Logit:
		fmt.Fprintf(w, "\nTransitions, from the row's state; as above, with each covariate at its center\n%s", transitions)
		for _, c := range chain.Covariates {
			g := byState(states)
			for j, to := range states[:min(len(states), widestMatrix)] {
				effects := display.Map(c.Effects, func(row []float64) float64 { return row[j] })
				g.addColumn(to, rounded(effects, slices.Repeat([]float64{1 / c.Spread}, len(states))))
			}
			fmt.Fprintf(w, "\nChange of the log-odds for each unit of %s, whose center is %s\n%s", message.Printable(c.Column), rounded([]float64{c.Center}, []float64{c.Spread})[0], g)
		}
	case hmm.SecondOrder:
		if len(states) > widestMatrix {
			fmt.Fprintf(w, "\nThe first move of a sequence; the model file has those after each pair of states\n%s", transitions)
			break
		}
		var pairs []string
		for k := range len(states) * len(states) {
			pairs = append(pairs, states[k/len(states)]+", "+states[k%len(states)])
		}
		fmt.Fprintf(w, "\nTransitions, from the last two states\n%s", distributions(pairs, states, display.ChancesOf(slices.Concat(chain.After...))))
		fmt.Fprintf(w, "\nThe first move of a sequence\n%s", transitions)
	case hmm.SemiMarkov:
		fmt.Fprintf(w, "\nWhere a stay leads\n%s", transitions)
		describeEmission(w, states, chain.Stays, fmt.Sprintf("A stay's rows after its first, geometric from %d rows on", chain.Longest))
	default:
		fmt.Fprintf(w, "\nTransitions, from the row's state\n%s", transitions)
	}
}

func describeStates(w io.Writer, states []string, chain hmm.Chain, start []float64, moves [][]display.Chance, shares []float64) {
	stationary, err := chain.Equilibrium()
	if start == nil {
		start = stationary
	}
	g := byState(states)
	g.addColumn("start", display.Map(start, probability))
	if shares != nil {
		g.addColumn("share of rows", display.Map(shares, probability))
	}
	if err == nil {
		g.addColumn("stationary", display.Map(stationary, probability))
	}
	if stays := display.ExpectedStays(chain, moves); stays != nil {
		g.addColumn("expected stay", display.Map(stays, stay))
	}
	fmt.Fprint(w, g)
	if _, pairs := chain.(hmm.SecondOrder); len(states) > hmm.MaxStates || pairs && len(states)*(len(states)+1) > hmm.MaxStates {
		fmt.Fprintln(w, "There are too many states for the stationary distribution to be computed.")
	} else if err != nil {
		fmt.Fprintln(w, "There is no unique stationary distribution.")
	}
}
