package explain

import (
	"fmt"
	"slices"
)

// through is the probability of O with state i at t.
func (s *Solution) through(t, i int) product { return product{s.alpha[t][i], s.beta[t][i]} }

// along is the probability of O with a move from i at t to j.
func (s *Solution) along(t, i, j int) product {
	return append(product{s.alpha[t][i]}, s.onward(t, i, j)...)
}

func (s *Solution) writePosterior(d *document) {
	d.say("Given all observations, $γ_t(i)$ is the probability of state $i$ at step $t$, and $ξ_t(i,j)$ is that of state $i$ " +
		"at step $t$ and state $j$ at the next. The forward $α$ covers the observations so far, and the backward $β$ the rest.")
	s.rules(d, "γ_t(i) = α_t(i) β_t(i) / P(O)", "ξ_t(i,j) = α_t(i) a_{ij} b_j(o_{t+1}) β_{t+1}(j) / P(O)")
	if !s.possible() {
		d.say("%s Nothing can be divided by that, and there is no posterior.", s.death())
		return
	}
	share := func(name string, part product, result value) line {
		return equation(name, fmt.Sprint(part, " / ", s.likelihood), result)
	}
	d.say("First $γ$, with $P(O) = %v$. At each step its values add up to 1.", s.likelihood)
	for t := range s.rows {
		d.work(fmt.Sprintf("At $t = %d$:", t+1), tabulate(s.states, func(i int) line {
			return share(at("γ", t, i), s.through(t, i), s.gamma[t][i])
		})...)
	}
	likeliest := series{"likeliest", func(t int) string { return ordinal(s.pointwise.States[t]) }}
	d.add(s.byStep(s.rows, append(each("$γ_t(%d)$", s.gamma), likeliest)...))
	s.writePointwise(d)
	if s.rows == 1 {
		d.say("A single observation has no move, so there is no $ξ$.")
		return
	}
	d.say("Then $ξ$. At each step its values add up to 1, and those from state $i$ add up to $γ_t(i)$.")
	for t := range s.moves {
		var lines []line
		for i, row := range s.xi[t] {
			for j, v := range row {
				if v != zero || !s.sparing() {
					lines = append(lines, share(fmt.Sprintf("ξ_{%d}(%d,%d)", t+1, i+1, j+1), s.along(t, i, j), v))
				}
			}
		}
		d.work(s.step(t, t+1), lines...)
	}
	if !s.sparing() || !s.stepwise() {
		d.add(s.stacked("$t$", "$ξ_t(i,%d)$", s.xi))
	}
}

func (s *Solution) writePointwise(d *document) {
	path := s.pointwise.States
	prose := "The likeliest state of each step gives the pointwise path: " + s.named(path) + "."
	for t, i := range path {
		if tied := tieOf(s.gamma[t], i); tied != "" {
			prose += fmt.Sprintf(" At $t = %d$, %s, and the lowest is taken.", t+1, tied)
		}
	}
	if slices.Equal(path, s.best.States) {
		d.say("%s Here it is also the best path as a whole, which the Viterbi algorithm finds.", prose)
		return
	}
	for t, a := range s.moves {
		if i, j := int(path[t]), int(path[t+1]); a[i][j] == zero {
			d.say("%s This path is impossible: it moves from state %d at $t = %d$ to state %d, but $a%s = 0$. "+
				"Each step was chosen without regard to its neighbours. The Viterbi algorithm finds a path that is possible.", prose, i+1, t+1, j+1, s.move(i, j))
			return
		}
	}
	d.say("%s It gets the most steps right on average. As a whole it has $P(O, I) = %v$, and the Viterbi algorithm's path has $%v$.",
		prose, value(s.pointwise.LogProbability), value(s.best.LogProbability))
}

func (s *Solution) writeCheck(d *document) {
	if s.stepwise() {
		d.say("Every path is in some state at step $t$, and makes some move after it unless $t = T$. " +
			"So a sum over the states and a sum over the moves must both give $P(O)$, at every $t$. This tests the forward $α$ against the backward $β$.")
	} else {
		d.say("Every path is in some state at step $t$, so a sum over the states must give $P(O)$ at every $t$.")
	}
	s.rules(d, "S_t = Σ_i α_t(i) β_t(i) = P(O)", "M_t = Σ_i Σ_j α_t(i) a_{ij} b_j(o_{t+1}) β_{t+1}(j) = P(O)")
	byStates, byMoves, agree := make([]string, s.rows), slices.Repeat([]string{"-"}, s.rows), true
	for t := range s.rows {
		var lines []line
		check := func(letter string, terms sum) string {
			total := terms.value()
			agree = agree && total.near(s.likelihood, 1e-9)
			lines = append(lines, equation(fmt.Sprintf("%s_{%d}", letter, t+1), s.shown(terms), total))
			return total.String()
		}
		byStates[t] = check("S", tabulate(s.states, func(i int) product { return s.through(t, i) }))
		if t < len(s.moves) {
			byMoves[t] = check("M", tabulate(s.states*s.states, func(k int) product { return s.along(t, k/s.states, k%s.states) }))
		}
		d.work(fmt.Sprintf("At $t = %d$:", t+1), lines...)
	}
	sums := []series{{"$S_t$", func(t int) string { return byStates[t] }}}
	if s.stepwise() {
		sums = append(sums, series{"$M_t$", func(t int) string { return byMoves[t] }})
	}
	d.add(s.byStep(s.rows, append(sums, series{"$P(O)$", func(int) string { return s.likelihood.String() }})...))
	if agree {
		d.say("Every sum agrees with $P(O)$ from the forward pass.")
	} else {
		d.say("Not every sum agrees with $P(O)$ from the forward pass, so these numbers cannot be trusted.")
	}
}
