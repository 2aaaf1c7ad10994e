package label

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/internal/keys"
	"github.com/trellis-go/hmm/internal/numeric"
	"github.com/trellis-go/hmm/internal/respell"
	"github.com/trellis-go/hmm/internal/simplex"
)

// MaxLabels is the most states, and the most different labels, that an evaluation takes.
const MaxLabels = 4096

// A Tally counts rows, and those of them that were decoded as their label says.
type Tally struct{ Rows, Right int }

// Share returns the share that is right, which is NaN of no rows.
func (t Tally) Share() float64 { return float64(t.Right) / float64(t.Rows) }

func (t *Tally) add(right bool) {
	if t.Rows++; right {
		t.Right++
	}
}

// An Evaluation compares paths with labels. Rows without a label do not count.
type Evaluation struct {
	Accuracy Tally
	// If the model has a token column, these part the rows by whether it knows their word in the first one.
	Known, Unseen Tally

	Labels    []string // those of the data, sorted, and then the names of states that stand for none
	LabelOf   []int    // by state: which of them it stands for
	Confusion [][]int  // Confusion[a][b] counts the rows that have label a and were decoded as b
}

// Recall is of the rows that have a label.
func (e *Evaluation) Recall(label int) Tally {
	t := Tally{Right: e.Confusion[label][label]}
	for _, rows := range e.Confusion[label] {
		t.Rows += rows
	}
	return t
}

// Precision is of the rows that were decoded as a label.
func (e *Evaluation) Precision(label int) Tally {
	t := Tally{Right: e.Confusion[label][label]}
	for _, row := range e.Confusion {
		t.Rows += row[label]
	}
	return t
}

// F1 returns the harmonic mean of precision and recall.
func (e *Evaluation) F1(label int) float64 {
	return Tally{e.Precision(label).Rows + e.Recall(label).Rows, 2 * e.Confusion[label][label]}.Share()
}

// A Pairing says how a state comes to stand for a label.
type Pairing int

const (
	// ByName is for a model whose states have the labels' names.
	ByName Pairing = iota
	// ByMatch pairs them one to one, so that the most rows are right. A state that is left over takes its commonest label.
	ByMatch
)

// Evaluate compares a path for each sequence, as from [hmm.Model.Viterbi], with a column of symbols.
func Evaluate(m *hmm.Model, d *hmm.Data, paths []hmm.Path, column string, pairing Pairing) (*Evaluation, error) {
	states := m.States()
	names, truth, err := keys.Of(d, column, "labels", MaxLabels)
	if err != nil {
		return nil, err
	}
	decoded, err := joined(paths, d, len(states))
	if err != nil {
		return nil, err
	}
	overlap := simplex.Zeros(len(states), len(names))
	for row, label := range truth {
		if label >= 0 {
			overlap[decoded[row]][label]++
		}
	}
	e := &Evaluation{Labels: names}
	if pairing == ByMatch {
		e.LabelOf = matched(overlap)
	} else {
		e.pairByName(states)
	}
	for range e.Labels {
		e.Confusion = append(e.Confusion, make([]int, len(e.Labels)))
	}
	tallyOf, err := e.byWord(m, d)
	for row, label := range truth {
		if given := e.LabelOf[decoded[row]]; label >= 0 && err == nil {
			e.Confusion[label][given]++
			e.Accuracy.add(given == int(label))
			tallyOf(row).add(given == int(label))
		}
	}
	return e, err
}

// joined returns each row's state.
func joined(paths []hmm.Path, d *hmm.Data, states int) ([]int32, error) {
	if states > MaxLabels {
		return nil, fmt.Errorf("an evaluation takes at most %d states, and the model has %d", MaxLabels, states)
	}
	all := make([]int32, 0, d.Rows())
	for _, path := range paths {
		all = append(all, path.States...)
	}
	if len(paths) != d.Len() || len(all) != d.Rows() || slices.Min(all) < 0 || int(slices.Max(all)) >= states {
		return nil, fmt.Errorf("the paths are not those of %d rows in %d sequences, under %d states", d.Rows(), d.Len(), states)
	}
	return all, nil
}

func (e *Evaluation) pairByName(states []string) {
	for _, state := range states {
		label := slices.Index(e.Labels, state)
		for _, other := range respell.Alike(state) {
			if label < 0 && !slices.Contains(states, other) {
				label = slices.Index(e.Labels, other)
			}
		}
		if label < 0 {
			label, e.Labels = len(e.Labels), append(e.Labels, state)
		}
		e.LabelOf = append(e.LabelOf, label)
	}
}

// matched takes the rows that each state has of each label.
func matched(overlap [][]float64) (labelOf []int) {
	if len(overlap) <= len(overlap[0]) {
		return numeric.Match(overlap)
	}
	byLabel := simplex.Zeros(len(overlap[0]), len(overlap))
	for state, row := range overlap {
		labelOf = append(labelOf, floats.MaxIdx(row))
		for label, rows := range row {
			byLabel[label][state] = rows - row[labelOf[state]] // what the state loses by taking this label
		}
	}
	for label, state := range numeric.Match(byLabel) {
		labelOf[state] = label
	}
	return labelOf
}

// byWord returns the tally that each row also belongs to.
func (e *Evaluation) byWord(m *hmm.Model, d *hmm.Data) (func(row int) *Tally, error) {
	neither := new(Tally)
	for _, emission := range m.Emissions() {
		token, ok := emission.(emit.Token)
		if !ok {
			continue
		}
		column, err := d.Column(hmm.Field{Column: token.Column, Symbolic: true})
		symbols, codes := column.Codes()
		known, tallies := map[string]*Tally{}, []*Tally{neither}
		for _, word := range token.Words {
			known[word] = &e.Known
		}
		for _, symbol := range symbols {
			tallies = append(tallies, cmp.Or(known[symbol], &e.Unseen))
		}
		return func(row int) *Tally { return tallies[codes[row]+1] }, err
	}
	return func(int) *Tally { return neither }, nil
}
