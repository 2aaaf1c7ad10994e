package explain

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/trellis-go/hmm/internal/display"
)

const (
	mostListed = 81        // paths whose terms are shown
	mostSummed = 1_000_000 // paths that are added up in a moment
)

type enumeration struct {
	paths  float64
	total  value // if there are at most mostSummed paths
	listed []scoredPath
}

func (s *Solution) solveEnumeration(ctx context.Context) error {
	e := &s.enumeration
	if e.paths = math.Pow(float64(s.states), float64(s.rows)); e.paths > mostSummed {
		return nil
	}
	totals, err := s.model.Enumerate(ctx, s.data)
	if err != nil {
		return err
	}
	if e.total = value(totals[0].LogLikelihood); e.paths > mostListed {
		return nil
	}
	for k := range int(e.paths) {
		states := make([]int32, s.rows)
		for t, rest := s.rows-1, k; t >= 0; t, rest = t-1, rest/s.states {
			states[t] = int32(rest % s.states)
		}
		path, err := s.scorePath(ctx, states)
		if err != nil {
			return err
		}
		if path.ImpossibleAt < 0 || !s.sparing() {
			e.listed = append(e.listed, path)
		}
	}
	return nil
}

func (s *Solution) writeEnumeration(d *document) {
	d.say("By definition, $P(O)$ is a sum over every path $I$ of states. " +
		"Each term is the probability of the path, times that of the observations along it.")
	s.rules(d, "P(O) = Σ_I P(I) P(O | I)", "P(I) = π_{i_1} a_{i_1 i_2} … a_{i_{T-1} i_T}", "P(O | I) = b_{i_1}(o_1) b_{i_2}(o_2) … b_{i_T}(o_T)")
	n, rows, e := s.states, s.rows, s.enumeration
	paths := equation("N^T", fmt.Sprintf("%d^{%d}", n, rows), amount(e.paths)).with("paths")
	if s.stepwise() {
		d.work("A term has $2T$ factors. The forward pass does the work that paths have in common only once:", paths,
			equation("(2T - 1) N^T", fmt.Sprintf("%d × %s", 2*rows-1, amount(e.paths)), amount(float64(2*rows-1)*e.paths)).with("multiplications by enumeration"),
			equation("N + N (N+1) (T-1)", fmt.Sprintf("%d + %d×%d×%d", n, n, n+1, rows-1), n+n*(n+1)*(rows-1)).with("multiplications by the forward pass"))
	} else {
		d.work("The factors of $P(I)$ are the probability of each state given all before it, as far as the first that is 0. Each path has a term:", paths)
	}
	if s.ends != nil {
		d.say("Besides those factors, $P(I)$ has that for the end, which only keeps a term or drops it.")
	}
	switch {
	case e.paths > mostSummed:
		d.say("These are too many paths to add up here. The forward pass gives their sum, $P(O) = %v$.", s.likelihood)
		return
	case e.paths > mostListed:
		d.say("The terms are listed for up to %d paths. These were added up one by one, to $P(O) = %v$. The forward pass gives $%v$.", mostListed, e.total, s.likelihood)
		return
	}
	if len(e.listed) > 0 {
		d.work("Each path's term, as $P(O, I) = P(I) × P(O | I)$:", display.Map(e.listed, s.pathTerm)...)
	}
	d.say("The terms add up to $P(O) = %v$. The forward pass gives $%v$.", e.total, s.likelihood)
}

func (s *Solution) pathTerm(p scoredPath) line {
	term := s.term(p)
	if slices.Equal(p.states, s.best.States) {
		return term.with("the best")
	}
	return term
}

// amount writes a whole number in full, while a float64 holds all of its digits.
func amount(x float64) string {
	if x < 1e15 {
		return exact(x)
	}
	return decimal(x)
}
