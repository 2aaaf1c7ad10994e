// Package report draws a model beside its data: as one page that works offline, or as an SVG of its main plot.
//
// Go does all that is about the model, and reduces the data to a bounded size. The scripts in web only draw.
package report

import (
	"context"
	"slices"
	"unicode"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/fit"
)

// The most that a report shows. It says so where there are more.
const (
	MaxStates  = 60
	MaxColumns = 24
)

// A Request says what to draw.
type Request struct {
	Title     string
	Model     *hmm.Model
	Fit       *fit.Report // may be nil
	Labeled   bool        // the fit had labels
	Data      *hmm.Data
	Sequences []string // their names

	TimeColumn string
	Time       func(row int) string // may be nil

	Threads int
}

// A study is what all plots go by.
type study struct {
	Request
	states   []state
	shownAs  []uint8 // by state of the model
	path     []uint8 // by row: the state that is shown for the best path's
	paths    []hmm.Path
	columns  []*column
	unshown  int // columns
	logTotal float64
}

// A column is one that the model explains.
type column struct {
	hmm.Field
	numbers []float64
	symbols
	marginal func(row, state int) hmm.Marginal
}

func newStudy(ctx context.Context, r Request) (s *study, err error) {
	s = &study{Request: r}
	if s.paths, err = r.Model.Viterbi(ctx, r.Data, hmm.Threads(r.Threads)); err != nil {
		return nil, err
	}
	s.chooseStates()
	for _, f := range r.Model.Fields() {
		if f.Given {
			continue
		}
		if len(s.columns) == MaxColumns {
			s.unshown++
			continue
		}
		c := &column{Field: f}
		values, _ := r.Data.Column(f) // which Viterbi has read
		if c.numbers = values.Numbers(); f.Symbolic {
			c.symbols = commonest(r.Model, values)
		}
		if c.marginal, err = r.Model.Marginals(r.Data, f.Column); err != nil {
			return nil, err
		}
		s.columns = append(s.columns, c)
	}
	return s, nil
}

// eachPosterior calls visit with each row, in order, and the probabilities of the states that are shown.
func (s *study) eachPosterior(ctx context.Context, visit func(row int, probabilities []float64)) error {
	merged := make([]float64, len(s.states))
	s.logTotal = 0
	return s.Model.PosteriorRows(ctx, s.Data, func(sequence, position int, part hmm.Posterior) error {
		start, _ := s.Data.Span(sequence)
		if position == 0 {
			s.logTotal += part.LogLikelihood
		}
		for t := range part.Len() {
			probabilities := part.At(t)
			if len(merged) < len(probabilities) {
				clear(merged)
				for i, p := range probabilities {
					merged[s.shownAs[i]] += p
				}
				probabilities = merged
			}
			visit(start+position+t, probabilities)
		}
		return nil
	}, hmm.Threads(s.Threads))
}

// brief makes a name from the data or the model short and printable.
func brief(name string) string { return shortened(name, 60) }

// shortened keeps the end, in which names often differ.
func shortened(name string, most int) string {
	runes := []rune(name)
	if len(runes) > most {
		runes = slices.Replace(runes, most-1-most/3, len(runes)-most/3, '…')
	}
	for k, r := range runes {
		if !unicode.IsGraphic(r) {
			runes[k] = '\ufffd'
		}
	}
	return string(runes)
}

func mapped[From, To any](values []From, f func(From) To) []To {
	results := make([]To, len(values))
	for k, value := range values {
		results[k] = f(value)
	}
	return results
}
