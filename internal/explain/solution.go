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
	data         *hmm.Data    // the window, with the model's columns
	seen, given  []hmm.Column // those that the model explains, and those that it only depends on
	states, rows int
	chain
	moves   [][][]value // from each t to the next, by i and j; nil unless the chain is stepwise
	factors []factor

	b, alpha, beta, gamma, delta [][]value   // by t and state
	xi                           [][][]value // by t, i and j
	psi                          [][]int32
	likelihood, byBackward       value
	impossibleAt                 int      // or -1
	best, pointwise              hmm.Path // without states if the window is impossible
	bestFactors                  scoredPath

	enumeration enumeration
	update      update
}

// A factor is an emission with its own part of b.
type factor struct {
	emission hmm.Emission
	columns  []hmm.Column // those that it explains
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
	s.data = s.window.of(slices.Concat(columnsOf(r.Model.Fields(), r.Data)), first)
	s.seen, s.given = columnsOf(r.Model.Fields(), s.data)
	if s.stepwise() {
		s.moves = tabulate(s.rows-1, s.movesAfter)
	}
	for _, solve := range []func(context.Context) error{s.solveTables, s.solveFactors, s.solvePaths, s.solveEnumeration, s.solveUpdate} {
		if err := solve(ctx); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// columnsOf returns the columns of data that a model has scored: those that the fields explain, and the others.
func columnsOf(fields []hmm.Field, d *hmm.Data) (seen, given []hmm.Column) {
	for _, f := range fields {
		if c, _ := d.Column(f); f.Given {
			given = append(given, c)
		} else {
			seen = append(seen, c)
		}
	}
	return seen, given
}

func (s *Solution) possible() bool { return s.impossibleAt < 0 }

// vacant reports whether a state has no β and no ψ at t. Beyond a plain chain, the library has them
// only where some path is.
func (s *Solution) vacant(t, i int) bool { return !s.plain() && s.alpha[t][i] == zero }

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

// solveFactors asks a model of each emission alone, which works for any family. No chain changes b.
func (s *Solution) solveFactors(ctx context.Context) error {
	even := slices.Repeat([]float64{1 / float64(s.states)}, s.states)
	anyChain := hmm.Markov(even, slices.Repeat([][]float64{even}, s.states))
	for _, e := range s.model.Emissions() {
		alone, err := hmm.New(anyChain, e)
		if err != nil {
			return err
		}
		tables, err := alone.Tables(ctx, s.data)
		if err != nil {
			return err
		}
		seen, _ := columnsOf(alone.Fields(), s.data)
		s.factors = append(s.factors, factor{e, seen, valuesOf(tables[0].B, s.states)})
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
	pointwise, err := s.model.PosteriorPaths(ctx, s.data)
	if err != nil {
		return err
	}
	s.best, s.pointwise = best[0], pointwise[0]
	s.bestFactors, err = s.scorePath(ctx, s.best.States)
	return err
}
