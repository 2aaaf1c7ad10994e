package emit

import (
	"math"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/simplex"
)

// unseen warns of the states that have no rows.
func unseen(column string, rows []float64) (warnings []hmm.Warning) {
	for i, count := range rows {
		if !(count > simplex.NoWeight) {
			warnings = append(warnings, hmm.Warning{Kind: hmm.NoValues, State: i, Column: column})
		}
	}
	return warnings
}

// collapsed warns of the states that are as narrow as training allows, or else are far narrower than
// the others and hold only a few distinct values. Any sample has some that lie close by chance. Step
// is that between the column's values, or 0.
func collapsed(column string, rows, spreads []float64, step func(state int) float64, narrowest func(state int) bool) (warnings []hmm.Warning) {
	const fewRows, fewSteps, narrower = 10, 0.6, 10 // below 0.6 steps, rounding starts to inflate the density
	for state, spread := range spreads {
		lead := 0.0 // of the others, summed over their rows
		for i := 0; i < len(rows) && (rows[state] < fewRows || spread < fewSteps*step(state)); i++ {
			if i != state {
				lead += rows[i] * math.Log(spreads[i]/spread/narrower)
			}
		}
		if rows[state] > simplex.NoWeight && (lead > 0 || narrowest(state)) {
			warnings = append(warnings, hmm.Warning{Kind: hmm.Collapsed, State: state, Column: column})
		}
	}
	return warnings
}

// concentrated returns the warnings of a family whose spread goes as the inverse root of a
// concentration, in a unit that is each state's own.
func concentrated(column string, rows, concentrations []float64, frozen bool, step float64, unit func(state int) float64) []hmm.Warning {
	warnings := unseen(column, rows)
	if frozen {
		return warnings
	}
	spreads := byState(len(rows), func(i int) float64 { return 1 / math.Sqrt(max(concentrations[i], 1)) })
	atBound := func(i int) bool { return concentrations[i] >= mostShape/4 } // rounding can stop a climb short of it
	return append(warnings, collapsed(column, rows, spreads, func(i int) float64 { return step / unit(i) }, atBound)...)
}
