package hmm

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm/internal/simplex"
	"github.com/trellis-go/hmm/internal/trellis"
)

// SecondOrder is a chain whose next state depends on the last two.
type SecondOrder struct {
	Start       []float64
	Transitions [][]float64   // for the move into a sequence's second row
	After       [][][]float64 // After[i][j][k] is the probability of k after i and then j
}

type secondOrder struct {
	first *markov
	after [][]float64 // by i·states + j
	nodes lastMoves
}

func (c SecondOrder) compile() (_ machine, err error) {
	s, n := &secondOrder{}, len(c.Transitions)
	if s.first, err = (Matrix{Start: c.Start, Transitions: c.Transitions}).markov(); err != nil {
		return nil, err
	}
	if len(c.After) != n {
		return nil, &ModelError{"second_order", fmt.Sprintf("has %d matrices, but needs one for each of %d states", len(c.After), n)}
	}
	for i, matrix := range c.After {
		rows, fault := simplex.Rows(fmt.Sprintf("second_order[%d]", i), matrix, n, n)
		if fault != nil {
			return nil, (*ModelError)(fault)
		}
		s.after = append(s.after, rows...)
	}
	var moves []trellis.Edge
	for j, row := range s.first.chain.(Matrix).Transitions {
		for k, p := range row {
			if p > 0 || slices.ContainsFunc(c.After, func(matrix [][]float64) bool { return matrix[j][k] > 0 }) {
				moves = append(moves, trellis.Edge{From: j, To: k, Probability: p})
			}
		}
	}
	s.nodes, err = newLastMoves("second_order", s.first.moves.Start(), moves, func(last, next trellis.Edge) float64 { return s.after[last.From*n+last.To][next.To] })
	return s, err
}

// Equilibrium implements [Chain], for up to 63 states.
func (c SecondOrder) Equilibrium() ([]float64, error) {
	s, err := c.compile()
	if err != nil {
		return nil, err
	}
	g := s.graph()
	byNode, err := Sparse{Edges: publicEdges(g.Edges())}.Equilibrium()
	if err != nil {
		return nil, err
	}
	return startsByState(g, &trellis.Counts{Start: byNode}), nil
}

func (s *secondOrder) graph() *trellis.Graph { return s.nodes.Graph }

func (s *secondOrder) parameters() []Parameter {
	after := Parameter{Name: "transitions", Part: 1, ByPair: true, Domain: Probabilities, Values: simplex.Clone(s.after), Idle: simplex.Free(s.after...)}
	for _, move := range s.nodes.moves { // the other rows follow a move that is never made
		after.Idle -= simplex.Free(s.after[move.From*s.nodes.States()+move.To])
	}
	return append(s.first.parameters(), after)
}

func (s *secondOrder) with(p []Parameter) Chain {
	return SecondOrder{p[0].Values[0], p[1].Values, slices.Collect(slices.Chunk(p[2].Values, len(p[1].Values)))}
}

func (s *secondOrder) maximize(counts *trellis.Counts, _ []float64, p []Parameter) (warnings []Warning) {
	n, g := s.nodes.States(), s.nodes
	first, after, leaving := denseRows(n, nil), simplex.InRows(make([]float64, n*n*n), n), make([]float64, n)
	for k, e := range g.Edges() {
		next := g.moves[g.moveOf[e.To]]
		if leaving[next.From] += counts.Moves[k]; g.moveOf[e.From] < 0 {
			first[next.From][next.To] = counts.Moves[k]
		} else {
			after[g.moves[g.moveOf[e.From]].From*n+next.From][next.To] = counts.Moves[k]
		}
	}
	p[0].Estimate([][]float64{startsByState(g.Graph, counts)})
	p[1].Estimate(first)
	p[2].Estimate(after)
	unseen, _ := floats.Find(nil, func(count float64) bool { return !(count > simplex.NoWeight) && !p[2].Frozen }, leaving, -1)
	return noMoves(unseen)
}
