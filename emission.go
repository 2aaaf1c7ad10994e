package hmm

import (
	"math/rand/v2"

	"github.com/trellis-go/hmm/internal/kernel"
)

// An Emission is the distribution of one or more columns in each state. Package emit has the usual
// families. [Density] matters only to those who write another.
type Emission interface {
	// Compile checks the parameters and copies them. A [*ModelError] names the faulty one.
	Compile(states int) (Density, error)
}

// A Density is an [Emission] that is ready for use. It never changes, and goroutines share it.
type Density interface {
	// Fields returns the columns that it reads. The first is one that it explains.
	Fields() []Field
	// Parameters returns copies of the parameters, of which the model sets Column and Rule.
	Parameters() []Parameter
	// Emission returns the emission that has these in their place, for any number of states.
	Emission(parameters []Parameter) Emission

	// LogDensities sets each state's log-density at each row of the block: 0 for a missing value,
	// -Inf in every state for one that Check refuses, and never NaN or +Inf.
	LogDensities(b *Block)
	// Check says why a field can never have its number in this row, or returns nil. Lags are NaN in it.
	Check(field int, row []float64) error
	// Sample draws a value for each field, but for the given ones, which the row has.
	Sample(row []float64, state int, r *rand.Rand)

	// Statistics returns the number of sums that training needs.
	Statistics() int
	// Accumulate adds a block to the sums, given each state's probability at each row.
	Accumulate(sums []float64, b *Block)
	// Maximize changes its parameters to those that best explain the sums, within their rules. Where
	// that has no closed form, a step of Newton's method will do.
	Maximize(sums []float64, parameters []Parameter) []Warning
}

// A Conjugate is a [Density] that heeds priors on other parameters than [Probabilities]. It sets
// TakesPrior in those parameters.
type Conjugate interface {
	// LogPrior returns the log of the priors' density at the parameters, but for a constant.
	LogPrior(parameters []Parameter) float64
}

// Centered is for a [Density] whose sums are taken about its parameters, as squares about a mean. Online training
// needs it to add sums that were taken under different parameters.
type Centered interface {
	// Recenter changes the sums of a density of the same kind into its own.
	Recenter(sums []float64, from Density)
}

// A splitter is a [Density] whose logs can be so enormous that rounding hides how the states differ.
// Around such rows it is asked for them term by term.
type splitter interface {
	// LogTerm sets one of the terms, counted from 0, whose sum is what LogDensities sets. It reports
	// whether the block has another.
	LogTerm(b *Block, term int) (more bool)
}

// A contextual is a [Density] that also depends on the state before, if the chain is a [SecondOrder].
type contextual interface {
	// Paired returns a pairDensity for a chain that tells these moves apart. From is -1 for a sequence's first row.
	Paired(moves []Edge) Density
}

// A pairDensity is also given blocks that have values for each move, in place of each state.
type pairDensity interface {
	Density
	// LogRatios sets, for each move, the log of what it multiplies its state's density by. That is finite.
	LogRatios(b *Block)
	// AccumulateMoves follows Accumulate, with each move's probability at each row.
	AccumulateMoves(sums []float64, b *Block)
	// SampleAfter takes the place of Sample.
	SampleAfter(row []float64, move int, r *rand.Rand)
}

// A Block is some hundred rows of data, in no particular order, and a value for each state at each.
type Block struct {
	// Columns has a column for each field, and must not be changed. A symbol is its index among the
	// field's symbols, and NaN is a missing value.
	Columns [][]float64
	// The values of state i start at Values[i*Stride].
	Values []float64
	Stride int

	rows    int
	scratch kernel.Buffer
	inner   *Block
}

// Rows returns the number of rows.
func (b *Block) Rows() int { return b.rows }

// State returns one state's value at each row.
func (b *Block) State(i int) []float64 { return b.Values[i*b.Stride:][:b.rows] }

// Scratch returns room for n values, which lasts until the method that was given the block returns.
func (b *Block) Scratch(n int) []float64 { return b.scratch.Take(n) }

// Inner returns a block of as many rows, with scratch of its own, for a density that is part of another.
// It lasts until the next call.
func (b *Block) Inner(columns [][]float64, values []float64, stride int) *Block {
	if b.inner == nil {
		b.inner = new(Block)
	}
	b.inner.Columns = append(b.inner.Columns[:0], columns...) // so that the caller's list need not be on the heap
	b.inner.Values, b.inner.Stride, b.inner.rows = values, stride, b.rows
	return b.inner
}

// release lets go of what it was shown, and keeps its scratch.
func (b *Block) release() {
	for ; b != nil; b = b.inner {
		b.Columns, b.Values = nil, nil
	}
}
