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

// logFactorials sets m to log x! for each count x.
func logFactorials(m, counts kernel.Matrix) {
	for r := range m.Rows {
		if smallCounts.hasAll(counts.Row(r)) {
			kernel.Lookup(m.Slice(r, 1), counts.Row(r), factorialTable(), 0)
		} else {
			kernel.LogGamma(m.Slice(r, 1), counts.Row(r), 1)
		}
	}
}
