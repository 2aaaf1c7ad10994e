package emit

import (
	"math"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/numeric"
	"github.com/trellis-go/hmm/internal/simplex"
)

// A natural is most of the density of an exponential family. Its log is a weighted sum of features of
// the value, and the sums of those are its statistics. The first two features are 1 and the value.
type natural struct {
	family, column string
	support        support
	derive         func(features kernel.Matrix) // sets the others; may be nil

	states, features int
	linear           kernel.Linear
}

// weighted completes it with each state's weights of the features.
func (n natural) weighted(states int, weights func(state int) []float64) natural {
	rows := make([][]float64, states)
	for i := range rows {
		rows[i] = weights(i)
	}
	n.states, n.features, n.linear = states, len(rows[0]), kernel.NewLinear(rows)
	return n
}

func (n *natural) Fields() []hmm.Field              { return []hmm.Field{{Column: n.column}} }
func (n *natural) Check(_ int, row []float64) error { return n.support.check(n.family, row[0]) }
func (n *natural) Statistics() int                  { return n.states * n.features }

// featuresOf gives all 0 where a value is missing or refused, and reports whether none is. So many spare rows follow them.
func (n *natural) featuresOf(b *hmm.Block, spareRows int) (features, spare kernel.Matrix, whole bool) {
	room := kernel.NewRoom(b.Scratch, n.features+spareRows, b.Rows())
	features, spare = room.Take(n.features), room.Take(spareRows)
	whole = n.support.asRange().Sift(features.Row(0), features.Row(1), b.Columns[0]) == 0
	if n.derive != nil {
		n.derive(features)
	}
	if !whole {
		mask(features.Slice(1, n.features-1), features.Row(0))
	}
	return features, spare, whole
}

func mask(m kernel.Matrix, by []float64) {
	kernel.Multiply(m, m, kernel.Repeated(by, 1), math.Inf(-1), 0)
}

func (n *natural) LogDensities(b *hmm.Block) {
	features, _, whole := n.featuresOf(b, 0)
	if n.linear.Apply(matrixOf(b, n.states), features); !whole {
		n.support.refuse(b, n.states, b.Columns[0])
	}
}

func (n *natural) Accumulate(sums []float64, b *hmm.Block) {
	features, _, _ := n.featuresOf(b, 0)
	kernel.AddDots(n.inRows(sums), matrixOf(b, n.states), features)
}

// inRows has a row of sums for each state.
func (n *natural) inRows(sums []float64) kernel.Matrix {
	return kernel.Matrix{Values: sums, Rows: n.states, Cols: n.features, Stride: n.features}
}

// rows returns each state's expected number of values.
func (n *natural) rows(sums []float64) []float64 {
	return byState(n.states, func(i int) float64 { return sums[i*n.features] })
}

// setRatio gives each group of states the ratio of its sums, unless it has no weight.
func setRatio(p hmm.Parameter, within support, terms func(state int) (above, below float64)) {
	eachGroup(p, func(first, end int) {
		var above, below float64
		for i := first; i < end; i++ {
			a, b := terms(i)
			above, below = above+a, below+b
		}
		if above > 0 || below > 0 {
			set(p.Values[first:end], within.clamp(above/below))
		}
	})
}

// climb gives each group of states the value, from Least to Most, at which the sum of their heights is highest.
func climb(p hmm.Parameter, rows []float64, height func(state int, x float64) float64) {
	eachGroup(p, func(first, end int) {
		total := func(x float64) (sum float64) {
			for i := first; i < end; i++ {
				if rows[i] > simplex.NoWeight {
					sum += height(i, x)
				}
			}
			return sum
		}
		set(p.Values[first:end], numeric.Climb(total, p.Values[first][0], p.Least, p.Most))
	})
}

func logGamma(x float64) float64 {
	log, _ := math.Lgamma(x)
	return log
}
