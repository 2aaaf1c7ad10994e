package hmm

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Labeled returns the model with one more column, which names the state wherever that is known. Its scores
// are of the rows together with those states, and its paths, posteriors and statistics keep to them.
// Its statistics also suit the first model's [Model.Maximize].
func (m *Model) Labeled(column string) (*Model, error) {
	if !m.made() {
		return nil, errNoModel
	}
	l, columns := *m, make(map[string]int)
	for k, f := range m.columns {
		columns[f.Column] = k
	}
	l.factors, l.fields, l.columns = slices.Clip(m.factors), slices.Clip(m.fields), slices.Clip(m.columns)
	l.identity, l.densities = new(identity), nil
	if err := l.add(labels{column, m.states}, nil, columns); err != nil {
		return nil, within("labels", err)
	}
	return &l, nil
}

// labels are an emission that has probability 1 for the state's own name.
type labels struct {
	column string
	states []string
}

func (l labels) Compile(states int) (Density, error) {
	if states != len(l.states) {
		return nil, &ModelError{"labels", "are those of another number of states"}
	}
	return l, nil
}

func (l labels) Fields() []Field {
	return []Field{{Column: l.column, Symbolic: true, Symbols: l.states}}
}

func (l labels) LogDensities(b *Block) {
	for state := range l.states {
		logs := b.State(state)
		for t, label := range b.Columns[0][:len(logs)] {
			if logs[t] = 0; label >= 0 && label != float64(state) {
				logs[t] = math.Inf(-1)
			}
		}
	}
}

func (l labels) Sample(row []float64, state int, _ *rand.Rand) { row[0] = float64(state) }
func (l labels) Emission([]Parameter) Emission                 { return l }

func (labels) Parameters() []Parameter                   { return nil }
func (labels) Check(int, []float64) error                { return nil }
func (labels) Statistics() int                           { return 0 }
func (labels) Accumulate([]float64, *Block)              {}
func (labels) Maximize([]float64, []Parameter) []Warning { return nil }
