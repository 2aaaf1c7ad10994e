package hmm

import (
	"fmt"
	"math"
	"slices"

	"github.com/trellis-go/hmm/internal/simplex"
	"github.com/trellis-go/hmm/internal/trellis"
)

// A Smoother is a [Filter] that waits for some more rows before it gives a row's belief. Its memory grows
// with that lag. So does its time, but only as far as the chain remembers.
type Smoother struct {
	filter *Filter
	lag    int
	window []heldRow // a ring, by position
	ready  [1]Belief
}

type heldRow struct {
	log            float64
	filtered, next trellis.Belief
	smoothed       []float64 // by node, given the rows up to some later one; empty until the window is full
}

// Smoother returns a smoother that has no rows yet.
func (m *Model) Smoother(lag int) (*Smoother, error) {
	switch {
	case !m.made():
		return nil, errNoModel
	case lag < 0 || lag > math.MaxInt32:
		return nil, fmt.Errorf("the lag is %d, but must be from 0 to %d", lag, math.MaxInt32)
	}
	return &Smoother{filter: m.Filter(), lag: lag}, nil
}

func (s *Smoother) model() *Model {
	if s.filter == nil {
		return nil
	}
	return s.filter.model
}

func (s *Smoother) at(position int) *heldRow { return &s.window[position%(s.lag+1)] }

// Update is [Filter.Update], but returns the belief of the row that is now lag rows back. While there
// is no such row it returns none.
func (s *Smoother) Update(row ...float64) ([]Belief, error) {
	f := s.filter
	if f == nil {
		return nil, errNoModel
	}
	d, log, filtered, err := f.step(row)
	if err != nil {
		return nil, err
	}
	defer d.giveBack()
	if len(s.window) <= s.lag {
		s.window = append(s.window, heldRow{})
	}
	last, due := s.at(f.length-1), f.length-1-s.lag
	*last = heldRow{log, append(last.filtered[:0], filtered...), append(last.next[:0], f.prior...), last.smoothed[:0]}
	if due < 0 {
		return nil, nil
	}
	last.smoothed = f.model.graph.AppendShares(last.smoothed, last.filtered)
	for t, after := f.length-2, last; t >= due; t-- {
		held := s.at(t)
		smoothed := d.Retreat(held.filtered, held.next, after.smoothed)
		if slices.EqualFunc(smoothed, held.smoothed, withinRounding) {
			break // the new row says nothing of this one, and so nothing of those before it
		}
		held.smoothed, after = append(held.smoothed[:0], smoothed...), held
	}
	f.model.graph.ByState(f.probabilities, s.at(due).smoothed)
	s.ready[0] = Belief{due, f.probabilities, s.at(due).log}
	return s.ready[:], nil
}

func withinRounding(p, q float64) bool { return math.Abs(p-q) <= 0x1p-50*p+0x1p-130 }

// Rest returns the beliefs that Update has yet to give, were the sequence to end here. They are those of
// [Model.Posterior], and the caller's to keep. The smoother stays as it is.
func (s *Smoother) Rest() ([]Belief, error) {
	f := s.filter
	if f == nil {
		return nil, errNoModel
	}
	if at := f.Score().ImpossibleAt; at >= 0 {
		return nil, &ImpossibleError{Position: at}
	}
	d, g := f.model.borrowDesk(), f.model.graph
	defer d.giveBack()
	rest := make([]Belief, min(s.lag, f.length))
	probabilities := simplex.InRows(make([]float64, len(rest)*g.States()), g.States())
	var smoothed []float64
	for k := len(rest) - 1; k >= 0; k-- {
		position := f.length - len(rest) + k
		if held := s.at(position); smoothed == nil {
			_, ended := d.End(held.filtered, f.model.ends)
			smoothed = slices.Clone(ended)
		} else {
			copy(smoothed, d.Retreat(held.filtered, held.next, smoothed))
		}
		g.ByState(probabilities[k], smoothed)
		rest[k] = Belief{position, probabilities[k], s.at(position).log}
	}
	return rest, nil
}
