package hmm

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
// With covariates, a second order or durations, a state whose α is 0 has a β of 0 and a ψ of -1.
type Tables struct {
	Score
	B     Table // b: P(row t | state i)
	Alpha Table // α: P(rows up to t, state i at t)
	Beta  Table // β: P(rows after t | state i at t), and given the rows up to t if the chain remembers more
	Gamma Table // γ: P(state i at t | all rows)
	Delta Table // δ: the largest P(rows up to t, path) of the paths that end in state i

	// Psi is ψ: the state at t-1 of the path that Delta stands for. It is -1 at the first position,
	// and where no path leads to the state.
	Psi [][]int32

	graph     *trellis.Graph
	alpha     *trellis.Table
	nodeGamma Table
	first     int
}

// Xi returns ξ: P(state i at t, state j at t+1 | all rows), with a row for each i and a column for
// each j. Like an index, t must be below Length - 1.
func (s *Tables) Xi(t int) Table {
	n := len(s.Psi[t]) // which checks t
	xi := Table{slices.Repeat([]float64{math.Inf(-1)}, n*n), n}
	for to := range s.graph.Nodes() {
		for from, log := range s.alpha.Sources(s.first+t, to) {
			pair := &xi.logs[s.graph.StateOf(from)*n+s.graph.StateOf(to)]
			*pair = logAdd(*pair, log+s.nodeGamma.Log(t+1, to))
		}
	}
	return xi
}

// Tables returns the tables of each sequence. Even their smallest values are accurate, which takes
// some 120 bytes a node a row, and many times as long as [Model.Posterior].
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
	if m.graph.IsGrouped() {
		betas = beta.LogMeans(alpha)
	}
	_, delta, err := trellis.Tabulate(ctx, task, trellis.Delta)
	if err != nil {
		return nil, err
	}
	densities, err := source.logs(ctx, len(m.states), (*reader).emissionLogs)
	if err != nil {
		return nil, err
	}

	n, nodes, alphas, deltas := len(m.states), m.Nodes(), alpha.Logs(), delta.Logs()
	tables := make([]Tables, d.Len())
	for s, score := range d.scores(outcomes) {
		start, end := d.Span(s)
		of := func(logs []float64, n int) Table { return Table{logs[start*n : end*n : end*n], n} }
		tables[s] = Tables{Score: score, B: of(densities, n), Alpha: of(alphas, nodes), Beta: of(betas, n), Gamma: of(gammas, nodes), Delta: of(deltas, nodes),
			graph: m.graph, alpha: alpha, nodeGamma: of(gammas, nodes), first: start}
		if tables[s].findBackPointers(delta); m.graph.IsGrouped() {
			tables[s].fold()
		}
	}
	return tables, nil
}

// findBackPointers needs Delta by node.
func (s *Tables) findBackPointers(delta *trellis.Table) {
	n := s.graph.States()
	s.Psi = slices.Collect(slices.Chunk(slices.Repeat([]int32{-1}, s.Length*n), n))
	for t := 1; t < s.Length; t++ {
		for j := range n {
			first, end := s.graph.NodesOf(j)
			best := first + floats.MaxIdx(s.Delta.logs[t*s.Delta.columns:][first:end])
			unreached := s.graph.IsGrouped() && math.IsInf(s.Delta.Log(t, best), -1)
			if source := delta.BestSource(s.first+t-1, best); source >= 0 && !unreached {
				s.Psi[t][j] = int32(s.graph.StateOf(source))
			}
		}
	}
}

// fold turns the other tables of nodes into those of states.
func (s *Tables) fold() {
	byState := func(logs []float64, combine func(a, b float64) float64) Table {
		t := Table{slices.Repeat([]float64{math.Inf(-1)}, s.Length*s.graph.States()), s.graph.States()}
		for k, log := range logs {
			at := &t.logs[k/s.graph.Nodes()*t.columns+s.graph.StateOf(k%s.graph.Nodes())]
			*at = combine(*at, log)
		}
		return t
	}
	s.Alpha, s.Gamma, s.Delta = byState(s.Alpha.logs, logAdd), byState(s.Gamma.logs, logAdd), byState(s.Delta.logs, math.Max)
}
