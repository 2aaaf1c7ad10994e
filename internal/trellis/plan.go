package trellis

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/trellis-go/hmm/internal/kernel"
)

// A plan is a task, cut into pieces.
type plan struct {
	crew
	pieces []piece   // in the order of their rows
	order  []*piece  // memory for [plan.all]
	cut    [][]piece // those of each sequence that has more than one
	warmUp int       // the rows over which the chain forgets; 0 if seams are not to be guessed
}

const (
	// A thread stores about so many values at most.
	storedValues = 1 << 23
	// A sequence up to this long is never cut: that would not pay for its seams.
	shortRows = 400
	// One up to this long is not cut where there are enough others to fill the lanes.
	mediumRows = 4096
	// A piece is so many warm-ups long, and at least so many rows, where there are enough of them.
	pieceWarmUps, pieceRows = 24, 512
)

// capacity is the most rows of a piece. For a job that stores a value for each node at each row, it
// bounds that to 64 MB a thread, and to four times as much where pieces are hard. With many nodes
// and rows the seams would then take more than the pieces, so both grow as the root of the rows.
func (p *plan) capacity(stores bool) int {
	const values, most = storedValues, 1 << 15
	switch g := p.Graph; {
	case !stores:
		return most
	case g.narrow():
		return min(max(values/4/g.nodes, 4*p.balancedRows(), maxSteps), most)
	default:
		return min(max(values/kernel.Lanes/g.nodes, p.balancedRows()), most)
	}
}

// balancedRows is the length at which a batch of pieces stores about as much as all seams.
func (p *plan) balancedRows() int { return int(math.Sqrt(float64(p.rows()))) / 2 }

// newPlan cuts the task's sequences. Forward is the walk whose memory decides the cuts. The plan
// must be closed, also after an error.
func newPlan(ctx context.Context, task Task, forward func(*walker, batch), stores bool) (*plan, error) {
	p := idlePlans.Get().(*plan)
	p.ctx, p.Task = ctx, task
	var longest piece
	for s := range len(task.Bounds) - 1 {
		if first, end := task.Bounds[s], task.Bounds[s+1]; end-first > longest.rows() {
			longest = piece{first: first, last: end - 1}
		}
	}
	length := p.capacity(stores)
	if rows := longest.rows(); rows > shortRows && rows > min(mediumRows, length, p.rows()/(2*kernel.Lanes)) {
		var err error
		if p.warmUp, err = p.probe(longest, length, forward); err != nil {
			return p, err
		}
	}
	if p.warmUp == 0 && p.Graph.walksAlone() && p.rows()*p.Graph.nodes <= storedValues {
		length = max(length, longest.rows()) // seams would only add sweeps
	}
	if p.warmUp > 0 {
		length = min(length, max(pieceWarmUps*p.warmUp, pieceRows, p.balancedRows()))
		// Whole batches, and an even number of them, keep the lanes and the threads busy.
		batches := ceilDiv(p.rows(), kernel.Lanes*length)
		if batches > 1 || p.rows() > kernel.Lanes*max(pieceWarmUps/2*p.warmUp, pieceRows) { // or else a second one is not worth its warm-ups
			batches += batches % 2
		}
		length = max(ceilDiv(p.rows(), kernel.Lanes*batches), min(length, maxSteps))
		// Among many seams some forget more slowly. Where pieces are long, it is cheap to allow for them.
		p.warmUp = max(p.warmUp, min(p.warmUp*4/3, length/12))
	}
	p.cutSequences(length)
	return p, nil
}

var idlePlans = sync.Pool{New: func() any { return new(plan) }}

func (p *plan) close() {
	p.dismiss()
	clear(p.pieces)
	p.pieces, p.cut, p.warmUp = p.pieces[:0], nil, 0
	idlePlans.Put(p)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// cutSequences makes pieces of at most so many moves.
func (p *plan) cutSequences(moves int) {
	lastRows := 0
	if p.goesOn {
		lastRows = len(p.Bounds)
	}
	seams := make([]seam, p.rows()/moves+lastRows)
	p.pieces = slices.Grow(p.pieces, len(p.Bounds)+len(seams))
	for s := range len(p.Bounds) - 1 {
		first, last := p.Bounds[s], p.Bounds[s+1]-1
		if last < first {
			continue
		}
		opening, next := len(p.pieces), piece{first: first, last: last, impossibleAt: -1}
		cutAt := func(row int) {
			next.last, next.seams[backward], seams = row, &seams[0], seams[1:]
			p.pieces = append(p.pieces, next)
			next = piece{first: row, last: last, seams: [2]*seam{next.seams[backward]}, impossibleAt: -1}
		}
		if last-first > moves {
			even := kernel.Stride(ceilDiv(last-first, ceilDiv(last-first, moves))) // aligned, and not on the same cache sets
			for last-next.first > even {
				cutAt(next.first + even)
			}
		}
		if p.goesOn {
			cutAt(last)
			next.hard = true
		}
		if p.pieces = append(p.pieces, next); len(p.pieces) > opening+1 {
			p.cut = append(p.cut, p.pieces[opening:])
		}
	}
}

func pointers(pieces []piece) []*piece { return pointersIn(nil, pieces) }

// all returns the pieces, in a slice that lasts until the next call.
func (p *plan) all() []*piece {
	p.order = pointersIn(p.order, p.pieces)
	return p.order
}

func pointersIn(memory []*piece, pieces []piece) []*piece {
	all := resized(memory, len(pieces))
	for k := range pieces {
		all[k] = &pieces[k]
	}
	return all
}

// eachSequence calls f with the pieces of each sequence. An empty sequence has none.
func (p *plan) eachSequence(f func(sequence int, pieces []piece)) {
	rest := p.pieces
	for s, end := range p.Bounds[1:] {
		n := 0
		for n < len(rest) && rest[n].last < end {
			n++
		}
		f(s, rest[:n])
		rest = rest[n:]
	}
}

// outcomes adds up the pieces, once the forward seams are settled.
func (p *plan) outcomes() []Outcome {
	outcomes := make([]Outcome, len(p.Bounds)-1)
	p.eachSequence(func(s int, pieces []piece) {
		var sum Sum
		for k := range pieces {
			if row := pieces[k].impossibleAt; row >= 0 {
				outcomes[s] = Outcome{logZero, row - p.Bounds[s]}
				return
			}
			sum.Add(pieces[k].logProbability)
		}
		outcomes[s] = Outcome{sum.Value(), -1}
	})
	return outcomes
}
