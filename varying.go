package hmm

import (
	"errors"
	"math"
	"slices"

	"github.com/trellis-go/hmm/internal/trellis"
)

// Varying is a chain whose moves a function weighs anew at each row, as map matching does. The weights
// are not normalized: a sequence's likelihood is the sum over its paths of all their factors. Time and
// memory go by the moves, and by the pairs of moves that can follow each other.
type Varying struct {
	Chain Chain // a [Matrix] or a [Sparse] one, whose probabilities the weights multiply

	// Fields are the columns of numbers that LogWeight is given, each with any Lag. A missing value
	// is an error, but rows that lack a lag, since the sequence has just begun, are not weighed.
	Fields []Field

	// LogWeight returns the log of the weight of a move into a row, which has a value for each
	// field. Goroutines call it at once, and more than once for a row. NaN counts as -Inf.
	LogWeight func(row []float64, from, to int) float64
}

type varying struct {
	*markov
	given Varying
	nodes lastMoves
}

func (c Varying) compile() (_ machine, err error) {
	base, ok := c.Chain.(firstOrder)
	if !ok || len(c.Fields) == 0 || c.LogWeight == nil {
		return nil, &ModelError{"transitions", "that vary need a Matrix or a Sparse chain, at least one field, and a function"}
	}
	v := &varying{given: Varying{Fields: slices.Clone(c.Fields), LogWeight: c.LogWeight}}
	if v.markov, err = base.markov(); err == nil {
		v.nodes, err = rememberMoves("transitions", v.markov)
	}
	return v, err
}

// Equilibrium implements [Chain]. There is none.
func (c Varying) Equilibrium() ([]float64, error) {
	return nil, errors.New("the chain's moves vary, so it has no stationary distribution")
}

func (v *varying) graph() *trellis.Graph { return v.nodes.Graph }
func (v *varying) fields() []Field       { return v.given.Fields }

func (v *varying) with(p []Parameter) Chain {
	return Varying{v.markov.with(p), slices.Clone(v.given.Fields), v.given.LogWeight}
}

func (v *varying) maximize(counts *trellis.Counts, _ []float64, p []Parameter) []Warning {
	return v.markov.maximize(v.nodes.byMove(counts), nil, p)
}

func (v *varying) logWeights(b *Block) {
	row := b.Scratch(len(b.Columns))
	for t := range b.Rows() {
		for k, column := range b.Columns {
			row[k] = column[t]
		}
		weighs := !slices.ContainsFunc(row, math.IsNaN)
		for node, k := range v.nodes.moveOf {
			log := 0.0
			if k >= 0 && weighs {
				log = orImpossible(v.given.LogWeight(row, v.nodes.moves[k].From, v.nodes.moves[k].To))
			}
			b.Values[node*b.Stride+t] = log
		}
	}
}

func (v *varying) statistics() int              { return 0 }
func (v *varying) accumulate([]float64, *Block) {}
func (v *varying) recenter([]float64, weigher)  {}
