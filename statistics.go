package hmm

import (
	"context"
	"errors"
	"math"
	"reflect"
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
	Sums          []float64 // the expected starts in each of [Model.Nodes], and then counts and moments in the model's own order

	model *Model // nil in statistics that were stored or sent
}

var errOtherModel = errors.New("the statistics are those of another model")

func (s *Statistics) suit(m *Model, states, sums int) bool {
	return len(s.Visits) == states && len(s.Sums) == sums && (s.model == nil || m == nil || s.model.graph == m.graph)
}

// Add adds the statistics of other sequences. Add them in a fixed order to get the same bits.
func (s *Statistics) Add(other *Statistics) error {
	switch {
	case other == nil || other.Sums == nil:
		return nil
	case s.Sums == nil:
		s.Visits, s.Sums, s.model = make([]float64, len(other.Visits)), make([]float64, len(other.Sums)), other.model
	case !other.suit(s.model, len(s.Visits), len(s.Sums)):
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

func (m *Model) allSums() int { return m.graph.ChainCounts() + m.sums }

// Expect is the E step of Baum-Welch. A sequence of probability 0 is an [*ImpossibleError].
func (m *Model) Expect(ctx context.Context, d *Data, options ...Option) (*Statistics, error) {
	source, err := newSource(ctx, m, d)
	if err != nil {
		return nil, err
	}
	outcomes, sums, err := trellis.Expect(ctx, source.task(options), m.allSums())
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
	return m.statistics(total.Value(), d.Rows(), sums), nil
}

func (m *Model) statistics(logLikelihood float64, rows int, sums []float64) *Statistics {
	counts := m.graph.CountsOf(sums)
	visits := startsByState(m.graph, counts)
	for k, e := range m.graph.Edges() {
		visits[m.graph.StateOf(e.To)] += counts.Moves[k]
	}
	return &Statistics{logLikelihood, rows, visits, sums, m}
}

// Adopt returns statistics that an earlier update of the same model gave, as this model's own. Online
// training needs that to add them to new ones. Both models must allow the same moves.
func (m *Model) Adopt(s *Statistics) (*Statistics, error) {
	if !m.made() {
		return nil, errNoModel
	}
	sameMove := func(a, b trellis.Edge) bool { return a.From == b.From && a.To == b.To }
	sameKind := func(a, b factor) bool {
		return a.statistics == b.statistics && reflect.TypeOf(a.Density) == reflect.TypeOf(b.Density)
	}
	if s == nil || s.model == nil || !s.suit(nil, len(m.states), m.allSums()) || reflect.TypeOf(m.weigher.weigher) != reflect.TypeOf(s.model.weigher.weigher) ||
		!slices.EqualFunc(m.graph.Edges(), s.model.graph.Edges(), sameMove) || !slices.EqualFunc(m.factors, s.model.factors, sameKind) {
		return nil, errOtherModel
	}
	adopted := &Statistics{s.LogLikelihood, s.Rows, slices.Clone(s.Visits), slices.Clone(s.Sums), m}
	for k, f := range m.factors {
		if c, ok := f.Density.(Centered); ok {
			c.Recenter(f.own(m.graph.CountsOf(adopted.Sums).Emissions), s.model.factors[k].Density)
		}
	}
	if w := m.weigher; w.weigher != nil {
		w.recenter(w.own(m.graph.CountsOf(adopted.Sums).Emissions), s.model.weigher.weigher)
	}
	return adopted, nil
}

// Maximize is the M step of Baum-Welch: it returns the model that best explains the statistics,
// which must come from this model, within the rules of its parameters. Its likelihood, with the
// prior, is at least this one's, unless a step of Newton's method has gone too far: package fit then
// shortens it. A probability of 0 stays 0.
func (m *Model) Maximize(s *Statistics) (*Model, []Warning, error) {
	if !m.made() {
		return nil, nil, errNoModel
	}
	if s == nil || !s.suit(m, len(m.states), m.allSums()) {
		return nil, nil, errOtherModel
	}
	if slices.ContainsFunc(s.Sums, math.IsNaN) {
		return nil, nil, errors.New("the statistics hold a NaN")
	}
	counts, parts := m.graph.CountsOf(s.Sums), m.parametersByPart()
	warnings := m.chain.maximize(counts, m.weigher.own(counts.Emissions), parts[0])
	for k, f := range m.factors {
		warnings = append(warnings, f.Maximize(f.own(counts.Emissions), parts[k+1])...)
	}
	next, err := m.assemble(parts, m.rules)
	if err != nil {
		return nil, nil, err
	}
	return next, warnings, nil
}

// A Warning names parameters of a state that [Model.Maximize] could not estimate.
type Warning struct {
	Kind   WarningKind
	State  int
	Column string // empty for NoMoves and LongStays
}

// A WarningKind says why parameters could not be estimated.
type WarningKind int

const (
	// NoMoves means that no row follows one in this state. Its transitions keep their values.
	NoMoves WarningKind = iota + 1
	// NoValues means that the state has no value of the column. Its parameters keep their values.
	NoValues
	// Collapsed means that the state has shrunk onto one value or a few, where the likelihood says little.
	Collapsed
	// LongStays means that over a tenth of the state's stays reach a [SemiMarkov] chain's Longest.
	LongStays
	// Separated means that a covariate's effect on the state's moves is huge, and that the data sets it no bound.
	Separated
)
