package trellis

import (
	"math"

	"github.com/trellis-go/hmm/internal/kernel"
)

// Tie is the margin, in logs, within which two paths count as equally good. Sums of the same terms
// in another order differ by less, so rounding does not decide a tie.
const Tie = 0x1p-36

// maxPlus is the best path in float64 logs, less the best score at the start of each tile.
//
// Logs cannot underflow, but a large one rounds away what is added to it. A lane is hard if its best
// score moves by that much within a tile.
type maxPlus struct {
	stepper
	offset [kernel.Lanes]Sum // what has been taken from each lane
	shift  [kernel.Lanes]float64

	keepsScores bool          // in place of back pointers
	leads       []float64     // the graph's, unless all lanes search at once
	tops        kernel.Buffer // with leads, each lane's best at each step
}

const (
	// Beyond this size a score's rounding comes near a tie.
	largeScore = 1 << 15
	// No prior is handed on that is further behind the best than this, unless it is 0.
	raisedLog = -200
	// A margin below this, but above a tie, may be only the rounding of a long way.
	closeMargin = 0x1p-20
)

var raised = kernel.WideExp(raisedLog)

// begin sets out on a batch, and keeps what a trace back needs if there is to be one.
func (a *maxPlus) begin(w *walker, b batch, traced bool) *maxPlus {
	a.stepper.begin(w, b, forward, 1)
	a.recursion.Weights, a.recursion.Tie, a.offset = w.graph.logWeights(), Tie, [kernel.Lanes]Sum{}
	a.recursion.Logs, a.recursion.From, a.leads = true, nil, nil
	if a.keepsScores = traced && a.recursion.Retreats(); traced && !a.keepsScores {
		a.leads = w.graph.leads()
		if a.keepsScores = a.leads != nil; !a.keepsScores {
			a.keepPointers()
		}
	}
	fill(a.latest, logZero)
	return a
}

func (a *maxPlus) load() {
	if a.keepsScores {
		a.density = a.filtered()
		a.fetch(a.tile.index + 1)
	} else {
		a.density = a.tileIn(&a.densityValues, a.graph.nodes)
	}
	a.reader.LogDensities(a.density)
}

func (a *maxPlus) enter(lane int) {
	if a.enterAlike(lane) {
		return
	}
	for i, x := range a.entry(lane) {
		a.prior.Values[i*a.lanes+lane] = x.Log()
	}
}

func (a *maxPlus) rescale() {
	kernel.Measure(&a.measures, a.prior, logZero)
	for lane := range a.tile.busy {
		a.shift[lane] = -a.book(lane, a.measures.Top[lane])
	}
	kernel.Add(a.prior, a.prior, a.byLane(&a.shift))
}

// book adds a lane's best score to its offset.
func (a *maxPlus) book(lane int, best float64) float64 {
	if !(math.Abs(best) <= largeScore) {
		a.batch[lane].hard = true
		return 0
	}
	a.offset[lane].Add(best)
	return best
}

func (a *maxPlus) unload(low, high int) {
	if a.leads != nil {
		a.keepTops()
	}
	if low == high {
		return
	}
	kernel.Measure(&a.measures, a.prior, logZero)
	for lane := low; lane < high; lane++ {
		p := a.batch[lane]
		best, margin := a.findEnd(lane)
		if s := p.exit(forward); s != nil {
			best = a.measures.Top[lane]
			s.found[forward] = a.handOn(lane, best)
		} else if margin > Tie && margin < closeMargin {
			p.hard, p.closeCall = true, true
		}
		a.book(lane, best)
		p.logProbability, p.impossibleAt = a.offset[lane].Value(), -1
	}
}

// findEnd notes a lane's best node. It returns its score, and its lead over the nodes below it.
func (a *maxPlus) findEnd(lane int) (best, margin float64) {
	best, a.ends[lane] = logZero, 0
	for i := range a.graph.nodes {
		if score := a.latest.Values[i*a.latest.Stride+lane]; score > best+Tie {
			best, margin, a.ends[lane] = score, score-best, int32(i)
		}
	}
	return best, margin
}

func (a *maxPlus) handOn(lane int, best float64) vector {
	prior := a.newVector()
	for i := range prior {
		if log := a.prior.Values[i*a.lanes+lane] - best; log < raisedLog && log != logZero {
			prior[i] = raised
		} else {
			prior[i] = kernel.WideExp(log)
		}
	}
	return prior
}
