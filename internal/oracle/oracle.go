// Package oracle gives tests the true answers to hidden Markov problems. It multiplies and adds
// probabilities as the textbook does, in numbers that neither underflow nor lose a digit that a
// float64 could show. It shares no code with what it checks.
package oracle

import (
	"math"
	"slices"
)

// A Problem is a chain and the evidence of one sequence. Each float64 is taken as exact.
type Problem struct {
	Start        []float64
	Transitions  [][]float64
	LogDensities [][][]float64 // [row][column][state]; any finite value, or -Inf
}

// An Answer is all that can be inferred from a Problem. For an impossible sequence both logs are
// -Inf and the slices are nil.
type Answer struct {
	LogLikelihood      float64
	ImpossibleAt       int         // the first row, from 0, that no path explains; else -1
	Posterior          [][]float64 // [row][state]
	Moves              [][]float64 // [i][j]: the expected number of moves from i to j
	Path               []int32     // ties go to the lowest state, from the last row backwards
	PathLogProbability float64
}

// Regret returns the log-probability of the best path less that of the given path, which is +Inf if
// the given path is impossible. It subtracts before it rounds, so a regret of 1e-9 shows beside
// log-probabilities of -1e20.
func Regret(p Problem, path []int32) float64 {
	l := newLattice(p)
	given, _ := l.follow(path)
	if given.isZero() {
		return math.Inf(1)
	}
	best, _ := l.follow(l.viterbi())
	return best.over(given).log()
}

// A lattice is a Problem in weights.
type lattice struct {
	rows, states int
	start        []weight
	transitions  [][]weight
	densities    [][]weight // [row][state], all columns multiplied
}

func newLattice(p Problem) lattice {
	l := lattice{rows: len(p.LogDensities), states: len(p.Start), start: apply(exactly, p.Start)}
	for _, row := range p.Transitions {
		l.transitions = append(l.transitions, apply(exactly, row))
	}
	l.densities = filled(l.rows, l.states, one)
	exps := map[float64]weight{}
	for t, columns := range p.LogDensities {
		for _, column := range columns {
			for i, x := range column {
				if _, known := exps[x]; !known {
					exps[x] = exp(x)
				}
				l.densities[t][i] = l.densities[t][i].times(exps[x])
			}
		}
	}
	return l
}

// follow returns the joint probability of a path and the evidence, and how many rows the path
// explains before that becomes 0.
func (l lattice) follow(path []int32) (joint weight, explained int) {
	joint = one
	entering := l.start
	for t, state := range path {
		joint = joint.times(entering[state]).times(l.densities[t][state])
		if joint.isZero() {
			return zero, t
		}
		entering = l.transitions[state]
	}
	return joint, len(path)
}

// answer rounds the results, given the sums of joint probabilities over all paths, over those that
// visit each state in each row, and over those that make each move.
func (l lattice) answer(total weight, visits, moves [][]weight, best []int32) Answer {
	shares := func(sums []weight) []float64 {
		return apply(func(sum weight) float64 { return sum.over(total).float() }, sums)
	}
	joint, _ := l.follow(best)
	return Answer{
		LogLikelihood:      total.log(),
		ImpossibleAt:       -1,
		Posterior:          apply(shares, visits),
		Moves:              apply(shares, moves),
		Path:               best,
		PathLogProbability: joint.log(),
	}
}

func impossibleAt(row int) Answer {
	return Answer{LogLikelihood: math.Inf(-1), ImpossibleAt: row, PathLogProbability: math.Inf(-1)}
}

func apply[From, To any](f func(From) To, values []From) []To {
	results := make([]To, len(values))
	for k, value := range values {
		results[k] = f(value)
	}
	return results
}

func filled[T any](rows, columns int, value T) [][]T {
	table := make([][]T, rows)
	for row := range table {
		table[row] = slices.Repeat([]T{value}, columns)
	}
	return table
}
