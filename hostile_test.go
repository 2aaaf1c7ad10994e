package hmm_test

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/oracle"
)

// A trial is a chain with any log-densities at all, in a form for the library and for the oracle.
type trial struct {
	chain   hmm.Matrix
	logs    [][][]float64 // by row, column and state
	lengths []int
}

func (c trial) states() int { return len(c.chain.Start) }

func (c trial) problems() (problems []oracle.Problem) {
	logs := c.logs
	for _, length := range c.lengths {
		problems = append(problems, oracle.Problem{Start: c.chain.Start, Transitions: c.chain.Transitions, LogDensities: logs[:length]})
		logs = logs[length:]
	}
	return problems
}

func (c trial) build(columns int) (*hmm.Model, *hmm.Data, error) {
	rows := make([]float64, len(c.logs))
	for row := range rows {
		rows[row] = float64(row)
	}
	var emissions []hmm.Emission
	var data []hmm.Column
	for column := range columns {
		e := scripted{name: string(rune('a' + column)), column: column, states: c.states(), logs: c.logs}
		emissions, data = append(emissions, e), append(data, hmm.Numbers(e.name, rows...))
	}
	model, err := hmm.New(c.chain, emissions...)
	return model, hmm.Sequences(c.lengths, data...), err
}

// scripted is an emission whose column holds row numbers, by which it looks its log-densities up.
// Its statistics are the weight that each state gets at each row.
type scripted struct {
	hmm.Density
	name           string
	column, states int
	logs           [][][]float64
}

func (e scripted) Compile(int) (hmm.Density, error) { return e, nil }
func (e scripted) Fields() []hmm.Field              { return []hmm.Field{{Column: e.name}} }
func (e scripted) Check(int, []float64) error       { return nil }
func (e scripted) Parameters() []hmm.Parameter      { return nil }
func (e scripted) Statistics() int                  { return len(e.logs) * e.states }

func (e scripted) LogDensities(b *hmm.Block) {
	for i := range e.states {
		for k, row := range b.Columns[0] {
			if b.State(i)[k] = 0; !math.IsNaN(row) {
				b.State(i)[k] = e.logs[int(row)][e.column][i]
			}
		}
	}
}

func (e scripted) Accumulate(sums []float64, b *hmm.Block) {
	for i := range e.states {
		for k, row := range b.Columns[0] {
			if !math.IsNaN(row) {
				sums[int(row)*e.states+i] += b.State(i)[k]
			}
		}
	}
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// hostileChain draws a chain that may never mix, or mix only through absurdly small transitions.
func hostileChain(r *rand.Rand, n int) hmm.Matrix {
	weight := oneOf(r,
		func(i, j int) float64 { return r.ExpFloat64() },
		func(i, j int) float64 { return r.ExpFloat64() * truth(i == j || r.IntN(3) > 0) },
		func(i, j int) float64 { return truth(i == j) + 0.02*r.Float64() },
		func(i, j int) float64 { return truth(i == j) + oneOf(r, 1e-3, 1e-8, 1e-120, 1e-300, 5e-324, 0) },
		func(i, j int) float64 { return truth(i == j) + truth(j == i+1)*oneOf(r, 0.1, 1e-3, 1e-300) }, // left-right
		func(i, j int) float64 { return truth(i == j) },
		func(i, j int) float64 { return truth(j == (i+1)%n) },                          // periodic
		func(i, j int) float64 { return truth(i%2 == j%2) * r.ExpFloat64() },           // blocks
		func(i, j int) float64 { return truth(i-j <= 1 && j-i <= 1) * r.ExpFloat64() }, // banded
		func(i, j int) float64 { return 1 },
	)
	chain := hmm.Matrix{Start: make([]float64, n)}
	starts := oneOf(r, []float64{1}, []float64{0, 0, 1}, []float64{0, 1e-310, 0.3, 1})
	for i := range n {
		chain.Start[i] = max(oneOf(r, starts...), truth(i == 0))
		row := make([]float64, n)
		for j := range row {
			row[j] = weight(i, j)
		}
		chain.Transitions = append(chain.Transitions, normalized(row))
	}
	normalized(chain.Start)
	return chain
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func normalized(row []float64) []float64 {
	total := 0.0
	for _, x := range row {
		total += x
	}
	for k := range row {
		row[k] /= total
	}
	return row
}

// hostileLogs draws log-densities in stretches that each favour some state, or none. The evidence
// may be faint or crushing, and is sprinkled with zeros, outliers and fill values.
func hostileLogs(r *rand.Rand, rows, columns, states int) [][][]float64 {
	strength := oneOf(r, 0, 0.03125, 1, 1, 4, 60, 900)
	shift := oneOf(r, 0, 0, -3, 390.0)
	zeros := oneOf(r, 0, 0, 0, 0.5/float64(rows+1), 0.05)
	wild := oneOf(r, 0, 0, 2/float64(rows+1), 0.01)
	enormous := oneOf(r, 800, 1e7, 5e17, 5e73)
	stretch := oneOf(r, 3, 40, 700)

	logs := make([][][]float64, rows)
	favoured, silent := 0, false
	for row := range logs {
		if r.IntN(stretch) == 0 {
			favoured, silent = r.IntN(states), r.IntN(8) == 0
		}
		for range columns {
			values, isWild := make([]float64, states), r.Float64() < wild
			for i := range values {
				switch {
				case silent:
				case isWild:
					values[i] = -enormous * float64(r.IntN(3))
				case r.Float64() < zeros && (i != favoured || r.IntN(rows) == 0):
					values[i] = math.Inf(-1)
				default: // from few values, so that paths tie
					values[i] = shift - strength*(truth(i != favoured)+float64(r.IntN(4))/2)
				}
			}
			logs[row] = append(logs[row], values)
		}
	}
	return logs
}

func hostileTrial(r *rand.Rand, states, columns int, lengths []int) trial {
	rows := 0
	for _, length := range lengths {
		rows += length
	}
	return trial{hostileChain(r, states), hostileLogs(r, rows, columns, states), lengths}
}

// bandTrial has a chain that moves only to its neighbours, so its values fall off evenly to far
// below any floor. The evidence wanders along the band, and now and then leaps to where they are tiny.
func bandTrial(r *rand.Rand, states, rows int) trial {
	c := trial{chain: hmm.Matrix{Start: normalized(slices.Repeat([]float64{1}, states))}, lengths: []int{rows}}
	up, down := oneOf(r, 0.05, 1e-9), oneOf(r, 0.05, 1e-9, 0)
	for i := range states {
		row := make([]float64, states)
		row[i], row[(i+1)%states], row[(i+states-1)%states] = 1, up, down*truth(i > 0)
		c.chain.Transitions = append(c.chain.Transitions, normalized(row))
	}
	place, sharpness, leaps := 0.0, oneOf(r, 0.03, 0.3, 2), oneOf(r, 0, 1/float64(rows), 0.01)
	for range rows {
		if place += r.NormFloat64() / 10; r.Float64() < leaps {
			place = float64(r.IntN(states))
		}
		logs, seen := make([]float64, states), place+r.NormFloat64()/math.Sqrt(2*sharpness)
		for i := range logs {
			logs[i] = -sharpness * (float64(i) - seen) * (float64(i) - seen)
		}
		c.logs = append(c.logs, [][]float64{logs})
	}
	return c
}
