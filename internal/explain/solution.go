// Package explain writes the worked solution of a model on a short sequence, in the notation of
// Rabiner (1989), "A tutorial on hidden Markov models and selected applications in speech recognition".
//
// Every result is the library's. This package multiplies and adds only to show the terms of a step,
// and to check. [Solve] gathers the numbers, each section describes them as a document, and text.go
// and markdown.go give that a format.
package explain

import (
	"context"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
)

// A Request says what to explain.
type Request struct {
	Model    *hmm.Model
	Data     *hmm.Data
	Sequence int    // its index in Data
	Name     string // the sequence's
	Window   Window
}

// A Solution holds all numbers of an explanation. Rows and states count from 0 until they are printed.
type Solution struct {
	name      string
	sequences int
	whole     hmm.Score
	window    Window

	model        *hmm.Model
	data         *hmm.Data // the window, with the model's columns
	states, rows int
	chain
	factors []factor

	b, alpha, beta, gamma, delta [][]value   // by t and state
	xi                           [][][]value // by t, i and j
	psi                          [][]int32
	likelihood, byBackward       value
	impossibleAt                 int      // or -1
	best, pointwise              hmm.Path // without states if the window is impossible

	enumeration enumeration
	update      update
}

// A chain has π and A in full, whatever form the model has them in.
type chain struct {
	pi         []value
	a          [][]value
	stationary bool
}

// A factor is an emission with its own part of b.
type factor struct {
	emission hmm.Emission
	columns  []hmm.Column
	b        [][]value
}

// Solve does all the computing. A sequence of probability 0 is no error. An [*hmm.DataError] counts
// the rows of the request's data.
func Solve(ctx context.Context, r Request) (*Solution, error) {
	if err := Check(r.Model); err != nil {
		return nil, err
	}
	scores, err := r.Model.Score(ctx, r.Data)
	if err != nil {
		return nil, err
	}
	s := &Solution{name: r.Name, sequences: len(scores), whole: scores[r.Sequence], model: r.Model, states: len(r.Model.States())}
	if s.window, err = r.Window.within(s.whole.Length); err != nil {
		return nil, err
	}
	if s.chain, err = chainOf(r.Model); err != nil {
		return nil, err
	}
	first, _ := r.Data.Span(r.Sequence)
	s.rows = s.window.end - s.window.start
	s.data = hmm.Sequence(mapped(columnsOf(r.Model, r.Data), func(c hmm.Column) hmm.Column { return s.window.cut(c, first) })...)
	for _, solve := range []func(context.Context) error{s.solveTables, s.solveFactors, s.solvePaths, s.solveEnumeration, s.solveUpdate} {
		if err := solve(ctx); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// columnsOf returns the model's columns of data that it has scored.
func columnsOf(m *hmm.Model, d *hmm.Data) []hmm.Column {
	return mapped(m.Fields(), func(f hmm.Field) hmm.Column {
		c, _ := d.Column(f)
		return c
	})
}

func chainOf(m *hmm.Model) (c chain, err error) {
	start, moves := display.PartsOf(m.Chain(), len(m.States()))
	if c.stationary = start == nil; c.stationary {
		start, err = m.Chain().Equilibrium()
	}
	c.pi = mapped(start, valueOf)
	c.a = mapped(moves, func(chances []display.Chance) []value {
		row := slices.Repeat([]value{zero}, len(moves))
		for _, move := range chances {
			row[move.Outcome] = valueOf(move.Probability)
		}
		return row
	})
	return c, err
}

func (s *Solution) possible() bool { return s.impossibleAt < 0 }

func (s *Solution) solveTables(ctx context.Context) error {
	all, err := s.model.Tables(ctx, s.data)
	if err != nil {
		return err
	}
	tables, of := all[0], func(t hmm.Table) [][]value { return valuesOf(t, s.states) }
	s.b, s.alpha, s.beta, s.gamma, s.delta = of(tables.B), of(tables.Alpha), of(tables.Beta), of(tables.Gamma), of(tables.Delta)
	s.xi = tabulate(s.rows-1, func(t int) [][]value { return of(tables.Xi(t)) })
	s.psi, s.likelihood, s.impossibleAt = tables.Psi, value(tables.LogLikelihood), tables.ImpossibleAt
	scores, err := s.model.ScoreBackward(ctx, s.data)
	if err == nil {
		s.byBackward = value(scores[0].LogLikelihood)
	}
	return err
}

// solveFactors asks a model of each emission alone, which works for any family.
func (s *Solution) solveFactors(ctx context.Context) error {
	for _, e := range s.model.Emissions() {
		alone, err := hmm.New(s.model.Chain(), e)
		if err != nil {
			return err
		}
		tables, err := alone.Tables(ctx, s.data)
		if err != nil {
			return err
		}
		s.factors = append(s.factors, factor{e, columnsOf(alone, s.data), valuesOf(tables[0].B, s.states)})
	}
	return nil
}

func (s *Solution) solvePaths(ctx context.Context) error {
	if !s.possible() {
		return nil
	}
	best, err := s.model.Viterbi(ctx, s.data)
	if err != nil {
		return err
	}
	pointwise, err := s.model.Pointwise(ctx, s.data)
	if err == nil {
		s.best, s.pointwise = best[0], pointwise[0]
	}
	return err
}
