package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
)

// A wording is what is said of one kind of chain.
type wording struct {
	moving     string // completes "A path starts in state i, and"
	definition string // a formula
	learning   string // where the new moves come from, if that is not worked out
}

func (c chain) wording() wording {
	switch c.kind.(type) {
	case hmm.Logit:
		return wording{"moves from $i$ at step $t$ to $j$ with probability $a_{ij}(t)$",
			"a_{ij}(t) = P(i_{t+1} = j | i_t = i)",
			"No formula gives the best $A$ and effects. They take one step of Newton's method, towards those that best explain the expected moves $ξ$."}
	case hmm.SecondOrder:
		return wording{"makes its first move, from $i$ to $j$, with probability $a_{ij}$. Later it moves to $j$ after $h$ and then $i$ with probability $a_{hij}$",
			"a_{hij} = P(i_{t+1} = j | i_{t-1} = h, i_t = i)",
			"Each new row is in proportion to expected counts: of the first move for $a_{ij}$, and of three successive states for $a_{hij}$. A row without any stays as it is."}
	case hmm.SemiMarkov:
		return wording{"stays for a random number of steps. When a stay in $i$ ends, the next is in $j$ with probability $a_{ij}$",
			"a_{ij} = P(i_{t+1} = j | i_t = i, i_{t+1} ≠ i)",
			"The new $A$ comes from the expected moves $ξ$ between different states, and the stays' new parameters from the expected number of stays of each length."}
	}
	return wording{moving: "moves from $i$ to $j$ with probability $a_{ij}$", definition: "a_{ij} = P(i_{t+1} = j | i_t = i)"}
}

// departures says, in paragraphs of prose, where the chain departs from the textbook's.
func (s *Solution) departures() (notes []string) {
	if !s.stepwise() {
		notes = append(notes, "The next state depends on more than the present one, so the textbook's step-by-step sums over single states do not hold, and are left out.")
	}
	if s.ends != nil {
		notes = append(notes, fmt.Sprintf("A path must end in state %s. So the last step has one more factor, which is 1 there and 0 in any other state. "+
			"It is part of $α_T$, $δ_T$ and each $β$ before the last, and $P(O)$ is the probability of the observations together with such an end.",
			strings.Join(display.Map(s.ends, ordinal[int]), " or ")))
	}
	return notes
}

var byTheStep = strings.NewReplacer("a_{ij}", "a_{ij}(t)", "a_{i_1 i_2}", "a_{i_1 i_2}(1)", "a_{i_{T-1} i_T}", "a_{i_{T-1} i_T}(T-1)")

// rules adds the textbook's formulas as they are for this chain. If it is not stepwise, those with a move are left out.
func (s *Solution) rules(d *document, textbook ...string) {
	if !s.stepwise() {
		textbook = slices.DeleteFunc(textbook, func(rule string) bool { return strings.Contains(rule, " a_{") })
	} else if !s.plain() {
		textbook = display.Map(textbook, byTheStep.Replace)
	}
	if len(textbook) == 0 {
		return
	}
	d.add(formulas(textbook))
	if s.ends != nil && strings.Contains(strings.Join(textbook, " "), "b_j(o_{t+1})") {
		d.say("At the last step, the factor for the end follows $b$.")
	}
}

// ifStepwise keeps prose that tells of the recursions only if they hold.
func (s *Solution) ifStepwise(prose string) string {
	if s.stepwise() {
		return prose
	}
	return ""
}

// writeChain shows the parameters of a chain, as it is or after the update.
func (s *Solution) writeChain(d *document, c chain) {
	start := series{"$π_i$", func(i int) string { return c.pi[i].String() }}
	d.add(s.byState(slices.Insert(each("$"+s.towards("a", "i")+"$", c.a), 0, start)...))
	switch kind := c.kind.(type) {
	case hmm.Logit:
		for k, x := range kind.Covariates {
			d.say("The covariate $x_{%d}$ is %s, with the center $c_{%[1]d} = %[3]s$ and these effects:", k+1, literal(x.Column), located(x.Center, x.Spread))
			d.add(s.byState(tabulate(s.states, func(j int) series {
				return series{fmt.Sprintf("$"+s.towards("θ", "i")+"(%d)$", j+1, k+1), func(i int) string { return decimal(x.Effects[i][j]) }}
			})...))
		}
	case hmm.SecondOrder:
		d.say("That $A$ is for the first move. These are for the later ones, after state $h$ and then $i$:")
		d.add(s.stacked("$h$", "$"+s.towards("a", "h", "i")+"$", display.Map(kind.After, func(matrix [][]float64) [][]value {
			return display.Map(matrix, func(row []float64) []value { return display.Map(row, valueOf) })
		})))
	case hmm.SemiMarkov:
		d.say("That $A$ says where a stay leads; a state that leads to itself is never left. The number of a stay's steps after its first %s "+
			"A stay's chance to end at a step is the share of that length among all that are at least as long. "+
			"From %s on that chance is constant, and such as to keep the mean.", family(kind.Stays), display.Count(kind.Longest, "step"))
		s.writeByName(d, kind.Stays)
	}
}

// writeMatrices shows what covariates make of A.
func (s *Solution) writeMatrices(d *document) {
	d.say("The table of $a_{ij}$ holds where each covariate is at its center. The move from step $t$ has the covariates of the step that it leads to, " +
		"and each row of its matrix is scaled to add up to 1.")
	d.add(formulas{"a_{ij}(t) ∝ a_{ij} exp(Σ_k θ_{ij}(k) (x_k(t+1) - c_k))"})
	if s.rows > 1 {
		d.add(s.stacked("$t$", "$"+s.towards("a", "i")+"(t)$", s.moves))
	}
}
