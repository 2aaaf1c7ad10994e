package hmm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/trellis"
)

// The limits of a model.
const (
	MaxStates       = 4096    // in a [Matrix]
	MaxSparseStates = 1 << 17 // in a [Sparse] chain
	MaxEdges        = 1 << 22 // in a [Sparse] chain
	MaxSymbols      = 1 << 22 // in one column
	MaxTable        = 1 << 24 // the states times the symbols of one column
)

// A Model is a hidden Markov model. It is valid, it never changes, and goroutines may share it.
type Model struct {
	states  []string
	chain   Chain
	graph   *trellis.Graph
	factors []factor
	fields  []field // those of all factors, end to end
	rules   []Rule  // for each parameter; nil if none was ever set

	// For a model that reads just one column of symbols, what kernel.Exp makes of each symbol's
	// log-densities, with the offsets as a last row. Nil for other models.
	densities func() kernel.Matrix
}

// A factor is an emission, with its places among the model's fields and the emissions' statistics.
type factor struct {
	Density
	fields, statistics span
}

// own returns its part of the emissions' statistics.
func (f factor) own(statistics []float64) []float64 {
	return statistics[f.statistics.start:f.statistics.end]
}

type span struct{ start, end int }

type field struct {
	Field
	codes map[string]int // of the symbols
}

// New returns a model in which the emissions are independent given the state. It copies its
// arguments. A row of probabilities that sums to within 0.01 of 1 is rescaled; any fault is a
// [*ModelError]. The states are named "1", "2" and so on.
func New(chain Chain, emissions ...Emission) (*Model, error) {
	if chain == nil {
		return nil, &ModelError{"transitions", "there are none"}
	}
	chain, graph, err := chain.compile()
	if err != nil {
		return nil, err
	}
	if len(emissions) == 0 {
		return nil, &ModelError{"emissions", "a model needs at least one"}
	}
	m := &Model{chain: chain, graph: graph, states: make([]string, graph.Nodes())}
	for i := range m.states {
		m.states[i] = strconv.Itoa(i + 1)
	}
	columns := make(map[string]bool)
	for k, emission := range emissions {
		if err := m.add(emission, columns); err != nil {
			part := fmt.Sprintf("emissions[%d]", k)
			if fault, ok := errors.AsType[*ModelError](err); ok {
				return nil, &ModelError{part + "." + fault.Part, fault.Cause}
			}
			return nil, &ModelError{part, err.Error()}
		}
	}
	if len(m.fields) == 1 && m.fields[0].Symbolic {
		m.densities = sync.OnceValue(m.tabulateSymbols)
	}
	return m, nil
}

func (m *Model) add(emission Emission, columns map[string]bool) error {
	if emission == nil {
		return errors.New("is nil")
	}
	density, err := emission.Compile(len(m.states))
	if err != nil {
		return err
	}
	fields, statistics := len(m.fields), m.emissionStatistics()
	for _, f := range density.Fields() {
		if f.Column == "" {
			return &ModelError{"column", "has no name"}
		}
		if columns[f.Column] {
			return &ModelError{"column", fmt.Sprintf("%q has another emission already", f.Column)}
		}
		columns[f.Column] = true
		codes, err := indexNames("symbols", f.Symbols)
		if err != nil {
			return err
		}
		m.fields = append(m.fields, field{f, codes})
	}
	m.factors = append(m.factors, factor{density, span{fields, len(m.fields)}, span{statistics, statistics + density.Statistics()}})
	return nil
}

func (m *Model) emissionStatistics() int {
	if len(m.factors) == 0 {
		return 0
	}
	return m.factors[len(m.factors)-1].statistics.end
}

func indexNames(part string, names []string) (map[string]int, error) {
	index := make(map[string]int, len(names))
	for k, name := range names {
		if name == "" {
			return nil, &ModelError{fmt.Sprintf("%s[%d]", part, k), "is empty"}
		}
		if index[name] = k; len(index) <= k {
			return nil, &ModelError{fmt.Sprintf("%s[%d]", part, k), fmt.Sprintf("%q is there twice", name)}
		}
	}
	return index, nil
}

var errNoModel = &ModelError{"model", "was not made by hmm.New"}

func (m *Model) made() bool { return m != nil && m.graph != nil }

// WithStates returns the same model with other names for its states.
func (m *Model) WithStates(names ...string) (*Model, error) {
	if !m.made() {
		return nil, errNoModel
	}
	if len(names) != len(m.states) {
		return nil, &ModelError{"states", fmt.Sprintf("has %d names for %d states", len(names), len(m.states))}
	}
	if _, err := indexNames("states", names); err != nil {
		return nil, err
	}
	named := *m
	named.states = slices.Clone(names)
	return &named, nil
}

// orZero lets a nil model act as the zero value.
func (m *Model) orZero() *Model { return cmp.Or(m, new(Model)) }

// States returns the names of the states.
func (m *Model) States() []string { return slices.Clone(m.orZero().states) }

// Chain returns a copy of the chain.
func (m *Model) Chain() Chain {
	if !m.made() {
		return nil
	}
	return m.chain.clone()
}

// Emissions returns copies of the emissions.
func (m *Model) Emissions() []Emission {
	m = m.orZero()
	emissions := make([]Emission, len(m.factors))
	for k, f := range m.factors {
		emissions[k] = f.Emission(f.Parameters())
	}
	return emissions
}

// Fields returns the columns that the model reads.
func (m *Model) Fields() []Field {
	m = m.orZero()
	fields := make([]Field, len(m.fields))
	for k, f := range m.fields {
		fields[k] = Field{f.Column, f.Symbolic, slices.Clone(f.Symbols)}
	}
	return fields
}
