package emit

import (
	"fmt"
	"math"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
)

// What the families of symbols have in common.

func checkSize(states, symbols int) error {
	if most := min(hmm.MaxSymbols, hmm.MaxTable/max(states, 1)); symbols == 0 || symbols > most {
		return fmt.Errorf("has %d symbols, but a model of %d states can have from 1 to %d", symbols, states, most)
	}
	return nil
}

func logTable(rows [][]float64) kernel.Matrix {
	table := kernel.NewTable(len(rows), len(rows[0]))
	for i, row := range rows {
		logs := table.Row(i)
		for k, p := range row {
			logs[k] = kernel.LogOf(p)
		}
	}
	return table
}

func lotteriesOf(rows [][]float64) (lotteries []simplex.Lottery) {
	for _, row := range rows {
		lotteries = append(lotteries, simplex.NewLottery(row))
	}
	return lotteries
}

// frequencies returns a column's symbols in order, and the rows that have each.
func frequencies(d *hmm.Data, name string) (symbols []string, counts []float64, _ error) {
	column, err := d.Column(hmm.Field{Column: name, Symbolic: true})
	if err != nil {
		return nil, nil, err
	}
	symbols, codes := column.Sorted().Codes()
	if len(symbols) == 0 {
		return nil, nil, noValues(name)
	}
	counts = make([]float64, 1+len(symbols))
	for _, code := range codes {
		counts[code+1]++
	}
	return symbols, counts[1:], nil
}

// tally adds a block to the sums, which have each state's count for each outcome, and a spare row for missing ones.
func tally(sums []float64, outcomes, states int, b *hmm.Block, codes []float64) {
	kernel.Tally(kernel.Matrix{Values: sums, Rows: outcomes + 1, Cols: states, Stride: states}, matrixOf(b, states), codes, b.Scratch)
}

// tallyAs takes each symbol's outcome from a table, beyond which it is missing.
func tallyAs(sums []float64, outcomes, states int, b *hmm.Block, outcomeOf kernel.Matrix) {
	codes := b.Inner(nil, nil, 0).Scratch(b.Rows()) // since the block's own is for tally
	kernel.Lookup(kernel.Repeated(codes, 1), b.Columns[0], outcomeOf, math.NaN())
	tally(sums, outcomes, states, b, codes)
}

// tallied returns one state's counts.
func tallied(sums []float64, outcomes, states, state int) []float64 {
	counts := make([]float64, outcomes)
	for k := range counts {
		counts[k] = sums[k*states+state]
	}
	return counts
}

// share gives all rows their mean, if they are to be the same.
func share(p hmm.Parameter) {
	if p.Shared && !p.Frozen {
		copy(p.Values, simplex.Averaged(p.Values))
	}
}
