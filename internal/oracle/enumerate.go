package oracle

import (
	"iter"
	"slices"
)

// Enumerate answers a tiny problem from the definitions, by visiting every path.
func Enumerate(p Problem) Answer {
	l := newLattice(p)
	visits, moves := filled(l.rows, l.states, zero), filled(l.states, l.states, zero)
	total, bestJoint, furthest := zero, zero, 0
	var best []int32

	for path, joint := range l.paths() {
		_, explained := l.follow(path)
		total, furthest = total.plus(joint), max(furthest, explained)
		if joint.beats(bestJoint) {
			best, bestJoint = slices.Clone(path), joint
		}
		for t, j := range path {
			visits[t][j] = visits[t][j].plus(joint)
			if t > 0 {
				i := path[t-1]
				moves[i][j] = moves[i][j].plus(joint)
			}
		}
	}
	if total.isZero() {
		return impossibleAt(furthest)
	}
	return l.answer(total, visits, moves, best)
}

// paths yields every path, in a slice that it reuses, with its joint probability.
func (l lattice) paths() iter.Seq2[[]int32, weight] {
	return func(yield func([]int32, weight) bool) {
		path := make([]int32, l.rows)
		for more := true; more; more = advance(path, l.states) {
			if joint, _ := l.follow(path); !yield(path, joint) {
				return
			}
		}
	}
}

// advance steps to the next path, if there is one. The last row changes most slowly, so that of
// equally good paths the first is the one that Viterbi's rule for ties picks.
func advance(path []int32, states int) bool {
	for t := range path {
		if path[t]++; int(path[t]) < states {
			return true
		}
		path[t] = 0
	}
	return false
}
