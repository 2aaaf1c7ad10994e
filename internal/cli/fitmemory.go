package cli

import (
	"cmp"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/fit"
)

// checkMemory refuses a model whose copies and statistics will not fit.
func (f *fitting) checkMemory(c *fit.Corpus) error {
	d := c.Specimen()
	const (
		sharedBytes, runBytes = 250, 160 // for each parameter
		mostRuns              = 12       // held at once where they are large: the finalists, and each revived
	)
	states, runs := max(f.states.most, f.labelled), min(cmp.Or(f.Restarts, mostRuns), mostRuns)
	if labels, err := d.Column(hmm.Field{Column: f.labels, Symbolic: true}); err == nil && f.Restarts == 0 {
		isMixture := func(e emission) bool { return len(e.components) > 1 }
		if _, codes := labels.Codes(); !slices.Contains(codes, -1) && !slices.ContainsFunc(f.emissions, isMixture) { // there is no search
			runs = 1
		}
	}
	nodes, moves := states, states*states
	switch {
	case f.given != nil:
		states, nodes, runs = len(f.given.States()), f.given.Nodes(), 1
		moves = nodes * states
		if chain, ok := f.given.Chain().(hmm.Sparse); ok {
			moves = len(chain.Edges)
		}
	case f.covariates != nil || f.Order == 2:
		nodes, moves = min(states*states, hmm.MaxSparseStates), min(states*states*states, hmm.MaxEdges)
	case f.Durations != nil:
		nodes = min(states*cmp.Or(f.LongestStay, min(c.Rows(), 2000)), hmm.MaxSparseStates)
		moves = min(nodes*states, hmm.MaxEdges)
	}
	for _, e := range f.emissions {
		moves += states * len(e.components) * len(e.columns) * (1 + f.lags + len(f.regressors)) * (1 + f.lags + len(f.regressors))
		if e.is("mvgaussian") {
			moves += states * len(e.components) * len(e.columns) * len(e.columns)
		}
	}
	return f.afford(moves+states*countSymbols(d), "parameters", sharedBytes+runs*runBytes, engineFor(nodes, d.Rows(), bothWays))
}

func countSymbols(d *hmm.Data) (symbols int) {
	for _, column := range d.Columns() {
		listed, _ := column.Codes()
		symbols += len(listed)
	}
	return symbols
}
