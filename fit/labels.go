package fit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/numeric"
	"github.com/trellis-go/hmm/internal/respell"
	"github.com/trellis-go/hmm/internal/simplex"
)

// A labeling is what is known of the states of some data, which may be nothing.
type labeling struct {
	data   *hmm.Data
	column string
	count  int     // of the model's states
	states []int32 // by row: -1 where it is not known
	known  int     // rows
}

// newLabeling takes 1.0 for the state 1, as pandas saves it in a column with gaps. An empty column is none.
func newLabeling(d *hmm.Data, name string, states []string) (labeling, error) {
	l := labeling{data: d, column: name, count: len(states)}
	if name == "" {
		return l, nil
	}
	column, err := d.Column(hmm.Field{Column: name, Symbolic: true})
	if err != nil {
		return l, err
	}
	const unknown = -2
	symbols, codes := column.Codes()
	stateOf := append(make([]int32, 0, 1+len(symbols)), -1)
	for _, symbol := range symbols {
		state := slices.Index(states, symbol)
		if state < 0 {
			state = slices.IndexFunc(states, func(state string) bool { return slices.Contains(respell.Alike(symbol), state) })
		}
		if stateOf = append(stateOf, int32(state)); state < 0 {
			stateOf[len(stateOf)-1] = unknown
		}
	}
	l.states = make([]int32, len(codes))
	for row, code := range codes {
		if l.states[row] = stateOf[code+1]; l.states[row] >= 0 {
			l.known++
		} else if l.states[row] == unknown {
			return l, &hmm.DataError{Column: name, Row: row, Cause: fmt.Sprintf("the model has no state %q", symbols[code])}
		}
	}
	columns := d.Columns()
	columns[slices.IndexFunc(columns, func(c hmm.Column) bool { return c.Name() == name })] = hmm.Coded(name, states, l.states)
	l.data = hmm.Sequences(d.Lengths(), columns...)
	return l, nil
}

func (l labeling) complete() bool { return l.known == l.data.Rows() }

// labelsSuffice reports whether the labelled rows leave a search nothing to find.
func (t *trainer) labelsSuffice(b blank) bool {
	const rowsPerState = 30
	if components(b.parameters) > 1 || t.labeled == 0 {
		return false
	}
	seen := make([]bool, 1+t.labels.count)
	for _, state := range t.labels.states {
		seen[state+1] = true
	}
	return t.labeled == t.rows || t.labeled >= rowsPerState*t.labels.count && !slices.Contains(seen[1:], false) && b.Lags() == 0
}

// on returns a model that keeps to the labels.
func (l labeling) on(m *hmm.Model) (*hmm.Model, error) {
	if l.column == "" {
		return m, nil
	}
	return m.Labeled(l.column)
}

// bestPaths returns those that keep to the labels. If every row has one, they need no model and have no probability.
func (l labeling) bestPaths(ctx context.Context, m *hmm.Model, threads int) ([]hmm.Path, error) {
	if l.complete() {
		return pathsOf(l.data, l.states), nil
	}
	m, err := l.on(m)
	if err != nil {
		return nil, err
	}
	paths, err := m.Viterbi(ctx, l.data, hmm.Threads(threads))
	return paths, l.explain(err)
}

// explain blames the labels for rows that are impossible.
func (l labeling) explain(err error) error {
	e, ok := errors.AsType[*hmm.ImpossibleError](err)
	if !ok || l.column == "" {
		return err
	}
	start, _ := l.data.Span(e.Sequence)
	return &hmm.DataError{Column: l.column, Row: start + e.Position,
		Cause: "no path keeps to the labels up to here: the model rules out this start, move, end or value, as left-right does a start in a later state and a state that is skipped"}
}

func pathsOf(d *hmm.Data, states []int32) []hmm.Path {
	paths := make([]hmm.Path, d.Len())
	for k := range paths {
		start, end := d.Span(k)
		paths[k].States = states[start:end]
	}
	return paths
}

// stretches returns the longest whose rows all have labels.
func (l labeling) stretches() (all []stretch) {
	for sequence := range l.data.Len() {
		start, end := l.data.Span(sequence)
		for row := start; row < end; row++ {
			switch last := len(all) - 1; {
			case l.states[row] < 0:
			case row > start && l.states[row-1] >= 0:
				all[last].end++
			default:
				all = append(all, stretch{row, row + 1})
			}
		}
	}
	return all
}

// impose gives the labelled rows their states. It can first renumber the groups, so that most have them already.
func (l labeling) impose(groups []int32, renumber bool) {
	if l.known == 0 {
		return
	}
	overlap := simplex.Zeros(l.count, l.count)
	for row, state := range l.states {
		if state >= 0 {
			overlap[groups[row]][state]++
		}
	}
	stateOf := numeric.Match(overlap)
	for row, state := range l.states {
		if state >= 0 {
			groups[row] = state
		} else if renumber {
			groups[row] = int32(stateOf[groups[row]])
		}
	}
}
