package emit

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
	"github.com/trellis-go/hmm/internal/trellis"
)

// Categorical is a distribution over symbols in each state. Probabilities[i][k] is that of
// Symbols[k] in state i.
type Categorical struct {
	Column        string
	Symbols       []string
	Probabilities [][]float64
}

type categorical struct {
	Categorical
	logs      kernel.Matrix
	lotteries func() []simplex.Lottery
}

// Compile implements [hmm.Emission].
func (c Categorical) Compile(states int) (hmm.Density, error) {
	if err := checkSize(states, len(c.Symbols)); err != nil {
		return nil, &hmm.ModelError{Part: "symbols", Cause: err.Error()}
	}
	rows, fault := simplex.Rows("probabilities", c.Probabilities, states, len(c.Symbols))
	if fault != nil {
		return nil, (*hmm.ModelError)(fault)
	}
	d := &categorical{Categorical: Categorical{c.Column, slices.Clone(c.Symbols), rows}, logs: kernel.NewTable(states, len(c.Symbols))}
	for i, row := range rows {
		logs := d.logs.Row(i)
		for k, p := range row {
			logs[k] = trellis.Log(p)
		}
	}
	d.lotteries = sync.OnceValue(func() (lotteries []simplex.Lottery) {
		for _, row := range rows {
			lotteries = append(lotteries, simplex.NewLottery(row))
		}
		return lotteries
	})
	return d, nil
}

func checkSize(states, symbols int) error {
	if most := min(hmm.MaxSymbols, hmm.MaxTable/max(states, 1)); symbols == 0 || symbols > most {
		return fmt.Errorf("has %d symbols, but a model of %d states can have from 1 to %d", symbols, states, most)
	}
	return nil
}

func (c *categorical) Emission() hmm.Emission {
	return Categorical{c.Column, slices.Clone(c.Symbols), simplex.Clone(c.Probabilities)}
}

func (c *categorical) Fields() []hmm.Field {
	return []hmm.Field{{Column: c.Column, Symbolic: true, Symbols: c.Symbols}}
}

func (c *categorical) Parameters() int          { return simplex.Free(c.Probabilities...) }
func (c *categorical) Check(int, float64) error { return nil }

func (c *categorical) LogDensities(b *hmm.Block) {
	kernel.Lookup(matrixOf(b, c.logs.Rows), b.Columns[0], c.logs, 0)
}

func (c *categorical) Sample(row []float64, state int, r *rand.Rand) {
	row[0] = float64(c.lotteries()[state].Draw(r))
}

// Statistics are each state's count for each symbol, and a spare row for missing values.
func (c *categorical) Statistics() int { return (c.logs.Cols + 1) * c.logs.Rows }

func (c *categorical) Accumulate(sums []float64, b *hmm.Block) {
	counts := kernel.Matrix{Values: sums, Rows: c.logs.Cols + 1, Cols: c.logs.Rows, Stride: c.logs.Rows}
	kernel.Tally(counts, matrixOf(b, c.logs.Rows), b.Columns[0], b.Scratch)
}

func (c *categorical) Maximize(sums []float64) (hmm.Emission, []hmm.Warning) {
	next := Categorical{c.Column, slices.Clone(c.Symbols), make([][]float64, c.logs.Rows)}
	var warnings []hmm.Warning
	counts := make([]float64, len(c.Symbols))
	for i, previous := range c.Probabilities {
		for k := range counts {
			counts[k] = sums[k*len(c.Probabilities)+i]
		}
		var weighted bool
		if next.Probabilities[i], weighted = simplex.Estimate(counts, previous); !weighted {
			warnings = append(warnings, hmm.Warning{Kind: hmm.NoValues, State: i, Column: c.Column})
		}
	}
	return next, warnings
}

// Starts implements fit.Family. The symbols are those of the data, sorted.
func (c Categorical) Starts(d *hmm.Data, states int) (func(rows []int, r *rand.Rand) hmm.Emission, error) {
	column, err := d.Column(hmm.Field{Column: c.Column, Symbolic: true})
	if err != nil {
		return nil, err
	}
	names, codes := column.Codes()
	byCode, frequency := make([]float64, len(names)+1), map[string]float64{}
	for _, code := range codes {
		byCode[code+1]++
	}
	for code, n := range byCode[1:] {
		if n > 0 {
			frequency[names[code]] += n
		}
	}
	if len(frequency) == 0 {
		return nil, noValues(c.Column)
	}
	if err := checkSize(states, len(frequency)); err != nil {
		return nil, &hmm.DataError{Column: c.Column, Row: -1, Cause: err.Error()}
	}
	symbols := slices.Sorted(maps.Keys(frequency))
	return func(rows []int, r *rand.Rand) hmm.Emission {
		start := Categorical{Column: c.Column, Symbols: symbols}
		contrast := 0.1 + 1.5*r.Float64()*r.Float64()
		for _, row := range rows {
			weights := make([]float64, len(symbols))
			for k, symbol := range symbols {
				tilt := r.NormFloat64()
				if code := codes[row]; code >= 0 && names[code] == symbol {
					tilt++
				}
				weights[k] = frequency[symbol] * math.Exp(contrast*tilt)
			}
			weights, _ = simplex.Estimate(weights, nil)
			start.Probabilities = append(start.Probabilities, weights)
		}
		return start
	}, nil
}

// Means implements fit.Family. A state's mean is that of its symbol's index.
func (c Categorical) Means() []float64 {
	means := make([]float64, len(c.Probabilities))
	for i, row := range c.Probabilities {
		for k, p := range row {
			means[i] += float64(k) * p
		}
	}
	return means
}

// Select implements fit.Family.
func (c Categorical) Select(states []int) hmm.Emission {
	return Categorical{c.Column, c.Symbols, simplex.Pick(c.Probabilities, states)}
}
