package fit

import (
	"math"

	"github.com/trellis-go/hmm"
)

// A budget says how many starts a search tries. It counts work and not time, so that the result is
// the same on every machine.
type budget struct {
	fewest, most int     // starts
	passes       float64 // over the data, after which there are no starts beyond the fewest
	enough       int     // starts, if most of them agree
	together     int     // the most starts in a round
}

func newBudget(blank blank, d *hmm.Data, restarts int) budget {
	const roundStarts, roundParameters = 16, 1 << 20 // which bounds the memory
	states, rows := float64(len(blank.States())), float64(d.Rows())
	parameters, free := blank.parameters, blank.free
	b := budget{fewest: restarts, most: restarts, together: min(max(roundParameters/max(free, 1), 1), roundStarts)}
	kinds := states * float64(components(parameters)) // of row
	switch {
	case kinds == 1:
		b.fewest, b.most = 1, 1
	case restarts == 0:
		b.fewest, b.most = roundStarts, int(min(64*math.Pow(kinds-1, 3), 2048))
		b.enough = roundStarts * int((kinds-1)*(kinds-1))
	}
	// In about nanoseconds of one core. The first rows cost more, as they leave the vectors half empty.
	histories := float64(blank.Nodes()) - states
	perRow := 3 + 2*kinds*float64(len(blank.Fields())) + states*states/12 + histories*(2+states/4)
	pass := 15e3 + 30*float64(free) + 500*histories + 60*min(rows, 1500) + perRow*rows
	for _, p := range parameters {
		switch {
		case p.Domain == hmm.Covariance || p.Domain == hmm.Real && len(p.Values[0]) > 1:
			pass += (0.3*rows + 200) * float64(p.Free())
		case p.Most > 0: // which Newton's method finds
			pass += (3*rows + 5e3) * states
		}
	}
	if !isStart(parameters[0]) {
		pass += 8e3 * states // a stationary start's M step
	}
	b.passes = min(5e8+2e5*rows, 6e9) * max(states/5, 1) / pass
	if restarts == 0 && histories > 0 { // which starts from a plain search
		b.fewest = min(b.fewest, max(int(b.passes/50), 2))
	}
	return b
}

// spent returns the share of the budget that so many starts and passes have used.
func (b budget) spent(starts int, passes int64) float64 {
	return min(max(float64(starts)/float64(b.most), float64(passes)/b.passes), float64(starts)/float64(b.fewest), 1)
}

// convinced reports whether so many starts have agreed that more are not worth their time.
func (b budget) convinced(starts, agreed int) bool {
	return b.fewest < b.most && starts >= b.enough && 5*agreed >= 4*starts
}

// round returns the number of starts to try next. The first rounds are small, so that a good model
// comes early, and the runs that cannot match it are given up soon.
func (b budget) round(starts int, passes int64) int {
	if b.spent(starts, passes) == 1 {
		return 0
	}
	return min(b.together, b.most-starts, max(starts, 1))
}
