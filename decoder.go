package hmm

import (
	"fmt"
	"math"

	"github.com/trellis-go/hmm/internal/trellis"
)

// A Decoder finds the path of [Model.Viterbi] as rows arrive. It decides a row as soon as the best paths
// into all states agree on it, since no later row can then change it. It is for one goroutine at a time.
type Decoder struct {
	stream
	maxDelay  int
	scores    trellis.Belief
	survivors trellis.Survivors
	decided   []trellis.Decision
	decisions []Decision
}

// A Decision gives a state to the rows from Start up to, but without, End.
type Decision struct {
	Start, End, State int
	// Forced says that the paths still disagreed when the delay ran out. The state is that of the path
	// which was then the best, so it may differ from the final one, and not join up with its neighbours.
	// All other decisions are still those of the final path.
	Forced bool
}

// Decoder returns a decoder that has no rows yet. Unless maxDelay is 0, it decides each row at the
// latest when so many more have come. That bounds its memory under a chain whose paths never meet.
func (m *Model) Decoder(maxDelay int) (*Decoder, error) {
	switch {
	case !m.made():
		return nil, errNoModel
	case maxDelay < 0:
		return nil, fmt.Errorf("the delay is %d, but cannot be negative", maxDelay)
	}
	return &Decoder{stream: m.newStream(), maxDelay: maxDelay}, nil
}

// Update takes the next row as [Filter.Update] does. It returns the decisions that follow the earlier
// ones, which may be none, and which last until the next call.
func (d *Decoder) Update(row ...float64) ([]Decision, error) {
	desk, err := d.open(row)
	if err != nil {
		return nil, err
	}
	defer desk.giveBack()
	log, scores, sources := desk.Best(d.scores)
	if err := d.accept(row, log); err != nil {
		return nil, err
	}
	d.scores = append(d.scores[:0], scores...)
	d.survivors.Extend(d.model.graph, sources)
	due := 0
	if d.maxDelay > 0 {
		due = d.length - d.maxDelay
	}
	d.decided = d.survivors.Decide(d.decided[:0], due, func() int {
		node, _ := desk.Leader(d.scores, nil)
		return node
	})
	d.decisions = appendDecisions(d.decisions[:0], d.decided)
	return d.decisions, nil
}

// Rest returns the decisions that Update has yet to give, were the sequence to end here, and the log of
// the best path's probability together with the rows. The decoder stays as it is.
func (d *Decoder) Rest() (rest []Decision, logProbability float64, err error) {
	if d.length == 0 {
		return nil, 0, nil
	}
	desk := d.model.borrowDesk()
	defer desk.giveBack()
	node, log := desk.Leader(d.scores, d.model.ends)
	if math.IsInf(log, -1) {
		return nil, log, &ImpossibleError{Position: d.length - 1}
	}
	return appendDecisions(nil, d.survivors.Path(node)), d.log.Value() + log, nil
}

func appendDecisions(decisions []Decision, more []trellis.Decision) []Decision {
	for _, d := range more {
		decisions = append(decisions, Decision(d))
	}
	return decisions
}
