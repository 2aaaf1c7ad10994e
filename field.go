package hmm

import "fmt"

// A Field describes a column as a model reads it.
type Field struct {
	Column   string
	Symbolic bool
	Symbols  []string // the symbols that the model knows
	// Classify, if it is set, gives the index of the symbol that stands for one that is not among them.
	Classify func(symbol string) int

	// Given says that the model depends on these numbers, and does not explain them. They may be those of
	// Lag rows before, which are missing at the start of each sequence. Typical stands in for them in a simulation.
	Given   bool
	Lag     int
	Typical float64
}

type field struct {
	Field
	codes  map[string]int // of the symbols
	column int            // among the model's
	inPast int            // where a past has its value, if it has a lag
}

func (f *field) code(symbol string) (code int, known bool) {
	if code, known = f.codes[symbol]; !known && f.Classify != nil && symbol != "" {
		return f.Classify(symbol), true
	}
	return code, known
}

// place adds fields and statistics. Columns has the index of each column so far.
func (m *Model) place(fields []Field, statistics int, columns map[string]int) (place, error) {
	at := place{span{len(m.fields), len(m.fields) + len(fields)}, span{m.sums, m.sums + statistics}}
	if m.sums += statistics; len(fields) == 0 {
		return at, &ModelError{"columns", "has no items"}
	}
	for _, f := range fields {
		column, known := columns[f.Column]
		if !known {
			column, columns[f.Column] = len(m.columns), len(m.columns)
			m.columns = append(m.columns, f)
			m.columns[column].Lag = 0
		}
		if cause := m.misfit(f, column, known, at.fields.start); cause != "" {
			return at, &ModelError{"column", cause}
		}
		codes, err := indexNames("symbols", f.Symbols)
		if err != nil {
			return at, err
		}
		m.fields, m.lags = append(m.fields, field{Field: f, codes: codes, column: column}), max(m.lags, f.Lag)
	}
	return at, nil
}

// misfit says why a field cannot be added to those of its factor, which begin at first. A row's columns
// are explained in the order of the emissions, so each may depend only on those before it.
func (m *Model) misfit(f Field, column int, known bool, first int) string {
	switch {
	case f.Column == "":
		return "has no name"
	case f.Lag < 0 || f.Lag > MaxLag || f.Lag > 0 && !f.Given:
		return fmt.Sprintf("%q has the lag %d, but lags are from 0 to %d, and only for what is given", f.Column, f.Lag, MaxLag)
	case f.Given && m.columns[column].Symbolic:
		return fmt.Sprintf("%q holds symbols, but only numbers can be regressors and covariates", f.Column)
	case known && !f.Given && m.columns[column].Given:
		return fmt.Sprintf("%q is a regressor of an earlier emission, so its own emission must come before that", f.Column)
	case known && !f.Given:
		return fmt.Sprintf("%q has another emission already", f.Column)
	}
	for k := first; k < len(m.fields) && known; k++ {
		if m.fields[k].column == column && m.fields[k].Lag == f.Lag {
			return fmt.Sprintf("%q is there twice", f.Column)
		}
	}
	return ""
}
