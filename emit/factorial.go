package emit

import (
	"sync"

	"github.com/trellis-go/hmm/internal/kernel"
)

// Counts below this have their terms in tables.
const smallCount = 1024

var smallCounts = support{most: smallCount - 1}

// tableOf has a row for each function.
func tableOf(functions ...func(count float64) float64) kernel.Matrix {
	table := kernel.NewTable(len(functions), smallCount)
	for r, f := range functions {
		for k := range table.Row(r) {
			table.Row(r)[k] = f(float64(k))
		}
	}
	return table
}

var factorialTable = sync.OnceValue(func() kernel.Matrix {
	return tableOf(func(x float64) float64 { return logGamma(x + 1) })
})

// logFactorials sets m to log x! for each count x, none of which is above the largest of some others.
func logFactorials(m, counts kernel.Matrix, bounds ...float64) {
	table, tiny := factorialTable(), support{most: kernel.Lanes - 1}.hasAll(bounds)
	if tiny {
		table.Cols = kernel.Lanes // which fits in registers
	}
	for r := range m.Rows {
		if tiny || smallCounts.hasAll(counts.Row(r)) {
			kernel.Lookup(m.Slice(r, 1), counts.Row(r), table, 0)
		} else {
			kernel.LogGamma(m.Slice(r, 1), counts.Row(r), 1)
		}
	}
}
