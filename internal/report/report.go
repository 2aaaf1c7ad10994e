// Package report draws a model beside its data: as one page that works offline, or as an SVG of its main plot.
//
// Go does all that is about the model, and reduces the data to a bounded size. The scripts in web only draw.
package report

import (
	"context"
	"fmt"
	"math"
	"slices"
	"unicode"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/internal/display"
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
	chain    hmm.Chain // without its ends
	ends     []int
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
	name    string
	unit    float64
	numbers []float64 // in that
	symbols
	marginal func(row, state int) hmm.Marginal
}

func newStudy(ctx context.Context, r Request) (s *study, err error) {
	s = &study{Request: r}
	s.chain, s.ends = display.WithoutEnding(r.Model.Chain())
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
		c := &column{Field: f, name: brief(f.Column), unit: 1}
		values, _ := r.Data.Column(f) // which Viterbi has read
		if c.numbers = values.Numbers(); f.Symbolic {
			c.symbols = commonest(r.Model, values)
		}
		if c.marginal, err = r.Model.Marginals(r.Data, f.Column); err != nil {
			return nil, err
		}
		c.rescale()
		s.columns = append(s.columns, c)
	}
	return s, nil
}

// rescale gives a column a unit of its own, if its usual values are beyond what a chart can take.
func (c *column) rescale() {
	sizes := slices.DeleteFunc(display.Map(sampleOf(c.numbers), math.Abs), func(x float64) bool { return x == 0 })
	if slices.Sort(sizes); len(sizes) == 0 || 1e-12 < sizes[len(sizes)/2] && sizes[len(sizes)/2] < 1e15 {
		return
	}
	c.unit = math.Pow10(display.Exponent(sizes[len(sizes)/2]))
	c.name, c.numbers = fmt.Sprintf("%s, in units of %.0e", c.name, c.unit), display.Map(c.numbers, func(x float64) float64 { return min(max(x/c.unit, -1e38), 1e38) })
	plain := c.marginal
	c.marginal = func(row, state int) hmm.Marginal {
		m := plain(row, state)
		if cdf := m.CDF; cdf != nil {
			m.CDF, m.Circular = func(x float64) float64 { return cdf(x * c.unit) }, false
		}
		return m
	}
}

// sampleOf returns some of the values that are not missing, sorted.
func sampleOf(values []float64) (sample []float64) {
	for k := 0; k < len(values); k += 1 + len(values)/1000 {
		if !math.IsNaN(values[k]) {
			sample = append(sample, values[k])
		}
	}
	slices.Sort(sample)
	return sample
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
