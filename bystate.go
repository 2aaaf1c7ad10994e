package hmm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm/internal/kernel"
)

// Marginals returns a function that gives a column's distribution in a state, at a row of d. The row matters only
// where the column depends on others. A symbol counts as its index among the field's. The CDF is nil if the
// family has none, or if a value that it depends on is missing. The function is for one goroutine.
func (m *Model) Marginals(d *Data, column string) (func(row, state int) Marginal, error) {
	rowAt, err := m.StreamRows(d)
	if err != nil {
		return nil, err
	}
	k := slices.IndexFunc(m.fields, func(f field) bool { return f.Column == column && !f.Given })
	if k < 0 {
		return nil, &DataError{column, -1, "is not one that the model explains"}
	}
	f := m.factors[slices.IndexFunc(m.factors, func(f factor) bool { return k < f.fields.end })]
	fields := m.fields[f.fields.start:f.fields.end]
	values, kept := kernel.Fill(make([]float64, len(fields)), math.NaN()), make([]Marginal, len(m.states))
	varies := slices.ContainsFunc(fields, func(f field) bool { return f.Given })
	return func(row, state int) Marginal {
		for j := 0; j < len(fields) && varies; j++ {
			if _, position := d.Locate(row); position < fields[j].Lag {
				return Marginal{}
			} else if values[j] = rowAt(row - fields[j].Lag)[fields[j].column]; fields[j].Given && math.IsNaN(values[j]) {
				return Marginal{}
			}
		}
		if kept[state].Weight == 0 || varies {
			kept[state] = m.marginal(f, k, state, values)
		}
		return kept[state]
	}, nil
}

func (m *Model) marginal(f factor, field, state int, values []float64) Marginal {
	certain := make([]float64, len(m.states))
	certain[state] = 1
	if m.fields[field].Symbolic {
		f.context = nil // the state before is not known
		totals := m.symbolProbabilities(f, field, values, certain, nil)
		floats.CumSum(totals, totals)
		return Marginal{Weight: 1, CDF: func(x float64) float64 {
			if x < 0 {
				return 0
			}
			return totals[int(min(x, float64(len(totals)-1)))]
		}}
	}
	if parts := marginalsOf(f.Density, field-f.fields.start, certain, values); parts != nil && parts[0].CDF != nil {
		return mixed(parts)
	}
	return Marginal{Weight: 1}
}

// symbolProbabilities takes the values of the factor's fields, and the probabilities of the states and of the nodes.
func (m *Model) symbolProbabilities(f factor, field int, values, states, nodes []float64) []float64 {
	const part = 8 * kernel.Lanes
	probabilities := make([]float64, len(m.fields[field].Symbols))
	b := Block{Values: make([]float64, len(states)*part), Stride: part}
	var ratios []float64
	if f.context != nil {
		ratios = make([]float64, len(nodes)*part)
	}
	for _, x := range values {
		b.Columns = append(b.Columns, kernel.Fill(make([]float64, min(part, len(probabilities))), x))
	}
	for first := 0; first < len(probabilities); first += part {
		b.rows = min(part, len(probabilities)-first)
		for k := range b.Columns {
			b.Columns[k] = b.Columns[k][:b.rows]
		}
		for t := range b.rows {
			b.Columns[field-f.fields.start][t] = float64(first + t)
		}
		f.LogDensities(&b)
		whole, shares := &b, states
		if f.context != nil {
			whole, shares = b.Inner(b.Columns, ratios, part), nodes
			f.context.LogRatios(whole)
			for node := range nodes {
				floats.Add(whole.State(node), b.State(m.graph.StateOf(node)))
			}
		}
		for k, p := range shares {
			logs := whole.State(k)
			for t, log := range logs {
				logs[t] = math.Exp(log)
			}
			floats.AddScaled(probabilities[first:][:b.rows], p, logs)
		}
	}
	return probabilities
}
