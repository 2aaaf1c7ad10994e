package hmm

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/trellis-go/hmm/internal/trellis"
)

// Statistics is all that one update of Baum-Welch needs from the data. Statistics of different
// sequences under one model add up, so the data may be in many parts and places. The zero value is
// the statistics of no data.
type Statistics struct {
	LogLikelihood float64
	Rows          int
	Visits        []float64 // the expected number of rows in each state
	Sums          []float64 // expected counts and moments, in an order that is the model's own

	graph *trellis.Graph // of that model; nil in statistics that were stored or sent
}

var errOtherModel = errors.New("the statistics are those of another model")

func (s *Statistics) suit(graph *trellis.Graph, states, sums int) bool {
	return len(s.Visits) == states && len(s.Sums) == sums && (s.graph == graph || s.graph == nil || graph == nil)
}

// Add adds the statistics of other sequences. Add them in a fixed order to get the same bits.
func (s *Statistics) Add(other *Statistics) error {
	switch {
	case other == nil || other.Sums == nil:
		return nil
	case s.Sums == nil:
		s.Visits, s.Sums, s.graph = make([]float64, len(other.Visits)), make([]float64, len(other.Sums)), other.graph
	case !other.suit(s.graph, len(s.Visits), len(s.Sums)):
		return errOtherModel
	}
	s.LogLikelihood += other.LogLikelihood
	s.Rows += other.Rows
	for i, x := range other.Visits {
		s.Visits[i] += x
	}
	for k, x := range other.Sums {
		s.Sums[k] += x
	}
	return nil
}

func (m *Model) sums() int { return m.graph.ChainCounts() + m.emissionStatistics() }

// Expect is the E step of Baum-Welch. A sequence of probability 0 is an [*ImpossibleError].
func (m *Model) Expect(ctx context.Context, d *Data, options ...Option) (*Statistics, error) {
	source, err := newSource(ctx, m, d)
	if err != nil {
		return nil, err
	}
	outcomes, sums, err := trellis.Expect(ctx, source.task(options), m.sums())
	if err != nil {
		return nil, err
	}
	if err := source.impossible(outcomes); err != nil {
		return nil, err
	}
	var total trellis.Sum
	for _, o := range outcomes {
		total.Add(o.LogProbability)
	}
	counts := m.graph.CountsOf(sums)
	visits := slices.Clone(counts.Start)
	for k, e := range m.graph.Edges() {
		visits[e.To] += counts.Moves[k]
	}
	return &Statistics{total.Value(), d.Rows(), visits, sums, m.graph}, nil
}

// Maximize is the M step of Baum-Welch: it returns the model that best explains the statistics,
// which must come from this model. Its likelihood is at least this one's. A probability of 0 stays 0.
func (m *Model) Maximize(s *Statistics) (*Model, []Warning, error) {
	if !m.made() {
		return nil, nil, errNoModel
	}
	if s == nil || !s.suit(m.graph, len(m.states), m.sums()) {
		return nil, nil, errOtherModel
	}
	if slices.ContainsFunc(s.Sums, math.IsNaN) {
		return nil, nil, errors.New("the statistics hold a NaN")
	}
	counts := m.graph.CountsOf(s.Sums)
	chain, warnings, err := m.maximizeChain(counts)
	if err != nil {
		return nil, nil, err
	}
	emissions := make([]Emission, len(m.factors))
	for k, f := range m.factors {
		var more []Warning
		emissions[k], more = f.Maximize(counts.Emissions[f.statistics.start:f.statistics.end])
		warnings = append(warnings, more...)
	}
	next, err := New(chain, emissions...)
	if err != nil {
		return nil, nil, err
	}
	next.states = m.states
	return next, warnings, nil
}

// A Warning names parameters of a state that [Model.Maximize] could not estimate.
type Warning struct {
	Kind   WarningKind
	State  int
	Column string // empty for NoMoves
}

// A WarningKind says why parameters could not be estimated.
type WarningKind int

const (
	// NoMoves means that no row follows one in this state. Its transitions keep their values.
	NoMoves WarningKind = iota + 1
	// NoValues means that the state has no value of the column. Its parameters keep their values.
	NoValues
	// Collapsed means that the state has shrunk onto one value, and its spread is held at a floor.
	Collapsed
)
