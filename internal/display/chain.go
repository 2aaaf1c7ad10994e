package display

import "github.com/trellis-go/hmm"

// A Chance is an outcome, by its index, with a probability above 0.
type Chance struct {
	Outcome     int
	Probability float64
}

// ChancesOf returns the chances in each row of probabilities.
func ChancesOf(rows [][]float64) [][]Chance {
	chances := make([][]Chance, len(rows))
	for i, row := range rows {
		for k, p := range row {
			if p > 0 {
				chances[i] = append(chances[i], Chance{k, p})
			}
		}
	}
	return chances
}

// PartsOf returns a chain's start, which is nil if it is stationary, and the moves from each state
// that its Transitions or Edges have.
func PartsOf(chain hmm.Chain, states int) (start []float64, moves [][]Chance) {
	switch chain := chain.(type) {
	case hmm.Matrix:
		start, moves = chain.Start, ChancesOf(chain.Transitions)
	case hmm.Logit:
		start, moves = chain.Start, ChancesOf(chain.Transitions)
	case hmm.SecondOrder:
		start, moves = chain.Start, ChancesOf(chain.Transitions)
	case hmm.SemiMarkov:
		start, moves = chain.Start, ChancesOf(chain.Transitions)
	case hmm.Ending:
		return PartsOf(chain.Chain, states)
	case hmm.Sparse:
		start, moves = chain.Start, make([][]Chance, states)
		for _, e := range chain.Edges {
			moves[e.From] = append(moves[e.From], Chance{e.To, e.Probability})
		}
	}
	return start, moves
}

// ExpectedStays takes a chain without its ending. It returns nil if they depend on the state before.
func ExpectedStays(chain hmm.Chain, moves [][]Chance) []float64 {
	switch chain := chain.(type) {
	case hmm.SecondOrder:
		return nil
	case hmm.SemiMarkov:
		stays, _ := chain.MeanStays() // a model's chain is valid
		return stays
	}
	stays := make([]float64, len(moves))
	for i, row := range moves {
		leaving := 0.0 // 1 - P(stay) would lose the digits of a sticky state
		for _, move := range row {
			if move.Outcome != i {
				leaving += move.Probability
			}
		}
		stays[i] = 1 / leaving
	}
	return stays
}

// WithoutEnding parts a chain from its end states, which are nil if it has none.
func WithoutEnding(c hmm.Chain) (kind hmm.Chain, ends []int) {
	if ending, ok := c.(hmm.Ending); ok {
		return ending.Chain, ending.States
	}
	return c, nil
}
