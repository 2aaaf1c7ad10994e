package hmm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/trellis"
)

// A source is data, matched to the fields of a model.
type source struct {
	model   *Model
	data    *Data
	columns []sourceColumn  // by field
	filters []*Filter       // by sequence, if these rows are only part of them
	first   [1]sourceColumn // spares columns an allocation
}

type sourceColumn struct {
	Column
	recode kernel.Matrix // the model's code for each of the data's symbols; empty if they are the same
}

func newSource(ctx context.Context, m *Model, d *Data) (*source, error) {
	if ctx == nil {
		return nil, errors.New("the context is nil")
	}
	s, err := matchedSource(m, d)
	if err != nil {
		return nil, err
	}
	return s, s.checkCovariates()
}

func matchedSource(m *Model, d *Data) (*source, error) {
	if !m.made() {
		return nil, errNoModel
	}
	if err := d.Err(); err != nil {
		return nil, err
	}
	s := &source{model: m, data: d}
	s.columns = slices.Grow(s.first[:0], len(m.fields))[:len(m.fields)]
	for k, f := range m.fields {
		column, err := d.Column(f.Field)
		if err != nil {
			return nil, err
		}
		if s.columns[k].Column = column; f.Symbolic && !slices.Equal(f.Symbols, column.symbols) {
			if s.columns[k].recode, err = f.recode(column); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

func (s *source) checkCovariates() error {
	fields := s.model.weigher.place.fields
	for _, column := range s.columns[fields.start:fields.end] {
		for row, x := range column.numbers {
			if cause := covariateFault(x); cause != "" {
				return &DataError{column.name, row, cause}
			}
		}
	}
	return nil
}

func covariateFault(x float64) (cause string) {
	switch {
	case math.Abs(x) <= largestCovariate:
		return ""
	case math.IsNaN(x):
		return "is missing, but a covariate of the transitions must have a value in each row"
	}
	return fmt.Sprintf("%v is not a number up to ±1e120", x)
}

// at returns a row's number, or the model's code of its symbol.
func (c *sourceColumn) at(row int) float64 {
	switch {
	case !c.symbolic:
		return c.numbers[row]
	case c.codes[row] < 0:
		return math.NaN()
	case c.recode.Values != nil:
		return c.recode.Values[c.codes[row]]
	}
	return float64(c.codes[row])
}

func (f field) recode(c Column) (kernel.Matrix, error) {
	const unknown = -1
	table := kernel.NewTable(1, len(c.symbols))
	codes := table.Row(0)
	for k, symbol := range c.symbols {
		codes[k] = unknown
		if code, ok := f.code(symbol); ok {
			codes[k] = float64(code)
		}
	}
	if slices.Contains(codes, unknown) { // which is harmless unless a row has it
		for row, code := range c.codes {
			if code >= 0 && codes[code] == unknown {
				return table, &DataError{c.name, row, fmt.Sprintf("the model has no symbol %q", c.symbols[code])}
			}
		}
	}
	return table, nil
}

// check returns an error for the first number that its emission refuses. Such a number makes its
// sequence impossible, so good data is spared this pass.
func (s *source) check() error {
	for _, f := range s.model.factors {
		columns, values := s.columns[f.fields.start:f.fields.end], make([]float64, f.fields.end-f.fields.start)
		for row := range s.data.Rows() {
			for k := range columns {
				if values[k] = math.NaN(); !columns[k].symbolic && s.model.fields[f.fields.start+k].Lag == 0 {
					values[k] = columns[k].numbers[row]
				}
			}
			for k, x := range values {
				if math.IsNaN(x) {
					continue
				}
				if err := f.Check(k, values); err != nil {
					return &DataError{columns[k].name, row, err.Error()}
				}
			}
		}
	}
	return nil
}

// invalid returns the error behind an impossible sequence if the data is at fault, and else nil.
func (s *source) invalid(outcomes []trellis.Outcome) error {
	if trellis.AllPossible(outcomes) {
		return nil
	}
	return s.check()
}

// impossible returns an error unless every sequence is possible.
func (s *source) impossible(outcomes []trellis.Outcome) error {
	for sequence, o := range outcomes {
		if o.ImpossibleAt >= 0 {
			return cmp.Or(s.check(), error(&ImpossibleError{sequence, o.ImpossibleAt}))
		}
	}
	return nil
}
