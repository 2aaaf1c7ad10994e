package report

import (
	"context"
	"math"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
)

// A stayPlot has the share of a state's stays that last at least so many rows.
type stayPlot struct {
	Stays    int      `json:"stays"`
	Lengths  []int    `json:"lengths"`
	Observed decimals `json:"observed"`
	Expected decimals `json:"expected"`
}

// A stay is cut short if its sequence ends in it.
type stay struct {
	rows   int
	before int32 // the state; -1 at the start
	cut    bool
}

// stayPaths are drawn from the posterior, since the best ones have too few short stays. That takes memory, so it may be for
// only the first rows. If those show that the best paths lack few, it returns those, of all rows.
func (s *study) stayPaths(ctx context.Context) (paths []hmm.Path, origin string, err error) {
	const mostCells = 1 << 21
	m, d := s.Model, firstRows(s.Data, mostCells/s.Model.Nodes())
	if s.ends != nil && d != s.Data { // which may stop short of an end state
		if m, err = hmm.New(s.chain, m.Emissions()...); err != nil {
			return nil, "", err
		}
	}
	draws, err := m.DrawPaths(ctx, d, 1, 1, hmm.Threads(s.Threads))
	if err != nil {
		return nil, "", err
	}
	drawn, best := 0, 0
	for k, draw := range draws {
		paths = slices.AppendSeq(paths, draw)
		drawn, best = drawn+changes(paths[k].States), best+changes(s.paths[k].States[:len(paths[k].States)])
	}
	switch origin = "one path, drawn at random given the data"; {
	case d == s.Data:
		return paths, origin, nil
	case drawn <= best+best/20:
		return s.paths, "the best path", nil
	}
	return paths, origin + english.Sprintf(", in the first %d rows", d.Rows()), nil
}

func changes(states []int32) (count int) {
	for t := 1; t < len(states); t++ {
		if states[t] != states[t-1] {
			count++
		}
	}
	return count
}

func (s *study) stayPlots(paths []hmm.Path) (plots []stayPlot) {
	stays := make([][]stay, len(s.states))
	for _, path := range paths {
		for start, end, before := 0, 0, int32(-1); start < len(path.States); start, before = end, path.States[start] {
			for end < len(path.States) && path.States[end] == path.States[start] {
				end++
			}
			i := s.shownAs[path.States[start]]
			stays[i] = append(stays[i], stay{end - start, before, end == len(path.States)})
		}
	}
	chain := s.chain
	_, moves := display.PartsOf(chain, len(s.shownAs))
	for i, st := range s.own() {
		plots = append(plots, newStayPlot(stays[i], lasting(chain, st.index, moves[st.index], stays[i])))
	}
	return plots
}

// newStayPlot is Kaplan and Meier's estimate, for which a stay that is cut short counts as far as it goes.
func newStayPlot(stays []stay, expected func(rows int) float64) (p stayPlot) {
	const points = 150
	if p.Stays = len(stays); p.Stays == 0 {
		return p
	}
	slices.SortFunc(stays, func(a, b stay) int { return a.rows - b.rows })
	longest, share := stays[len(stays)-1-len(stays)/500].rows+1, 1.0
	for rows := 1; rows < longest+ceilDiv(longest, points); rows += ceilDiv(longest, points) {
		for len(stays) > 0 && stays[0].rows < rows {
			alike, ended := 0, 0
			for ; alike < len(stays) && stays[alike].rows == stays[0].rows; alike++ {
				if !stays[alike].cut {
					ended++
				}
			}
			if ended > 0 {
				share *= 1 - float64(ended)/float64(len(stays)-(alike-ended))
			}
			stays = stays[alike:]
		}
		p.Lengths, p.Observed, p.Expected = append(p.Lengths, rows), append(p.Observed, share), append(p.Expected, expected(rows))
	}
	return p
}

// lasting returns the probability that a stay in a state lasts at least so many rows.
func lasting(chain hmm.Chain, state int, moves []display.Chance, stays []stay) func(rows int) float64 {
	again := 0.0
	if k := slices.IndexFunc(moves, func(c display.Chance) bool { return c.Outcome == state }); k >= 0 {
		again = moves[k].Probability
	}
	switch c := chain.(type) {
	case hmm.SecondOrder:
		second := 0.0
		for _, each := range stays {
			if each.before < 0 {
				second += again / float64(len(stays))
			} else {
				second += c.After[each.before][state][state] / float64(len(stays))
			}
		}
		return func(rows int) float64 {
			if rows == 1 {
				return 1
			}
			return second * math.Pow(c.After[state][state][state], float64(rows-2))
		}
	case hmm.SemiMarkov:
		if again == 0 {
			return lastingBy(c, state)
		}
	}
	return func(rows int) float64 { return math.Pow(again, float64(rows-1)) }
}

// lastingBy goes by the durations, which count a stay's rows after its first.
func lastingBy(c hmm.SemiMarkov, state int) func(rows int) float64 {
	var parts []hmm.Marginal
	density, _ := c.Stays.Compile(len(c.Start)) // a model's are valid
	if describer, ok := density.(hmm.Describer); ok {
		parts = describer.Marginals(0, state, []float64{0})
	}
	return func(rows int) (share float64) {
		if parts == nil {
			return math.NaN()
		}
		for _, part := range parts {
			share += part.Weight * (1 - part.CDF(float64(rows-2)))
		}
		return share
	}
}
