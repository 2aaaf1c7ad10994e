package hmm

import "github.com/trellis-go/hmm/internal/trellis"

// lastMoves is a graph whose nodes remember the last move. Each state has a node for each move into
// it, in the order of their sources so that ties fall as they would among states, and then one for
// a sequence's first row.
type lastMoves struct {
	*trellis.Graph
	moves  []trellis.Edge // between states, sorted
	nodeOf []int          // by move
	moveOf []int          // by node; -1 for a first row
}

// newLastMoves takes each move's probability after a first row, and a function for that after another move.
func newLastMoves(part string, start []float64, moves []trellis.Edge, after func(last, next trellis.Edge) float64) (lastMoves, error) {
	states, leaving := len(start), spansByState(moves, len(start))
	bounds, edges := make([]int, states+1), len(moves)
	for _, move := range moves {
		bounds[move.To+1]++
		edges += leaving[move.To].end - leaving[move.To].start
	}
	if err := checkGraphSize(part, states+len(moves), edges); err != nil {
		return lastMoves{}, err
	}
	l := lastMoves{moves: moves, nodeOf: make([]int, len(moves)), moveOf: make([]int, states+len(moves))}
	starts, taken := make([]float64, len(l.moveOf)), make([]int, states)
	for state, p := range start {
		bounds[state+1] += bounds[state] + 1
		starts[bounds[state+1]-1], l.moveOf[bounds[state+1]-1] = p, -1
	}
	for k, move := range moves {
		l.nodeOf[k] = bounds[move.To] + taken[move.To]
		l.moveOf[l.nodeOf[k]], taken[move.To] = k, taken[move.To]+1
	}
	all := make([]trellis.Edge, 0, edges)
	for state, s := range leaving {
		for node := bounds[state]; node < bounds[state+1]; node++ {
			for k := s.start; k < s.end; k++ {
				p := moves[k].Probability
				if last := l.moveOf[node]; last >= 0 {
					p = after(moves[last], moves[k])
				}
				if p > 0 {
					all = append(all, trellis.Edge{From: node, To: l.nodeOf[k], Probability: p})
				}
			}
		}
	}
	l.Graph = trellis.NewGraph(starts, all).Grouped(bounds)
	return l, nil
}

// rememberMoves gives a first-order chain a node for each move, which a [weigher] can then weigh.
func rememberMoves(part string, m *markov) (lastMoves, error) {
	return newLastMoves(part, m.moves.Start(), m.moves.Edges(), func(_, next trellis.Edge) float64 { return next.Probability })
}

// byNode returns each node's move, which is from -1 at a first row.
func (l lastMoves) byNode() []Edge {
	moves := make([]Edge, len(l.moveOf))
	for node, k := range l.moveOf {
		if moves[node] = (Edge{From: -1, To: l.StateOf(node)}); k >= 0 {
			moves[node].From = l.moves[k].From
		}
	}
	return moves
}

// byMove returns the counts of the states' starts and moves.
func (l lastMoves) byMove(counts *trellis.Counts) *trellis.Counts {
	folded := &trellis.Counts{Start: startsByState(l.Graph, counts), Moves: make([]float64, len(l.moves))}
	for k, e := range l.Edges() {
		folded.Moves[l.moveOf[e.To]] += counts.Moves[k]
	}
	return folded
}
