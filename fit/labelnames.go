package fit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/keys"
)

// Labels returns the labels that a column has, in the order that a [Search] gives their states: by name,
// or in a left-right chain as they follow each other.
func Labels[D Input](ctx context.Context, d D, column string, leftRight bool) ([]string, error) {
	c := corpusOf(d)
	names, _, err := keys.Of(c.data, column, "labels", hmm.MaxStates)
	if err != nil || !leftRight {
		return names, err
	}
	t, err := newTrainer(Options{Labels: column, LeftRight: true, Threads: 1, names: names}, c)
	if err == nil {
		t, err = t.examples(ctx)
	}
	if err != nil {
		return nil, err
	}
	names, err = t.labels.inTurn(names)
	return names, t.blame(ctx, err)
}

// inTurn orders the names so that each comes after all that it follows in a sequence.
func (l labeling) inTurn(names []string) (ordered []string, _ error) {
	follows := map[[2]int32]int{} // for a state and the one before, a row where that is so
	for sequence := range l.data.Len() {
		start, end := l.data.Span(sequence)
		for row, last := start, int32(-1); row < end; row++ {
			if state := l.states[row]; state >= 0 && state != last {
				if pair := [2]int32{state, last}; last >= 0 {
					follows[pair] = cmp.Or(follows[pair], row)
				}
				last = state
			}
		}
	}
	for placed := make([]bool, len(names)); len(ordered) < len(names); {
		notNext, latest := slices.Clone(placed), 0
		for pair, row := range follows {
			if !placed[pair[1]] {
				notNext[pair[0]], latest = true, max(latest, row)
			}
		}
		next := slices.Index(notNext, false)
		if next < 0 {
			return nil, &hmm.DataError{Column: l.column, Row: latest, Cause: "has labels that come in more than one order, which a left-right chain cannot follow"}
		}
		ordered, placed[next] = append(ordered, names[next]), true
	}
	return ordered, nil
}

// labelNames returns nil if there are no labels.
func (o Options) labelNames(ctx context.Context, c *Corpus, fewest, most int) ([]string, error) {
	if o.Labels == "" {
		return nil, nil
	}
	names, err := Labels(ctx, c, o.Labels, o.LeftRight)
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
