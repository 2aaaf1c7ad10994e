package oracle

import "slices"

// Tables has the logs of the textbook's quantities, by row and state. For an impossible sequence,
// Gamma and Xi are -Inf.
type Tables struct {
	Alpha, Beta, Gamma, Delta [][]float64
	Xi                        [][][]float64 // [row][i][j], but for the last row
}

// SolveTables finds the tables by the recursions.
func SolveTables(p Problem) Tables {
	l := newLattice(p)
	alpha, beta := l.forward(), l.backward()
	delta, _ := l.maximal()
	gamma, xi := filled(l.rows, l.states, zero), l.noPairs()
	for t := range l.rows {
		for i := range l.states {
			gamma[t][i] = alpha[t][i].times(beta[t][i])
			for j := 0; j < l.states && t+1 < l.rows; j++ {
				xi[t][i][j] = alpha[t][i].times(l.transitions[i][j]).times(l.densities[t+1][j]).times(beta[t+1][j])
			}
		}
	}
	return newTables(alpha, beta, gamma, delta, xi)
}

// EnumerateTables finds the tables of a tiny problem from their definitions.
func EnumerateTables(p Problem) Tables {
	l := newLattice(p)
	newTable := func() [][]weight { return filled(l.rows, l.states, zero) }
	alpha, beta, gamma, delta, xi := newTable(), newTable(), newTable(), newTable(), l.noPairs()
	for t := range l.rows {
		for path, joint := range l.part(l.start, 0, t+1).paths() {
			if alpha[t][path[t]] = alpha[t][path[t]].plus(joint); joint.beats(delta[t][path[t]]) {
				delta[t][path[t]] = joint
			}
		}
		for i := range l.states {
			for _, joint := range l.part(l.transitions[i], t+1, l.rows).paths() {
				beta[t][i] = beta[t][i].plus(joint)
			}
		}
	}
	for path, joint := range l.paths() {
		for t, i := range path {
			if gamma[t][i] = gamma[t][i].plus(joint); t+1 < l.rows {
				xi[t][i][path[t+1]] = xi[t][i][path[t+1]].plus(joint)
			}
		}
	}
	return newTables(alpha, beta, gamma, delta, xi)
}

// part is some of the rows, with a start of their own.
func (l lattice) part(start []weight, first, end int) lattice {
	return lattice{end - first, l.states, start, l.transitions, l.densities[first:end]}
}

func (l lattice) noPairs() (pairs [][][]weight) {
	for range l.rows - 1 {
		pairs = append(pairs, filled(l.states, l.states, zero))
	}
	return pairs
}

// newTables takes gamma and xi as joint probabilities.
func newTables(alpha, beta, gamma, delta [][]weight, xi [][][]weight) Tables {
	total := zero
	for _, joint := range slices.Concat(gamma[:min(len(gamma), 1)]...) {
		total = total.plus(joint)
	}
	if total.isZero() {
		total = one
	}
	logs := func(table [][]weight, by weight) [][]float64 {
		return apply(func(row []weight) []float64 {
			return apply(func(x weight) float64 { return x.over(by).log() }, row)
		}, table)
	}
	pairs := apply(func(table [][]weight) [][]float64 { return logs(table, total) }, xi)
	return Tables{logs(alpha, one), logs(beta, one), logs(gamma, total), logs(delta, one), pairs}
}

// A Path has its joint probability with the evidence, and its share of that of all paths.
type Path struct {
	States          []int32
	LogJoint, Share float64
}

// Paths returns every path of a tiny problem, whose sequence must be possible.
func Paths(p Problem) (paths []Path) {
	l, total := newLattice(p), zero
	for _, joint := range l.paths() {
		total = total.plus(joint)
	}
	for states, joint := range l.paths() {
		paths = append(paths, Path{slices.Clone(states), joint.log(), joint.over(total).float()})
	}
	return paths
}

// Follow returns the log of a path's joint probability with the evidence, and how many rows the path
// explains.
func Follow(p Problem, path []int32) (log float64, explained int) {
	joint, explained := newLattice(p).follow(path)
	return joint.log(), explained
}
