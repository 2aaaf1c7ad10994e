package trellis

import (
	"cmp"
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
)

// A piece is rows of one sequence that a lane walks in one go.
type piece struct {
	first, last int      // rows, both included
	seams       [2]*seam // where each direction enters; nil at the sequence's own ends

	logProbability float64 // of its rows, but for a last one that it shares
	impossibleAt   int     // the first row that no path explains, or -1
	hard           bool    // float64 is not enough for it
	closeCall      bool    // its best path ends by so small a margin that the whole sequence needs care
	stale          bool    // what it enters with has changed since it was smoothed
}

func (p *piece) rows() int { return p.last - p.first + 1 }

// entry returns the prior that a walk enters with, or nil for the default: the start distribution
// at the start of a sequence, and otherwise all ones.
func (p *piece) entry(dir direction) vector {
	if s := p.seams[dir]; s != nil {
		return s.assumed[dir]
	}
	return nil
}

// exit returns the seam at which a walk leaves, or nil if the sequence ends there.
func (p *piece) exit(dir direction) *seam { return p.seams[dir.reverse()] }

// opens reports whether the piece has its sequence's first row. Otherwise the results for its first
// row come from the piece before it.
func (p *piece) opens() bool { return p.seams[forward] == nil }

// A batch is pieces that are walked together, from the longest. Step s of each is its row first+s.
// A batch of one piece is narrow: it has one lane, and the vectors hold its nodes instead.
type batch []*piece

func (b batch) lanes() int {
	if len(b) == 1 {
		return 1
	}
	return kernel.Lanes
}

func (b batch) anyEasy() bool {
	return slices.ContainsFunc(b, func(p *piece) bool { return !p.hard })
}

func (b batch) hard() (pieces []*piece) {
	for _, p := range b {
		if p.hard {
			pieces = append(pieces, p)
		}
	}
	return pieces
}

// appendBatches groups pieces of like length. It reorders them.
func (g *Graph) appendBatches(all []batch, pieces []*piece) []batch {
	slices.SortFunc(pieces, func(a, b *piece) int { return cmp.Or(b.rows()-a.rows(), a.first-b.first) })
	for len(pieces) > 0 {
		b := batch(pieces[:min(kernel.Lanes, len(pieces))])
		if g.narrow() || countRows(b) < g.breakEvenLanes()*b[0].rows() {
			b = b[:1]
		}
		all, pieces = append(all, b), pieces[len(b):]
	}
	return all
}

// narrow reports whether every batch is narrow, because a batch of lanes would store too much. Nodes that
// stand for moves are given more room, since a narrow step of theirs has no vectors.
func (g *Graph) narrow() bool { return g.nodes > 4096 || g.nodes > 2048 && !g.remembersMoves() }

// walksAlone reports whether a lane costs about as much as a walk of its own.
func (g *Graph) walksAlone() bool { return g.narrow() || g.breakEvenLanes() > kernel.Lanes/2 }

// breakEvenLanes is how many lanes must be busy for a step of them all to beat as many narrow steps.
func (g *Graph) breakEvenLanes() int {
	const cachedEdges = 1 << 17
	switch sparse := len(g.edges) < g.nodes*g.nodes/4; {
	case g.nodes <= 2*kernel.Lanes:
		return 2 + g.nodes/8
	case sparse && g.weights(forward).InDiagonals():
		return 20
	case len(g.edges) > cachedEdges || sparse: // a narrow step waits for memory, or has no vectors
		return 4
	}
	return 12
}

func countRows(pieces []*piece) int {
	rows := 0
	for _, p := range pieces {
		rows += p.rows()
	}
	return rows
}

// A tile is the steps of a batch whose densities are computed together. No piece ends within one.
type tile struct {
	index       int
	step, steps int // the first, and how many
	busy        int // the lanes below this have rows in the tile
	ending      int // those from this up to busy have their last row in it
}

const maxSteps = kernel.Lanes

// tileSteps keeps a tile within the processor's nearer caches.
func (g *Graph) tileSteps(lanes int) int {
	switch {
	case lanes == 1 || g.nodes <= 4:
		return maxSteps
	case g.nodes <= 16:
		return 16
	case g.nodes <= 256:
		return 8
	}
	return 4
}

// tiles appends the batch's tiles to dst.
func (b batch) tiles(dst []tile, steps int) []tile {
	for step, busy := 0, len(b); busy > 0; {
		t := tile{index: len(dst), step: step, steps: min(steps, b[busy-1].rows()-step), busy: busy}
		step += t.steps
		for busy > 0 && b[busy-1].rows() == step {
			busy--
		}
		t.ending = busy
		dst = append(dst, t)
	}
	return dst
}

// entering returns the range of lanes whose walk begins in this tile.
func (t tile) entering(dir direction) (low, high int) {
	switch {
	case dir == backward:
		return t.ending, t.busy
	case t.index == 0:
		return 0, t.busy
	}
	return 0, 0
}
