package explain

import (
	"context"
	"fmt"
	"slices"

	"github.com/trellis-go/hmm"
)

// A scoredPath has the factors of P(I), without that of the end.
type scoredPath struct {
	states []int32
	moves  product
	hmm.PathScore
}

func (s *Solution) scorePath(ctx context.Context, states []int32) (scoredPath, error) {
	scores, err := s.model.ScorePaths(ctx, s.data, []hmm.Path{{States: states}})
	if err != nil {
		return scoredPath{}, err
	}
	p := scoredPath{states, product{s.pi[states[0]]}, scores[0]}
	if !s.stepwise() {
		p.moves, err = s.movesWithMemory(ctx, states)
	}
	for t, a := range s.moves {
		p.moves = append(p.moves, a[states[t]][states[t+1]])
	}
	return p, err
}

// movesWithMemory returns the probability of each state given all before it, as the ratio of two
// beginnings of the path. Nothing follows a 0.
func (s *Solution) movesWithMemory(ctx context.Context, states []int32) (moves product, err error) {
	endless, err := hmm.New(s.kind, s.model.Emissions()...)
	if err != nil {
		return nil, err
	}
	for t := 1; t <= s.rows && moves.value() != zero; t++ {
		scores, err := endless.ScorePaths(ctx, Window{0, t}.of(s.data.Columns(), 0), []hmm.Path{{States: states[:t]}})
		if err != nil {
			return nil, err
		}
		moves = append(moves, value(scores[0].LogPath)-moves.value())
	}
	return moves, nil
}

// term shows P(O, I) factor by factor.
func (s *Solution) term(p scoredPath) line {
	moves := slices.Concat(p.moves, s.end(s.rows-1, int(p.states[s.rows-1])))
	emissions := product(tabulate(s.rows, func(t int) value { return s.b[t][p.states[t]] }))
	return equation("P(O, "+numbered(p.states)+")", fmt.Sprint(moves.grouped(), " × ", emissions.grouped()),
		fmt.Sprint(value(p.LogPath), " × ", value(p.LogGivenPath)), value(p.LogJoint))
}
