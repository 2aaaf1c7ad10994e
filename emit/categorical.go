package emit

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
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
	lotteries := sync.OnceValue(func() []simplex.Lottery { return lotteriesOf(rows) })
	return &categorical{Categorical{c.Column, slices.Clone(c.Symbols), rows}, logTable(rows), lotteries}, nil
}

func (c *categorical) Parameters() []hmm.Parameter {
	return []hmm.Parameter{{Name: "probabilities", Domain: hmm.Probabilities, Values: simplex.Clone(c.Probabilities)}}
}

func (c *categorical) Emission(p []hmm.Parameter) hmm.Emission {
	return Categorical{c.Column, slices.Clone(c.Symbols), p[0].Values}
}

func (c *categorical) Fields() []hmm.Field {
	return []hmm.Field{{Column: c.Column, Symbolic: true, Symbols: c.Symbols}}
}

func (c *categorical) Check(int, []float64) error { return nil }

func (c *categorical) LogDensities(b *hmm.Block) {
	kernel.Lookup(matrixOf(b, c.logs.Rows), b.Columns[0], c.logs, 0)
}

func (c *categorical) Sample(row []float64, state int, r *rand.Rand) {
	row[0] = float64(c.lotteries()[state].Draw(r))
}

// Statistics are each state's count for each symbol, and a spare row for missing values.
func (c *categorical) Statistics() int { return (c.logs.Cols + 1) * c.logs.Rows }

func (c *categorical) Accumulate(sums []float64, b *hmm.Block) {
	tally(sums, c.logs.Cols, c.logs.Rows, b, b.Columns[0])
}

func (c *categorical) Maximize(sums []float64, p []hmm.Parameter) (warnings []hmm.Warning) {
	counts := make([][]float64, c.logs.Rows)
	for i := range counts {
		counts[i] = tallied(sums, c.logs.Cols, len(counts), i)
	}
	for _, i := range p[0].Estimate(counts) {
		warnings = append(warnings, hmm.Warning{Kind: hmm.NoValues, State: i, Column: c.Column})
	}
	return warnings
}

// Typical implements fit.Family. The symbols are those of the data, sorted.
func (c Categorical) Typical(d *hmm.Data) (hmm.Emission, error) {
	symbols, counts, err := frequencies(d, c.Column)
	if err != nil {
		return nil, err
	}
	shares, _ := simplex.Estimate(counts, nil)
	return Categorical{c.Column, symbols, [][]float64{shares}}, nil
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
