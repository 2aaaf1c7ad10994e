package hmm

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
	"github.com/trellis-go/hmm/internal/trellis"
)

// Logit is a chain whose transitions are a multinomial logit of covariates. Into a row whose covariates
// are x, it moves from state i to j with a probability in proportion to
//
//	Transitions[i][j]·exp(Σ Effects[i][j]·(x - Center))
//
// Training leaves the effects on staying as they are, so if those are 0 the others are changes of log-odds.
type Logit struct {
	Start       []float64
	Transitions [][]float64 // where each covariate is at its center
	Covariates  []Covariate
}

// A Covariate is a column of numbers that acts on a [Logit]. No value of it may be missing.
type Covariate struct {
	Column  string
	Center  float64
	Effects [][]float64
	Spread  float64 // about that of the values, for training to judge its steps by; 0 means 1
}

// largestCovariate also bounds effects, so that their products cannot overflow.
const largestCovariate = 1e120

type logit struct {
	*markov
	covariates []Covariate
	nodes      lastMoves
	choices    []choice // by state
	widest     int      // the most moves of any
	sums       int
}

// A choice is among the moves that leave one state. Its features are 1 and each covariate, in spreads from its center.
type choice struct {
	span                  // of the moves
	reference int         // the one among them, counted from 0, that training leaves alone
	weights   [][]float64 // of the features, in each move's log-odds
	odds      kernel.Linear
	relative  kernel.Linear // takes the rows of [logit.choose] to each move's log-probability, less that at the center
	sums      int           // where its own start
}

func (c Logit) compile() (_ machine, err error) {
	l := &logit{covariates: slices.Clone(c.Covariates)}
	if l.markov, err = (Matrix{Start: c.Start, Transitions: c.Transitions}).markov(); err != nil {
		return nil, err
	}
	if len(c.Covariates) == 0 {
		return nil, &ModelError{"covariates", "has no items"}
	}
	for k := range l.covariates {
		if err := l.covariates[k].settle(fmt.Sprintf("covariates[%d]", k), len(c.Transitions)); err != nil {
			return nil, err
		}
	}
	if l.nodes, err = rememberMoves("covariates", l.markov); err != nil {
		return nil, err
	}
	for _, moves := range spansByState(l.nodes.moves, len(c.Transitions)) {
		l.choices = append(l.choices, l.newChoice(moves))
		l.widest, l.sums = max(l.widest, moves.end-moves.start), l.sums+l.layout(moves).size
	}
	if l.sums > MaxTable {
		return nil, &ModelError{"covariates", "are too many for so many states"}
	}
	return l, nil
}

// settle checks a copy, and makes it share nothing.
func (c *Covariate) settle(part string, states int) error {
	unfit := func(x float64) bool { return !(math.Abs(x) <= largestCovariate) }
	if unfit(c.Center) {
		return &ModelError{part + ".center", "must be a number up to ±1e120"}
	}
	if unfit(c.Spread) || unfit(1/cmp.Or(c.Spread, 1)) || c.Spread < 0 {
		return &ModelError{part + ".spread", "must be from 1e-120 to 1e120"}
	}
	if len(c.Effects) != states || slices.ContainsFunc(c.Effects, func(row []float64) bool { return len(row) != states || slices.ContainsFunc(row, unfit) }) {
		return &ModelError{part + ".effects", fmt.Sprintf("must be %d rows of %[1]d numbers up to ±1e120", states)}
	}
	c.Effects, c.Spread = simplex.Clone(c.Effects), cmp.Or(c.Spread, 1)
	return nil
}

func (l *logit) newChoice(moves span) choice {
	c, m := choice{span: moves, sums: l.sums}, moves.end-moves.start
	relative := simplex.InRows(make([]float64, m*(m+3)), m+3)
	for k, move := range l.nodes.moves[moves.start:moves.end] {
		weights := []float64{kernel.LogOf(move.Probability)}
		for _, covariate := range l.covariates {
			weights = append(weights, covariate.Effects[move.From][move.To]*covariate.Spread)
		}
		if c.weights = append(c.weights, weights); move.From == move.To {
			c.reference = k
		}
		// The top comes off first, so that enormous odds cancel exactly.
		relative[k][k], relative[k][m], relative[k][m+1], relative[k][m+2] = 1, -1, -1, -weights[0]
	}
	c.odds, c.relative = kernel.NewLinear(c.weights), kernel.NewLinear(relative)
	return c
}

// Equilibrium implements [Chain], with each covariate at its center.
func (c Logit) Equilibrium() ([]float64, error) {
	return Matrix{Transitions: c.Transitions}.Equilibrium()
}

func (l *logit) graph() *trellis.Graph { return l.nodes.Graph }

func (l *logit) fields() (fields []Field) {
	for _, c := range l.covariates {
		fields = append(fields, Field{Column: c.Column, Typical: c.Center})
	}
	return fields
}

func (l *logit) parameters() []Parameter {
	all, n := l.markov.parameters(), len(l.choices)
	for k, c := range l.covariates {
		all = append(all, Parameter{Name: "effects", Part: k + 1, Domain: Real, Values: simplex.Clone(c.Effects),
			Scales: slices.Repeat([]float64{2 / c.Spread}, n*n), Idle: n*n - (len(l.nodes.moves) - n)})
	}
	return all
}

func (l *logit) with(p []Parameter) Chain {
	c := Logit{p[0].Values[0], p[1].Values, slices.Clone(l.covariates)}
	for k := range c.Covariates {
		c.Covariates[k].Effects = p[2+k].Values
	}
	return c
}

// features takes the first rows of some room.
func (l *logit) features(b *Block, room *kernel.Room) kernel.Matrix {
	features := room.Take(1 + len(l.covariates))
	kernel.Fill(features.Row(0), 1)
	for k, c := range l.covariates {
		kernel.Standardize(features.Row(1+k), b.Columns[k], c.Center, 1/c.Spread)
	}
	return features
}

// choose returns rows with each move's log-odds, their top, the log of their sum relative to that, and 1.
// It also returns the odds relative to the top.
func (c choice) choose(features kernel.Matrix, room *kernel.Room) (logs, odds kernel.Matrix) {
	m := c.end - c.start
	logs, odds = room.Take(m+3), room.Take(m)
	c.odds.Apply(logs.Slice(0, m), features)
	c.odds.Apply(odds, features)
	kernel.LogSum(logs.Row(m), logs.Row(m+1), odds)
	copy(logs.Row(m+2), features.Row(0))
	return logs, odds
}

func (l *logit) logWeights(b *Block) {
	room := kernel.NewRoom(b.Scratch, 1+len(l.covariates)+2*l.widest+3, b.Rows())
	features := l.features(b, &room)
	for state, c := range l.choices {
		rest := room
		logs, relative := c.choose(features, &rest)
		c.relative.Apply(relative, logs)
		for k, node := range l.nodes.nodeOf[c.start:c.end] {
			copy(b.State(node), relative.Row(k))
		}
		_, end := l.nodes.NodesOf(state)
		clear(b.State(end - 1))
	}
}
