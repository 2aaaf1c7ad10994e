package emit

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
)

const (
	// Rarer words say too little of the state before, and many pairs of states have no room for them all.
	mostCommon, mostPairCounts = 1000, 1 << 20
	// For each group that a pair has had, its state's own distribution counts as so many rows (Witten and Bell 1991).
	stateWeight = 4
)

// tokenPairs is a token that heeds the state before. A symbol's group is its word if that is common, and else its broad kind:
//
//	P(symbol | move) = P(group | move) · P(symbol | group, state)
type tokenPairs struct {
	token
	moves   []hmm.Edge
	groupOf kernel.Matrix // by symbol
	byState [][]float64   // each group's probability
	usual   []float64     // by move: the log-ratio of a group that it never had
	unusual [][]ratio     // by group: those of the other moves
	draws   func() groupDraws
}

type ratio struct {
	move int
	log  float64
}

type groupDraws struct {
	groups  []simplex.Lottery   // by move
	members [][]int             // the symbols of each broad kind's group
	within  [][]simplex.Lottery // of those, by state
}

func (t Token) checkPairs(states, broads int) error {
	if t.First == nil && t.After == nil {
		return nil
	}
	if len(t.First) != states || len(t.After) != states || len(t.First[0]) < broads || len(t.First[0]) > len(t.Words)+broads {
		return &hmm.ModelError{Part: "after", Cause: fmt.Sprintf("needs a matrix for each of %d states, and first needs one; a row has counts for some first words and for %d kinds of word", states, broads)}
	}
	err := checkCounts("first", t.First, states, len(t.First[0]))
	for i, rows := range t.After {
		err = cmp.Or(err, checkCounts(fmt.Sprintf("after[%d]", i), rows, states, len(t.First[0])))
	}
	return err
}

// Paired is what a model calls under a second-order chain.
func (t *token) Paired(moves []hmm.Edge) hmm.Density {
	p, states := &tokenPairs{token: *t, moves: moves, groupOf: kernel.NewTable(1, len(t.symbols))}, len(t.Counts)
	if p.First == nil {
		groups := min(t.words, mostCommon, mostPairCounts/len(moves)) + t.broads
		p.First = simplex.Zeros(states, groups)
		p.After = slices.Repeat([][][]float64{p.First}, states)
	}
	p.byState, p.unusual = simplex.Like(p.First), make([][]ratio, len(p.First[0]))
	for symbol := range t.symbols {
		group := symbol
		if symbol >= p.common() {
			group = p.common() + t.broadAt(symbol)
		}
		p.groupOf.Values[symbol] = float64(group)
		for i, row := range t.probabilities {
			p.byState[i][group] += row[symbol]
		}
	}
	for k, move := range moves {
		counts := p.countsOf(move)
		weight, total := lowerWeight(counts)
		p.usual = append(p.usual, math.Log(weight/total))
		for group, count := range counts {
			if count > 0 {
				p.unusual[group] = append(p.unusual[group], ratio{k, math.Log((weight + count/p.byState[move.To][group]) / total)})
			}
		}
	}
	p.draws = sync.OnceValue(p.prepareDraws)
	return p
}

// lowerWeight returns those of P(group | move) = (count + weight · P(group | state)) / total.
func lowerWeight(counts []float64) (weight, total float64) {
	weight = 1
	for _, count := range counts {
		if count > 0 {
			weight, total = weight+stateWeight*min(count, 1), total+count
		}
	}
	return weight, total + weight
}

// common returns how many words are groups of their own.
func (p *tokenPairs) common() int { return len(p.First[0]) - p.broads }

func (p *tokenPairs) countsOf(move hmm.Edge) []float64 {
	if move.From < 0 {
		return p.First[move.To]
	}
	return p.After[move.From][move.To]
}

func (p *tokenPairs) LogRatios(b *hmm.Block) {
	groups := b.Scratch(b.Rows())
	kernel.Lookup(kernel.Repeated(groups, 1), b.Columns[0], p.groupOf, math.NaN())
	for move, log := range p.usual {
		kernel.Fill(b.State(move), log)
	}
	for t, group := range groups {
		if math.IsNaN(group) {
			for move := range p.moves {
				b.State(move)[t] = 0
			}
			continue
		}
		for _, r := range p.unusual[int(group)] {
			b.Values[r.move*b.Stride+t] = r.log
		}
	}
}

// Statistics are the states', and then each move's count for each group, and a spare row.
func (p *tokenPairs) Statistics() int {
	return p.token.Statistics() + (len(p.unusual)+1)*len(p.moves)
}

func (p *tokenPairs) AccumulateMoves(sums []float64, b *hmm.Block) {
	tallyAs(sums[p.token.Statistics():], len(p.unusual), len(p.moves), b, p.groupOf)
}

func (p *tokenPairs) Maximize(sums []float64, parameters []hmm.Parameter) []hmm.Warning {
	for k, move := range p.moves {
		counts, row := parameters[1], move.To
		if move.From >= 0 {
			counts, row = parameters[2], move.From*len(p.First)+move.To
		}
		if !counts.Frozen {
			counts.Values[row] = counted(sums[p.token.Statistics():], len(p.unusual), len(p.moves), k)
		}
	}
	share(parameters[1])
	share(parameters[2])
	return p.token.Maximize(sums, parameters)
}

func (p *tokenPairs) prepareDraws() (d groupDraws) {
	for _, move := range p.moves {
		counts := p.countsOf(move)
		weight, _ := lowerWeight(counts)
		d.groups = append(d.groups, simplex.NewLottery(floats.AddScaledTo(make([]float64, len(counts)), counts, weight, p.byState[move.To])))
	}
	d.members, d.within = make([][]int, p.broads), make([][]simplex.Lottery, p.broads)
	for symbol := p.common(); symbol < len(p.symbols); symbol++ {
		d.members[p.broadAt(symbol)] = append(d.members[p.broadAt(symbol)], symbol)
	}
	for s, members := range d.members {
		for _, row := range p.probabilities {
			d.within[s] = append(d.within[s], simplex.NewLottery(simplex.Pick(row, members)))
		}
	}
	return d
}

func (p *tokenPairs) SampleAfter(row []float64, move int, r *rand.Rand) {
	d := p.draws()
	symbol := d.groups[move].Draw(r)
	if s := symbol - p.common(); s >= 0 {
		symbol = d.members[s][d.within[s][p.moves[move].To].Draw(r)]
	}
	row[0] = float64(symbol)
}
