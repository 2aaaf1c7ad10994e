package hmm

import "math"

// A past has the last values of each column that a model reads with a lag, the latest last.
type past []float64

// A lagged column has its place in a past.
type lagged struct {
	column int
	span
}

// placeLags gives each column as much of a past as its longest lag needs.
func (m *Model) placeLags() {
	longest, ends := make([]int, len(m.columns)), make([]int, len(m.columns))
	for _, f := range m.fields {
		longest[f.column] = max(longest[f.column], f.Lag)
	}
	end := 0
	for column, lag := range longest {
		if ends[column] = end + lag; lag > 0 {
			m.lagged, end = append(m.lagged, lagged{column, span{end, end + lag}}), end+lag
		}
	}
	for k := range m.fields {
		m.fields[k].inPast = ends[m.fields[k].column] - m.fields[k].Lag
	}
}

// newPast returns that of a sequence's start, where all is missing.
func (m *Model) newPast() (p past) {
	for _, l := range m.lagged {
		for range l.end - l.start {
			p = append(p, math.NaN())
		}
	}
	return p
}

// add appends a column's next values.
func (p past) add(l lagged, values ...float64) {
	own := p[l.start:l.end]
	values = values[max(len(values)-len(own), 0):]
	copy(own[copy(own, own[len(values):]):], values)
}

// addRow takes a value for each of the model's columns.
func (p past) addRow(m *Model, row []float64) {
	for _, l := range m.lagged {
		p.add(l, row[l.column])
	}
}

// fill sets the values of some fields, for a row that follows.
func (p past) fill(values []float64, fields []field, row []float64) {
	for k := range fields {
		if f := &fields[k]; f.Lag > 0 {
			values[k] = p[f.inPast]
		} else {
			values[k] = row[f.column]
		}
	}
}
