package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/internal/display"
)

// An update is the model after one step of Baum-Welch, or the reason why there is none.
type update struct {
	refusal *hmm.ModelError
	chain
	emissions  []hmm.Emission
	warnings   []hmm.Warning
	likelihood value
}

func (s *Solution) solveUpdate(ctx context.Context) error {
	if !s.possible() || s.stationary {
		return nil
	}
	statistics, err := s.model.Expect(ctx, s.data)
	if err != nil {
		return err
	}
	next, warnings, err := s.model.Maximize(statistics)
	if refusal, ok := errors.AsType[*hmm.ModelError](err); ok {
		s.update.refusal = refusal
		return nil
	} else if err != nil {
		return err
	}
	scores, err := next.Score(ctx, s.data)
	if err != nil {
		return err
	}
	s.update = update{emissions: next.Emissions(), warnings: warnings, likelihood: value(scores[0].LogLikelihood)}
	s.update.chain, err = chainOf(next)
	return err
}

func (u update) warns(kind hmm.WarningKind, state int, column string) bool {
	return slices.Contains(u.warnings, hmm.Warning{Kind: kind, State: state, Column: column})
}

func (s *Solution) writeUpdate(d *document) {
	d.say("If the states were seen, the model could be estimated by counting. They are not, so Baum-Welch uses expected counts. " +
		"Given $O$, the probability of state $i$ at step $t$ is $γ_t(i)$, and that of a move from there to $j$ is $ξ_t(i,j)$. " +
		"Their sums over $t$ are the expected visits and moves.")
	rules := formulas{"new π_i = γ_1(i)"}
	if s.plain() {
		rules = append(rules, "n_i = Σ_{t=1}^{T-1} γ_t(i)", "new a_{ij} = (Σ_{t=1}^{T-1} ξ_t(i,j)) / n_i")
	}
	d.add(rules)
	switch refusal := s.update.refusal; {
	case !s.possible():
		d.say("%s There is no posterior to count with, and so no update.", s.death())
		return
	case s.stationary:
		d.say("This model has no such update. Its start is the stationary distribution, which changes with $A$, " +
			"so the counts alone do not give the best $A$, and training has to search for it. " +
			"Write the start as probabilities to see an update.")
		return
	case refusal != nil:
		d.say("This model cannot be updated: %s.", literal(refusal.Error()))
		return
	}
	d.work("The start:", tabulate(s.states, func(i int) line {
		return estimate(s.gamma[0][i], s.update.pi[i], fmt.Sprintf("new π_{%d}", i+1), at("γ", 0, i))
	})...)
	if s.plain() {
		for i := range s.states {
			s.writeMoves(d, i)
		}
	} else {
		d.say("%s", s.wording().learning)
	}
	d.say("The new $π$ and $A$:")
	s.writeChain(d, s.update.chain)
	for k, f := range s.factors {
		s.writeEmissionUpdate(d, f, s.update.emissions[k])
	}
	d.work(s.promise()+" Training repeats it until the gain is small:",
		equation("P(O)", s.likelihood).with("before"), equation("new P(O)", s.update.likelihood).with("after"))
}

// promise says what an update does to P(O). Only one that is worked out here is sure to be exact.
func (s *Solution) promise() string {
	other := func(f factor) bool {
		return !is[emit.Categorical](f.emission) && !is[emit.Gaussian](f.emission) && !is[emit.Poisson](f.emission)
	}
	if s.plain() && !slices.ContainsFunc(s.factors, other) {
		return "An update never lowers $P(O)$."
	}
	return "An update does not lower $P(O)$, unless a numerical step in it goes too far and has to be shortened."
}

func (s *Solution) writeMoves(d *document, i int) {
	if s.update.warns(hmm.NoMoves, i, "") {
		d.say("State %d is expected to make no move, or next to none, so its row of $A$ stays as it is.", i+1)
		return
	}
	visits := s.visits(i, s.rowsWhere(func(t int) bool { return t < s.rows-1 }))
	lines := []line{equation(fmt.Sprintf("n_{%d}", i+1), visits, visits.value())}
	for j := range s.states {
		if moves := s.shown(display.Map(s.xi, func(xi [][]value) product { return product{xi[i][j]} })); len(moves) > 0 {
			lines = append(lines, quotient("new a"+s.move(i, j), moves, visits.value(), s.update.a[i][j]))
		}
	}
	d.work(fmt.Sprintf("The moves from state %d:", i+1), lines...)
}

// visits returns the expected number of these steps that are spent in a state.
func (s *Solution) visits(i int, rows []int) sum {
	return s.shown(display.Map(rows, func(t int) product { return product{s.gamma[t][i]} }))
}

// quotient shows a new parameter as an expected count divided by another.
func quotient(name string, count sum, total, parameter value) line {
	return estimate(count.value()-total, parameter, name, fmt.Sprint(count.grouped(), " / ", total), fmt.Sprint(count.value(), " / ", total))
}

// estimate ends an equation with the new model's parameter. Training does not keep the tiniest counts
// exact, and then the line has both what the arithmetic gives and what the model holds.
func estimate(worked, parameter value, sides ...any) line {
	if worked.near(parameter, 1e-7) {
		return equation(append(sides, parameter)...)
	}
	return equation(append(sides, worked)...).with(fmt.Sprintf("too small to matter: training takes $%v$", parameter))
}
