package emit

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
)

// Precomputed takes each state's log-likelihood of a row from a column of the data, such as a neural
// network's output. -Inf rules a state out. A row is missing if all of its values are.
type Precomputed struct {
	Columns []string // by state
}

// LogLikelihoods returns an emission, and the columns that it reads, for a matrix with a row for each
// row of data and a column for each state. Rows of unequal length make the data malformed.
func LogLikelihoods(matrix [][]float64) (Precomputed, []hmm.Column) {
	var byState [][]float64
	for _, row := range matrix {
		for i, log := range row {
			if i == len(byState) {
				byState = append(byState, make([]float64, 0, len(matrix)))
			}
			byState[i] = append(byState[i], log)
		}
	}
	var p Precomputed
	var columns []hmm.Column
	for i, logs := range byState {
		p.Columns = append(p.Columns, fmt.Sprint("log_likelihood_", i+1))
		columns = append(columns, hmm.Numbers(p.Columns[i], logs...))
	}
	return p, columns
}

type precomputed struct {
	fixed
	columns []string
}

// Compile implements [hmm.Emission].
func (p Precomputed) Compile(states int) (hmm.Density, error) {
	if len(p.Columns) != states {
		return nil, &hmm.ModelError{Part: "columns", Cause: fmt.Sprintf("has %d names, but needs one for each of %d states", len(p.Columns), states)}
	}
	return precomputed{columns: slices.Clone(p.Columns)}, nil
}

func (p precomputed) Fields() []hmm.Field { return fieldsOf(p.columns) }
func (p precomputed) Emission([]hmm.Parameter) hmm.Emission {
	return Precomputed{slices.Clone(p.columns)}
}

func (p precomputed) Marginals(int, int, []float64) []hmm.Marginal {
	return alone(math.NaN(), math.NaN(), nil)
}

// Sample gives missing values, since the model says nothing of how they come about.
func (p precomputed) Sample(row []float64, _ int, _ *rand.Rand) { kernel.Fill(row, math.NaN()) }

func (p precomputed) Check(field int, row []float64) error {
	if slices.ContainsFunc(row, math.IsNaN) {
		return errors.New("is a log-likelihood beside a missing one; give all of a row's, or none")
	} else if !isLog(row[field]) {
		return fmt.Errorf("%v is not a log-likelihood", row[field])
	}
	return nil
}

func (p precomputed) LogDensities(b *hmm.Block) {
	for i, column := range b.Columns {
		kernel.Standardize(b.State(i), column, 0, 1)
	}
	for _, column := range b.Columns {
		for t, log := range column {
			if missing := math.IsNaN(b.Columns[0][t]); math.IsNaN(log) != missing || !missing && !isLog(log) {
				refuseRow(b, len(p.columns), t)
			}
		}
	}
}
