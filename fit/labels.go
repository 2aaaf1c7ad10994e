package fit

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/numeric"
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

// labeling takes labels that have been checked.
func (o Options) labeling(d *hmm.Data) labeling {
	l := labeling{data: d, column: o.Labels, count: len(o.names)}
	if o.Labels == "" {
		return l
	}
	column, _ := d.Column(hmm.Field{Column: o.Labels, Symbolic: true})
	symbols, codes := column.Codes()
	stateOf := append(make([]int32, 0, 1+len(symbols)), -1)
	for _, symbol := range symbols {
		stateOf = append(stateOf, int32(slices.Index(o.names, symbol)))
	}
	l.states = make([]int32, len(codes))
	for row, code := range codes {
		if l.states[row] = stateOf[code+1]; l.states[row] >= 0 {
			l.known++
		}
	}
	return l
}

func (l labeling) complete() bool { return l.known == l.data.Rows() }

// suffice reports whether the labelled rows leave a search nothing to find.
func (l labeling) suffice(b blank) bool {
	const rowsPerState = 30
	if components(b.parameters) > 1 || l.known == 0 {
		return false
	}
	seen := make([]bool, 1+l.count)
	for _, state := range l.states {
		seen[state+1] = true
	}
	return l.complete() || l.known >= rowsPerState*l.count && !slices.Contains(seen[1:], false) && b.Lags() == 0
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

// favour makes the rows without labels count for little in a model of words (Nigam and others, 2000). That is so far
// from true that EM would bend its states to other ends than their labels.
func (l labeling) favour(ctx context.Context, m *hmm.Model, all *hmm.Statistics, threads int) error {
	const unlabeledShare = 0.02 // of the labelled rows' weight
	weight := unlabeledShare * float64(l.known) / float64(l.data.Rows()-l.known)
	if l.known == 0 || weight >= 1 || !slices.ContainsFunc(m.Fields(), func(f hmm.Field) bool { return f.Classify != nil }) {
		return nil
	}
	labeled, err := l.on(m)
	if err != nil {
		return err
	}
	own, err := labeled.Expect(ctx, subset(l.data, l.stretches()), hmm.Threads(threads))
	if _, impossible := errors.AsType[*hmm.ImpossibleError](err); impossible { // the chain cannot begin or end as a stretch does
		return nil
	} else if err != nil {
		return err
	}
	floats.Scale(weight, all.Sums)
	floats.AddScaled(all.Sums, 1-weight, own.Sums)
	all.LogLikelihood = weight*all.LogLikelihood + (1-weight)*own.LogLikelihood
	return nil
}

// scoredPaths is bestPaths with their probabilities.
func (l labeling) scoredPaths(ctx context.Context, m *hmm.Model, threads int) ([]hmm.Path, error) {
	paths, err := l.bestPaths(ctx, m, threads)
	if err != nil || !l.complete() {
		return paths, err
	}
	scores, err := m.ScorePaths(ctx, l.data, paths)
	for k, score := range scores {
		if paths[k].LogProbability = score.LogJoint; score.ImpossibleAt >= 0 {
			return nil, &hmm.ImpossibleError{Sequence: k, Position: score.ImpossibleAt}
		}
	}
	return paths, err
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
