package fit

import (
	"fmt"
	"slices"

	"github.com/trellis-go/hmm"
)

// noRows is the expected number of rows below which a state is empty.
const noRows = 0.01

// stateWarnings names the states that are not to be trusted, the graver cases first.
func stateWarnings(m *hmm.Model, warnings []hmm.Warning, visits []float64) []string {
	const most = 20
	names, lines := m.States(), []string{}
	for _, w := range warnings {
		if visits[w.State] < noRows {
			continue
		}
		state := fmt.Sprintf("state %q ", names[w.State])
		switch w.Kind {
		case hmm.NoMoves:
			lines = append(lines, state+"is never followed by another row, so its transitions were not learnt; use longer sequences or fewer states")
		case hmm.NoValues:
			lines = append(lines, state+fmt.Sprintf("has no values of %q, so that emission was not learnt; try fewer states", w.Column))
		case hmm.LongStays:
			lines = append(lines, state+"often stays beyond the length up to which its durations hold, and goes on geometrically there; allow a longer stay")
		case hmm.Separated:
			lines = append(lines, state+fmt.Sprintf("has moves that %q all but decides, so the size of that effect means nothing; try fewer states or covariates", w.Column))
		case hmm.Collapsed:
			lines = append(lines, state+fmt.Sprintf("has collapsed onto one value of %q or a few, which inflates the likelihood; "+
				"look for repeated values or an outlier, or try fewer states or a prior", w.Column))
		}
	}
	for _, pair := range twins(m, visits) {
		lines = append(lines, fmt.Sprintf("states %q and %q are identical, as far as the data can tell; try fewer states, or another start", names[pair[0]], names[pair[1]]))
	}
	for i, rows := range visits {
		if rows < noRows {
			lines = append(lines, fmt.Sprintf("state %q explains no rows, so its parameters mean nothing; try fewer states", names[i]))
		}
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("and %d more such warnings", len(lines)-most))
	}
	return lines
}

// twins returns pairs of states that emit alike, and that move alike to the states beside the two.
// Nothing in the data can tell such a pair from one state.
func twins(m *hmm.Model, visits []float64) (pairs [][2]int) {
	if _, ok := m.Chain().(hmm.Matrix); !ok {
		return nil // its states often share an emission on purpose
	}
	parameters := m.Parameters()
	slices.Reverse(parameters) // the emissions soonest show a difference
	for j := range visits {
		for i := 0; i < j && visits[j] >= noRows; i++ {
			// Within a fraction of a standard error, and small as well.
			if visits[i] >= noRows && within(parameters, i, j, min(0.25/min(visits[i], visits[j]), 0.0025)) {
				pairs = append(pairs, [2]int{i, j})
				break
			}
		}
	}
	if pairs != nil && len(familiesOf(m)) < len(m.Emissions()) {
		return nil // its parameters may not show how the states differ
	}
	return pairs
}

// within reports whether the squared distance between two states is below a bound.
func within(parameters []hmm.Parameter, i, j int, bound float64) bool {
	for _, p := range parameters {
		for k := 0; len(p.Values) > 1 && k < len(p.Values[i]); k++ {
			if ofChain(p) && (k == i || k == j) {
				continue
			}
			gap := (coordinate(p, i, k) - coordinate(p, j, k)) / unit(p, i, k)
			// An intercept's own unit grows with the regressors' distance from 0.
			if sd, ok := find(parameters, hmm.Parameter{Name: "sd", Column: p.Column, Part: p.Part}); ok && p.Name == "intercept" {
				gap = (p.Values[i][k] - p.Values[j][k]) / sd.Values[i][0]
			}
			if bound -= gap * gap; !(bound > 0) {
				return false
			}
		}
	}
	return true
}
