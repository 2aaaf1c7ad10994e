package explain

import (
	"fmt"
	"slices"

	"github.com/trellis-go/hmm/internal/display"
)

// lived returns the number of steps up to and with the one at which the last path ends.
func (s *Solution) lived() int {
	if s.possible() {
		return s.rows
	}
	return s.impossibleAt + 1
}

// death says why a sequence has probability 0.
func (s *Solution) death() string {
	t := s.impossibleAt
	cause := "no path leads to a state that can give it"
	if slices.Max(s.b[t]) == zero {
		cause = "no state can give it"
	} else if t == 0 {
		cause = "no path starts in a state that can give it"
	}
	if s.ends != nil && t == s.rows-1 && slices.Max(s.b[t]) != zero {
		cause += " and in which a path may end"
	}
	return fmt.Sprintf("At $t = %d$ the observation is %s, and %s. So $P(O) = 0$.", t+1, s.observation(t), cause)
}

func (s *Solution) starts(i int) product { return append(product{s.pi[i]}, s.gives(0, i)...) }

// onward is the probability of a move from i at t to j, and of all that follows.
func (s *Solution) onward(t, i, j int) product {
	return slices.Concat(product{s.moves[t][i][j]}, s.gives(t+1, j), product{s.beta[t+1][j]})
}

// firstStep is the same for α and δ.
func (s *Solution) firstStep(d *document, letter string, table [][]value) {
	d.work(s.step(0, 0), tabulate(s.states, func(i int) line {
		return equation(at(letter, 0, i), s.starts(i), table[0][i])
	})...)
}

// arrivals returns what each state at the step before offers state j at t, from α or δ.
func (s *Solution) arrivals(table [][]value, t, j int) sum {
	return tabulate(s.states, func(i int) product { return product{table[t-1][i], s.moves[t-1][i][j]} })
}

func (s *Solution) lastRow(table [][]value) sum {
	return display.Map(table[s.rows-1], func(v value) product { return product{v} })
}

func (s *Solution) writeForward(d *document) {
	d.say("The forward variable $α_t(i)$ is the probability of the first $t$ observations together with state $i$ at step $t$.%s",
		s.ifStepwise(" To reach state $j$, add up the ways in from every state. Then multiply by the probability that $j$ gives the next observation."))
	s.rules(d, "α_1(i) = π_i b_i(o_1)", "α_{t+1}(j) = (Σ_i α_t(i) a_{ij}) b_j(o_{t+1})", "P(O) = Σ_i α_T(i)")
	s.firstStep(d, "α", s.alpha)
	for t := 1; t < s.lived() && s.stepwise(); t++ {
		d.work(s.step(t, t), tabulate(s.states, func(j int) line {
			return equation(at("α", t, j), fmt.Sprint(s.shown(s.arrivals(s.alpha, t, j)).grouped(), " × ", s.gives(t, j)), s.alpha[t][j])
		})...)
	}
	d.add(s.byStep(s.lived(), each("$α_t(%d)$", s.alpha)...))
	if !s.possible() {
		d.say("%s Every later $α$ is 0 too.", s.death())
		return
	}
	d.work("The path must end in some state, so add up the last row:",
		equation("P(O)", s.shown(s.lastRow(s.alpha)), s.likelihood),
		equation("log P(O)", decimal(denoised(float64(s.likelihood), 1))).with("the natural log"))
}

func (s *Solution) writeBackward(d *document) {
	const definition = "The backward variable $β_t(i)$ is the probability of the observations after step $t$, given state $i$ at step $t$"
	if s.stepwise() {
		d.say("%s. It is computed from the end. Each term is a move to a state $j$, the observation there, and all that follows it.", definition)
		s.writeBackwardSteps(d)
	} else {
		d.say("%s and the observations so far, which tell of the earlier states.", definition)
	}
	if slices.Contains(slices.Concat(s.alpha...), zero) && !s.plain() {
		d.say("Where $α$ is 0 no path passes, so $β$ is not needed, and 0 stands in for it.")
	}
	d.add(s.byStep(s.rows, each("$β_t(%d)$", s.beta)...))
	starts := s.overStates(func(i int) product { return append(s.starts(i), s.beta[0][i]) })
	d.work("Last come the start and $o_1$ = "+s.observation(0)+":", equation("P(O)", starts, s.byBackward))
	if !s.possible() {
		d.say("%s", s.death())
	}
}

func (s *Solution) writeBackwardSteps(d *document) {
	s.rules(d, "β_T(i) = 1", "β_t(i) = Σ_j a_{ij} b_j(o_{t+1}) β_{t+1}(j)", "P(O) = Σ_i π_i b_i(o_1) β_1(i)")
	step := func(t, i int, terms ...any) line {
		if s.vacant(t, i) {
			return line{at("β", t, i), "not needed: no path is here"}
		}
		return equation(slices.Concat([]any{at("β", t, i)}, terms, []any{s.beta[t][i]})...)
	}
	d.work(fmt.Sprintf("At $t = %d$, nothing is left to observe:", s.rows), tabulate(s.states, func(i int) line { return step(s.rows-1, i) })...)
	for t := s.rows - 2; t >= 0; t-- {
		d.work(s.step(t, t+1), tabulate(s.states, func(i int) line {
			return step(t, i, s.overStates(func(j int) product { return s.onward(t, i, j) }))
		})...)
	}
}
