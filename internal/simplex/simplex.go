// Package simplex checks, estimates and draws from rows of probabilities.
package simplex

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
)

// A Fault says which part of a model is wrong. It converts to hmm.ModelError.
type Fault struct {
	Part  string
	Cause string
}

const (
	exact   = 1e-12       // a row that sums to 1 this closely keeps its bits
	rounded = 0.01 + 1e-9 // one this close was typed with few digits, such as 0.33 three times
)

// IsProbability reports whether a row may hold p.
func IsProbability(p float64) bool { return p >= 0 && p <= 1+rounded }

// Row returns a copy of a row of n probabilities that sums to 1.
func Row(part string, row []float64, n int) ([]float64, *Fault) {
	if len(row) != n {
		return nil, &Fault{part, fmt.Sprintf("has %d values, but needs %d", len(row), n)}
	}
	for k, p := range row {
		if !IsProbability(p) {
			return nil, &Fault{fmt.Sprintf("%s[%d]", part, k), fmt.Sprintf("%v is not a probability", p)}
		}
	}
	switch total := sum(row); {
	case math.Abs(total-1) <= exact:
		return slices.Clone(row), nil
	case math.Abs(total-1) <= rounded:
		return divided(row, total), nil
	default:
		return nil, &Fault{part, fmt.Sprintf("sums to %.6g, not to 1", total)}
	}
}

// Rows is [Row] for a matrix with a row for each state.
func Rows(part string, rows [][]float64, states, n int) ([][]float64, *Fault) {
	checked, fault := make([][]float64, len(rows)), (*Fault)(nil)
	if len(rows) != states {
		fault = &Fault{part, fmt.Sprintf("has %d rows, but needs one for each of %d states", len(rows), states)}
	}
	for i := 0; i < states && fault == nil; i++ {
		if checked[i], fault = Row("", rows[i], n); fault != nil {
			fault.Part = fmt.Sprintf("%s[%d]%s", part, i, fault.Part)
		}
	}
	if fault == nil {
		return checked, nil
	}
	if len(rows) == n && columnsSumToOne(rows, states) {
		fault.Cause += "; the columns sum to 1, so the matrix seems to be transposed"
	}
	return nil, fault
}

func columnsSumToOne(rows [][]float64, cols int) bool {
	totals := make([]float64, cols)
	for _, row := range rows {
		if len(row) != cols {
			return false
		}
		for k, p := range row {
			totals[k] += p
		}
	}
	return !slices.ContainsFunc(totals, func(total float64) bool { return !(math.Abs(total-1) <= rounded) })
}

// Clone returns a deep copy.
func Clone(rows [][]float64) [][]float64 {
	copies := Like(rows)
	for i, row := range rows {
		copy(copies[i], row)
	}
	return copies
}

// Like returns zeros in rows as long as the given ones.
func Like[T any](rows [][]T) [][]float64 {
	if rows == nil {
		return nil
	}
	total := 0
	for _, row := range rows {
		total += len(row)
	}
	zeros, rest := make([][]float64, len(rows)), make([]float64, total)
	for i, row := range rows {
		zeros[i], rest = rest[:len(row):len(row)], rest[len(row):]
	}
	return zeros
}

// InRows views values as rows of one width.
func InRows(values []float64, width int) [][]float64 {
	rows := make([][]float64, len(values)/width)
	for i := range rows {
		rows[i] = values[i*width:][:width:width]
	}
	return rows
}

// Zeros returns so many rows of one width.
func Zeros(rows, width int) [][]float64 { return InRows(make([]float64, rows*width), width) }

// Pick returns the values at the given indices.
func Pick[T any](values []T, indices []int) []T {
	picked := make([]T, len(indices))
	for k, i := range indices {
		picked[k] = values[i]
	}
	return picked
}

// SameShape reports whether both have as many rows, of the same lengths.
func SameShape(a, b [][]float64) bool {
	return slices.EqualFunc(a, b, func(x, y []float64) bool { return len(x) == len(y) })
}

// Map returns f of each value.
func Map(rows [][]float64, f func(float64) float64) [][]float64 {
	rows = Clone(rows)
	for _, row := range rows {
		for k, x := range row {
			row[k] = f(x)
		}
	}
	return rows
}

// Blend returns rows that have gone a share of the way toward others.
func Blend(rows, toward [][]float64, share float64) [][]float64 {
	rows = Clone(rows)
	for i, row := range rows {
		for k, x := range row {
			row[k] = (1-share)*x + share*toward[i][k]
		}
	}
	return rows
}

// NoWeight is the expected count below which nothing is estimated. It is far above what the
// recursions may add to a count or drop from it.
const NoWeight = 1e-20

// Estimate returns counts as probabilities, or else false and the previous row if they have no weight.
func Estimate(counts, previous []float64) ([]float64, bool) {
	if total := sum(counts); total > NoWeight {
		return divided(counts, total), true
	}
	return slices.Clone(previous), false
}

// Free returns the number of free parameters of rows whose zeros are fixed.
func Free(rows ...[]float64) int {
	free := -len(rows)
	for _, row := range rows {
		for _, p := range row {
			if p > 0 {
				free++
			}
		}
	}
	return free
}

// A Lottery draws indices in proportion to their weights. It holds their running totals.
type Lottery []float64

// With returns the lottery with one more index.
func (l Lottery) With(weight float64) Lottery {
	if len(l) > 0 {
		weight += l[len(l)-1]
	}
	return append(l, weight)
}

// NewLottery returns the lottery of these weights.
func NewLottery(weights []float64) Lottery {
	l := make(Lottery, 0, len(weights))
	for _, weight := range weights {
		l = l.With(weight)
	}
	return l
}

// Draw never gives an index of weight 0.
func (l Lottery) Draw(r *rand.Rand) int {
	return sort.SearchFloat64s(l, (1-r.Float64())*l[len(l)-1])
}

func sum(row []float64) (total float64) {
	for _, x := range row {
		total += x
	}
	return total
}

func divided(row []float64, by float64) []float64 {
	result := make([]float64, len(row))
	for k, x := range row {
		result[k] = x / by
	}
	return result
}

// Averaged gives each row the mean of all. Rows that are alike keep their bits.
func Averaged(rows [][]float64) [][]float64 {
	mean := slices.Clone(rows[0])
	for _, row := range rows {
		for k, x := range row {
			mean[k] += (x - rows[0][k]) / float64(len(rows))
		}
	}
	return slices.Repeat([][]float64{mean}, len(rows))
}
