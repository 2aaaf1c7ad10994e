package fit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/trellis-go/hmm"
)

// Labels returns the labels that a column has, in the order that a [Search] gives their states: by name,
// or in a left-right chain as they follow each other.
func Labels(d *hmm.Data, column string, leftRight bool) ([]string, error) {
	labels, err := d.Column(hmm.Field{Column: column, Symbolic: true})
	names, _ := labels.Sorted().Codes()
	switch {
	case err != nil:
		return nil, err
	case len(names) == 0:
		return nil, &hmm.DataError{Column: column, Row: -1, Cause: "has no labels"}
	case len(names) > hmm.MaxStates:
		return nil, &hmm.DataError{Column: column, Row: -1, Cause: fmt.Sprintf("has %d different labels, and the limit is %d", len(names), hmm.MaxStates)}
	case leftRight:
		return Options{Labels: column, names: names}.labeling(d).inTurn(names)
	}
	return names, nil
}

// inTurn orders the names so that each comes after all that it follows in a sequence.
func (l labeling) inTurn(names []string) (ordered []string, _ error) {
	before := make([]map[int32]int, len(names)) // by state: those that it follows, each with a row where it does
	for sequence := range l.data.Len() {
		start, end := l.data.Span(sequence)
		for row, last := start, int32(-1); row < end; row++ {
			if state := l.states[row]; state >= 0 && state != last {
				if before[state] == nil {
					before[state] = map[int32]int{}
				}
				before[state][last], last = cmp.Or(before[state][last], row), state
			}
		}
	}
	for placed := int32(-1); len(ordered) < len(names); ordered = append(ordered, names[placed]) {
		latest := 0
		for _, others := range before {
			delete(others, placed)
			for _, row := range others {
				latest = max(latest, row)
			}
		}
		if placed = int32(slices.IndexFunc(before, func(others map[int32]int) bool { return others != nil && len(others) == 0 })); placed < 0 {
			return nil, &hmm.DataError{Column: l.column, Row: latest, Cause: "has labels that come in more than one order, which a left-right chain cannot follow"}
		}
		before[placed] = nil
	}
	return ordered, nil
}

// labelNames returns nil if there are no labels.
func (o Options) labelNames(d *hmm.Data, fewest, most int) ([]string, error) {
	if o.Labels == "" {
		return nil, nil
	}
	names, err := Labels(d, o.Labels, o.LeftRight)
	if err == nil && (fewest > 0 && fewest < len(names) || o.LeftRight && most > len(names)) {
		err = &hmm.DataError{Column: o.Labels, Row: -1, Cause: fmt.Sprintf("has %d different labels, so the model needs as many states", len(names))}
	}
	return names, err
}

// withOthers adds names for the states that have no label.
func withOthers(labels []string, states int) []string {
	names := slices.Clone(labels)
	for k := 1; len(names) < states; k++ {
		if name := fmt.Sprint("other", k); !slices.Contains(labels, name) {
			names = append(names, name)
		}
	}
	return names
}

// checkLabels finds a label that is not among a given model's states.
func (o Options) checkLabels(ctx context.Context, m *hmm.Model, d *hmm.Data) error {
	if o.Labels == "" {
		return nil
	}
	labeled, err := m.Labeled(o.Labels)
	if err == nil {
		_, err = labeled.Score(ctx, d, hmm.Threads(o.Threads))
	}
	return err
}
