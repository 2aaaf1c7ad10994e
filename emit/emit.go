// Package emit has the families of distributions that a state can emit from.
//
// Each is a plain struct, with a value of each parameter for each state. With its parameters it is
// an [hmm.Emission]. With just its column it tells package fit what to learn.
package emit

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/numeric"
	"github.com/trellis-go/hmm/internal/simplex"
)

// checkEach checks that a parameter has a value for each state, and that each is what it must be.
func checkEach(part string, values []float64, states int, must string, valid func(float64) bool) error {
	if len(values) != states {
		return &hmm.ModelError{Part: part, Cause: fmt.Sprintf("has %d values, but needs one for each of %d states", len(values), states)}
	}
	for i, x := range values {
		if !valid(x) {
			return &hmm.ModelError{Part: fmt.Sprintf("%s[%d]", part, i), Cause: fmt.Sprintf("is %v, but must be %s", x, must)}
		}
	}
	return nil
}

// checkRows is checkEach for a parameter that has several values in each of so many rows.
func checkRows(part string, rows [][]float64, count, width int, s support) error {
	if len(rows) != count || slices.ContainsFunc(rows, func(row []float64) bool { return len(row) != width }) {
		return &hmm.ModelError{Part: part, Cause: fmt.Sprintf("must be %d rows of %d numbers", count, width)}
	}
	for i, row := range rows {
		if !s.hasAll(row) {
			return s.checkEach(fmt.Sprintf("%s[%d]", part, i), row, width)
		}
	}
	return nil
}

// within returns an error as a fault in a part of an emission, or further inside it.
func within(part string, err error) error {
	if fault, ok := errors.AsType[*hmm.ModelError](err); ok {
		return &hmm.ModelError{Part: part + "." + fault.Part, Cause: fault.Cause}
	}
	return &hmm.ModelError{Part: part, Cause: err.Error()}
}

func fieldsOf(columns []string) []hmm.Field {
	fields := make([]hmm.Field, len(columns))
	for k, column := range columns {
		fields[k].Column = column
	}
	return fields
}

func byState(states int, value func(state int) float64) []float64 {
	values := make([]float64, states)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

// positive returns a parameter of which one observation could about show a doubling.
func positive(name string, values []float64, least, most float64) hmm.Parameter {
	return hmm.Parameter{Name: name, Domain: hmm.Positive, Values: inRows(values), Scales: slices.Clone(values), Least: least, Most: most}
}

// yesOrNo returns a probability in each state as a parameter, with its complement.
func yesOrNo(name string, yes []float64) hmm.Parameter {
	p := hmm.Parameter{Name: name, Domain: hmm.Probabilities}
	for _, x := range yes {
		p.Values = append(p.Values, []float64{x, 1 - x})
	}
	return p
}

// yeses undoes yesOrNo. What is only rounded to 1 stays below it, so that no stays possible.
func yeses(p hmm.Parameter) []float64 {
	return byState(len(p.Values), func(i int) float64 {
		if row := p.Values[i]; row[0] == 1 && row[1] > 0 {
			return 1 - 0x1p-53
		}
		return p.Values[i][0]
	})
}

// stepLog takes a step of Newton's method in the log of a parameter, from Least to Most.
func stepLog(p hmm.Parameter, parabola func(state int) numeric.Parabola) {
	eachGroup(p, func(first, end int) {
		var sum numeric.Parabola
		for i := first; i < end; i++ {
			own := parabola(i)
			sum.Slope, sum.Bend = sum.Slope+own.Slope, sum.Bend+own.Bend
		}
		x := p.Values[first][0]
		set(p.Values[first:end], min(max(x*math.Exp(sum.Step(1)), min(p.Least, x)), max(p.Most, x)))
	})
}

// inRows returns a copy of a value for each state, as [hmm.Parameter] has them.
func inRows(values []float64) [][]float64 {
	return simplex.InRows(slices.Clone(values), 1)
}

func flat(p hmm.Parameter) []float64 { return slices.Concat(p.Values...) }

// imagined returns how many observations a prior adds to a state, and their typical value.
func imagined(p hmm.Parameter, state int) (weight, center float64) {
	if p.Weight == 0 {
		return 0, 0
	}
	return p.Weight, p.Center[state][0]
}

// eachGroup calls f with the states, from first up to end, that have one value of a parameter to learn.
func eachGroup(p hmm.Parameter, f func(first, end int)) {
	switch {
	case p.Frozen:
	case p.Shared:
		f(0, len(p.Values))
	default:
		for i := range p.Values {
			f(i, i+1)
		}
	}
}

func set(rows [][]float64, x float64) {
	for _, row := range rows {
		row[0] = x
	}
}

func matrixOf(b *hmm.Block, states int) kernel.Matrix {
	return kernel.Matrix{Values: b.Values, Rows: states, Cols: b.Rows(), Stride: b.Stride}
}
