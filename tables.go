package hmm

import (
	"context"
	"math"
	"slices"

	"github.com/trellis-go/hmm/internal/trellis"
)

// A Table holds probabilities, or densities, of any size.
type Table struct {
	logs    []float64
	columns int
}

// Len returns the number of rows.
func (t Table) Len() int { return len(t.logs) / max(t.columns, 1) }

// Log returns the log of a value. Like indexes, the row and the column must be in range.
func (t Table) Log(row, column int) float64 { return t.logs[row*t.columns:][:t.columns][column] }

// At returns a value. Below about 1e-308 a float64 fails, and only [Table.Log] can tell it.
func (t Table) At(row, column int) float64 { return math.Exp(t.Log(row, column)) }

// Tables has the textbook's quantities for one sequence. Each table has a row for each position t
// and a column for each state i. An impossible sequence has no posterior, and its γ and ξ are 0.
type Tables struct {
	Score
	B     Table // b: P(row t | state i)
	Alpha Table // α: P(rows up to t, state i at t)
	Beta  Table // β: P(rows after t | state i at t)
	Gamma Table // γ: P(state i at t | all rows)
	Delta Table // δ: the largest P(rows up to t, path) of the paths that end in state i

	// Psi is ψ: the state at t-1 of the path that Delta stands for. It is -1 at the first position,
	// and where no path leads to the state.
	Psi [][]int32

	alpha *trellis.Table
	first int
}

// Xi returns ξ: P(state i at t, state j at t+1 | all rows), with a row for each i and a column for
// each j. Like an index, t must be below Length - 1.
func (s *Tables) Xi(t int) Table {
	n := len(s.Psi[t]) // which checks t
	xi := Table{slices.Repeat([]float64{math.Inf(-1)}, n*n), n}
	for j := range n {
		for i, log := range s.alpha.Sources(s.first+t, j) {
			xi.logs[i*n+j] = log + s.Gamma.Log(t+1, j)
		}
	}
	return xi
}

// Tables returns the tables of each sequence. Even their smallest values are accurate, which takes
// some 120 bytes a state a row, and many times as long as [Model.Posterior].
func (m *Model) Tables(ctx context.Context, d *Data, options ...Option) ([]Tables, error) {
	source, err := newSource(ctx, m, d)
	if err != nil {
		return nil, err
	}
	task := source.task(options)
	outcomes, alpha, err := trellis.Tabulate(ctx, task, trellis.Alpha)
	if err == nil {
		err = source.invalid(outcomes)
	}
	if err != nil {
		return nil, err
	}
	_, beta, err := trellis.Tabulate(ctx, task, trellis.Beta)
	if err != nil {
		return nil, err
	}
	betas, gammas := beta.Logs(), trellis.LogPosterior(alpha, beta)
	_, delta, err := trellis.Tabulate(ctx, task, trellis.Delta)
	if err != nil {
		return nil, err
	}
	densities, err := source.logDensities(ctx)
	if err != nil {
		return nil, err
	}

	n, alphas, deltas := len(m.states), alpha.Logs(), delta.Logs()
	tables := make([]Tables, d.Len())
	for s, score := range d.scores(outcomes) {
		start, end := d.Span(s)
		of := func(logs []float64) Table { return Table{logs[start*n : end*n : end*n], n} }
		tables[s] = Tables{Score: score, B: of(densities), Alpha: of(alphas), Beta: of(betas), Gamma: of(gammas), Delta: of(deltas),
			Psi: backPointers(delta, start, end, n), alpha: alpha, first: start}
	}
	return tables, nil
}

func backPointers(delta *trellis.Table, start, end, states int) [][]int32 {
	psi := slices.Collect(slices.Chunk(slices.Repeat([]int32{-1}, (end-start)*states), states))
	for t := 1; t < len(psi); t++ {
		for j := range states {
			psi[t][j] = int32(delta.BestSource(start+t-1, j))
		}
	}
	return psi
}
