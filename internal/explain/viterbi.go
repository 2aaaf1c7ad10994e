package explain

import (
	"fmt"
	"strings"

	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/internal/trellis"
)

// tie is the share by which two values may differ and count as equal, as they do in the library.
const tie = trellis.Tie

// detour is why ψ does not trace the best path of a chain that is not stepwise.
const detour = "The best path need not follow the pointers $ψ$: a way into a state that is not the best so far may have the better future."

func (s *Solution) writeViterbi(d *document) {
	d.say("Of all paths that are in state $i$ at step $t$, one is the most probable together with the first $t$ observations. "+
		"Its probability is $δ_t(i)$, and the back pointer $ψ_t(i)$ is its state one step earlier.%s", s.ifStepwise(" A tie goes to the lowest state."))
	s.rules(d, "δ_1(i) = π_i b_i(o_1)", "δ_{t+1}(j) = (max_i δ_t(i) a_{ij}) b_j(o_{t+1})", "ψ_{t+1}(j) = argmax_i δ_t(i) a_{ij}")
	s.firstStep(d, "δ", s.delta)
	for t := 1; t < s.lived() && s.stepwise(); t++ {
		var lines []line
		for j := range s.states {
			offers := s.arrivals(s.delta, t, j)
			lines = append(lines,
				equation(at("δ", t, j), fmt.Sprint(s.largest(offers), " × ", s.gives(t, j)), s.delta[t][j]),
				s.choice(at("ψ", t, j), offers, s.pointer(t, j)))
		}
		d.work(s.step(t, t), lines...)
	}
	pointers := tabulate(s.states, func(j int) series {
		return series{fmt.Sprintf("$ψ_t(%d)$", j+1), func(t int) string {
			if s.pointer(t, j) < 0 {
				return "-"
			}
			return ordinal(s.psi[t][j])
		}}
	})
	d.add(s.byStep(s.lived(), append(each("$δ_t(%d)$", s.delta), pointers...)...))
	if s.possible() {
		s.writeTraceBack(d)
	} else {
		d.say("%s There is no best path.", s.death())
	}
}

// pointer returns ψ, or -1 if there is none.
func (s *Solution) pointer(t, j int) int32 {
	if s.vacant(t, j) {
		return -1
	}
	return s.psi[t][j]
}

func (s *Solution) writeTraceBack(d *document) {
	path, ends := s.best.States, s.lastRow(s.delta)
	state := func(t int) string { return fmt.Sprintf("i_{%d}*", t+1) }
	d.work("The best path $I*$ ends where the last row of $δ$ is largest. That value is its probability $P* = P(O, I*)$:",
		equation("P*", s.largest(ends), value(s.best.LogProbability)), s.choice(state(s.rows-1), ends, path[s.rows-1]))
	if !s.stepwise() {
		d.say("%s", detour)
		d.work("The best path is "+s.named(path)+". Its factors are those of $P(I)$, with the probability of each state given all before it, and then each $b$:", s.term(s.bestFactors))
		return
	}
	var back []line
	for t := s.rows - 1; t > 0; t-- {
		back = append(back, equation(state(t-1), at("ψ", t, int(path[t])), ordinal(path[t-1])))
	}
	if len(back) > 0 {
		d.work("Trace it back along the pointers:", back...)
	}
	d.work("So the best path is "+s.named(path)+":", equation("I*", numbered(path)))
}

func (s *Solution) largest(offers sum) string { return "max(" + s.shown(offers).joined(", ") + ")" }

// choice shows which state has made the best offer, and which others have made as good a one.
func (s *Solution) choice(name string, offers sum, chosen int32) line {
	if chosen < 0 {
		return line{name, "none: no path leads here"}
	}
	var listed []string
	values := display.Map(offers, product.value)
	for i, v := range values {
		if !s.sparing() {
			listed = append(listed, v.String())
		} else if v != zero {
			listed = append(listed, fmt.Sprintf("%d: %v", i+1, v)) // its place no longer tells the state
		}
	}
	return equation(name, "argmax("+strings.Join(listed, ", ")+")", ordinal(chosen)).with(tieOf(values, chosen))
}

// tieOf names the states whose value is that of the chosen one, or returns "" if it stands alone.
func tieOf(values []value, chosen int32) string {
	var equal []string
	for i, v := range values {
		if v.near(values[chosen], tie) && !v.vast() {
			equal = append(equal, ordinal(i))
		}
	}
	if last := len(equal) - 1; last > 0 {
		return "states " + strings.Join(equal[:last], ", ") + " and " + equal[last] + " tie"
	}
	return ""
}

func (s *Solution) writeCompare(d *document) {
	d.say("Both $α_t(i)$ and $δ_t(i)$ are about the paths that reach state $i$ at step $t$, each with the first $t$ observations. " +
		"The first adds up their probabilities, and the second keeps only the largest. So $δ_t(i) ≤ α_t(i)$, and at $t = 1$ they are equal.")
	s.rules(d, "α_{t+1}(j) = (Σ_i α_t(i) a_{ij}) b_j(o_{t+1})", "δ_{t+1}(j) = (max_i δ_t(i) a_{ij}) b_j(o_{t+1})")
	var pairs []series
	deltas := each("$δ_t(%d)$", s.delta)
	for i, alpha := range each("$α_t(%d)$", s.alpha) {
		pairs = append(pairs, alpha, deltas[i])
	}
	d.add(s.byStep(s.lived(), pairs...))
	if !s.possible() {
		d.say("%s There is no best path.", s.death())
		return
	}
	if !s.stepwise() && s.likelihood.vast() {
		d.say("The best path is %s. Its share of $P(O)$ is lost in the rounding of such small numbers.", s.named(s.best.States))
		return
	}
	best, share := value(s.best.LogProbability), s.bestShare()
	d.work("At the end, the sum is over all paths, and the largest is that of the best path $I*$:",
		equation("P(O)", s.shown(s.lastRow(s.alpha)), s.likelihood),
		equation("P*", s.largest(s.lastRow(s.delta)), best),
		equation("P(I* | O)", "P* / P(O)", fmt.Sprint(best, " / ", s.likelihood), share))
	d.say("So the best path holds %v%% of $P(O)$. It is %s.", share+valueOf(100), s.named(s.best.States))
}

// bestShare is P*/P(O). After a far outlier their logs are too large to have a difference, so it is taken
// from γ and ξ where the chain allows that.
func (s *Solution) bestShare() value {
	if !s.stepwise() {
		return value(s.best.LogProbability) - s.likelihood
	}
	path := s.best.States
	share := s.gamma[0][path[0]]
	for t, xi := range s.xi {
		share += xi[path[t]][path[t+1]] - s.gamma[t][path[t]]
	}
	return share
}
