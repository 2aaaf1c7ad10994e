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
	MaxLag          = 256
	MaxSymbols      = 1 << 22 // in one column
	MaxTable        = 1 << 24 // the states times the symbols of one column
)

// A Model is a hidden Markov model. It is valid, it never changes, and goroutines may share it.
type Model struct {
	states  []string
	chain   machine
	graph   *trellis.Graph
	ends    []bool // by node; nil if a sequence may end in any
	factors []factor
	weigher placedWeigher
	fields  []field // those of all factors and of the weigher, end to end
	columns []Field // what they read, each once
	lags    int     // the longest
	lagged  []lagged
	sums    int    // of them all
	rules   []Rule // for each parameter; nil if none was ever set

	contextual bool // some factor has a context
	identity   *identity

	// For a model that reads just one column of symbols, what kernel.Exp makes of each symbol's
	// log-densities, with the offsets as a last row. Nil for other models.
	densities func() kernel.Matrix
}

// A factor is an emission in its place.
type factor struct {
	Density
	place
	context pairDensity // the density, if it heeds the chain's last move
}

type placedWeigher struct {
	weigher // or nil
	place
}

// A place is among a model's fields, and among the statistics that follow the chain's counts.
type place struct{ fields, statistics span }

func (p place) own(statistics []float64) []float64 {
	return statistics[p.statistics.start:p.statistics.end]
}

type span struct{ start, end int }

// New returns a model in which the emissions are independent given the state. It copies its
// arguments. A row of probabilities that sums to within 0.01 of 1 is rescaled; any fault is a
// [*ModelError]. The states are named "1", "2" and so on.
func New(chain Chain, emissions ...Emission) (*Model, error) {
	if chain == nil {
		return nil, &ModelError{"transitions", "there are none"}
	}
	compiled, err := chain.compile()
	if err != nil {
		return nil, err
	}
	if len(emissions) == 0 {
		return nil, &ModelError{"emissions", "a model needs at least one"}
	}
	m := &Model{identity: new(identity), chain: compiled, graph: compiled.graph(), states: make([]string, compiled.graph().States())}
	for i := range m.states {
		m.states[i] = strconv.Itoa(i + 1)
	}
	if e, ok := compiled.(ending); ok {
		compiled, m.ends = e.machine, e.byNode()
	}
	columns := make(map[string]int)
	for k, emission := range emissions {
		if err := m.add(emission, compiled, columns); err != nil {
			return nil, within(fmt.Sprintf("emissions[%d]", k), err)
		}
	}
	if w, ok := compiled.(weigher); ok {
		if err := m.addWeigher(w, columns); err != nil {
			return nil, within("covariates", err)
		}
	}
	if m.lags > 0 {
		m.placeLags()
	}
	if len(m.fields) == 1 && m.fields[0].Symbolic {
		m.densities = sync.OnceValue(m.tabulateSymbols)
	}
	return m, nil
}

func (m *Model) add(emission Emission, chain machine, columns map[string]int) error {
	if emission == nil {
		return errors.New("is nil")
	}
	density, err := emission.Compile(len(m.states))
	if err != nil {
		return err
	}
	f := factor{Density: density}
	if pairs, ok := chain.(*secondOrder); ok {
		if c, ok := density.(contextual); ok {
			f.context, m.contextual = c.Paired(pairs.nodes.byNode()).(pairDensity), true
			f.Density = f.context
		}
	}
	f.place, err = m.place(f.Fields(), f.Statistics(), columns)
	m.factors = append(m.factors, f)
	return err
}

func (m *Model) addWeigher(w weigher, columns map[string]int) (err error) {
	fields := slices.Clone(w.fields())
	for k, f := range fields {
		if at, ok := columns[f.Column]; ok && f.Lag == 0 && !m.columns[at].Given {
			return fmt.Errorf("cannot have %q, which the state that they lead to emits; give them a column of its earlier values", f.Column)
		}
		fields[k].Given = true
	}
	m.weigher.weigher = w
	m.weigher.place, err = m.place(fields, w.statistics(), columns)
	return err
}

func indexNames(part string, names []string) (map[string]int, error) {
	if len(names) == 0 {
		return nil, nil
	}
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
	return m.chain.with(m.chain.parameters())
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

// Fields returns the columns that the model reads, each once and so without lags.
func (m *Model) Fields() []Field {
	fields := slices.Clone(m.orZero().columns)
	for k := range fields {
		fields[k].Symbols = slices.Clone(fields[k].Symbols)
	}
	return fields
}

// Lags returns how many earlier rows a row's emissions depend on.
func (m *Model) Lags() int { return m.orZero().lags }

// Nodes returns how many histories the chain tells apart, by which time and memory go. For a [Matrix] or
// a [Sparse] chain those are its states.
func (m *Model) Nodes() int {
	if !m.made() {
		return 0
	}
	return m.graph.Nodes()
}
