package oracle

// Solve answers a problem by the forward, backward and Viterbi recursions (Rabiner 1989).
func Solve(p Problem) Answer {
	l := newLattice(p)
	alpha := l.forward()
	total := one
	for t := range alpha {
		total = zero
		for _, joint := range alpha[t] {
			total = total.plus(joint)
		}
		if total.isZero() {
			return impossibleAt(t)
		}
	}

	beta := l.backward()
	visits, moves := filled(l.rows, l.states, zero), filled(l.states, l.states, zero)
	for t := range l.rows {
		for j := range l.states {
			visits[t][j] = alpha[t][j].times(beta[t][j])
			if t == 0 {
				continue
			}
			onward := l.densities[t][j].times(beta[t][j])
			for i := range l.states {
				moves[i][j] = moves[i][j].plus(alpha[t-1][i].times(l.transitions[i][j]).times(onward))
			}
		}
	}
	return l.answer(total, visits, moves, l.viterbi())
}

// forward returns alpha[t][j] = P(rows up to t, state j at t).
func (l lattice) forward() [][]weight {
	alpha := filled(l.rows, l.states, zero)
	for t := range l.rows {
		for j := range l.states {
			predicted := l.start[j]
			if t > 0 {
				predicted = zero
				for i := range l.states {
					predicted = predicted.plus(alpha[t-1][i].times(l.transitions[i][j]))
				}
			}
			alpha[t][j] = predicted.times(l.densities[t][j])
		}
	}
	return alpha
}

// backward returns beta[t][i] = P(rows after t | state i at t).
func (l lattice) backward() [][]weight {
	beta := filled(l.rows, l.states, one)
	for t := l.rows - 2; t >= 0; t-- {
		for i := range l.states {
			beta[t][i] = zero
			for j := range l.states {
				beta[t][i] = beta[t][i].plus(l.transitions[i][j].times(l.densities[t+1][j]).times(beta[t+1][j]))
			}
		}
	}
	return beta
}

// maximal returns delta[t][j], the best path's probability into state j at t, and where that path is at t-1.
func (l lattice) maximal() (delta [][]weight, back [][]int32) {
	delta, back = filled(l.rows, l.states, zero), filled(l.rows, l.states, int32(0))
	arriving := make([]weight, l.states)
	for t := range l.rows {
		for j := range l.states {
			best := l.start[j]
			if t > 0 {
				for i := range l.states {
					arriving[i] = delta[t-1][i].times(l.transitions[i][j])
				}
				back[t][j] = firstBest(arriving)
				best = arriving[back[t][j]]
			}
			delta[t][j] = best.times(l.densities[t][j])
		}
	}
	return delta, back
}

// viterbi returns the most probable path.
func (l lattice) viterbi() []int32 {
	delta, back := l.maximal()
	path := make([]int32, l.rows)
	for t := l.rows - 1; t >= 0; t-- {
		if t == l.rows-1 {
			path[t] = firstBest(delta[t])
		} else {
			path[t] = back[t+1][path[t+1]]
		}
	}
	return path
}

func firstBest(weights []weight) int32 {
	best := 0
	for i := 1; i < len(weights); i++ {
		if weights[i].beats(weights[best]) {
			best = i
		}
	}
	return int32(best)
}
