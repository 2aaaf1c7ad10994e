package table

import (
	"slices"
	"strings"
)

// timeTexts are the cells of the column of times, as the input has them.
type timeTexts struct {
	column string
	text   []byte
	ends   []int
	held   *int64
}

// add does nothing if they are not kept.
func (t *timeTexts) add(column string, cell []byte) {
	if t != nil && (t.ends == nil || strings.EqualFold(column, t.column)) { // or else rows are lacking, and so there are no times
		t.column, t.text = column, append(t.text, trim(cell)...)
		t.ends = append(t.ends, len(t.text))
		*t.held += 2 * int64(len(cell)+8) // with what append leaves behind
	}
}

// mayNameTimes is for a column that only labels the rows, and whose order is not checked.
func mayNameTimes(name string) bool {
	return slices.Contains([]string{"year", "time", "date", "timestamp", "day"}, fold(name))
}

// Times returns the name of the column of times, and a function that gives its cell at a row of Data. That is the column
// of Options.Time, or else the first of dates, or one with a name such as year. The function is nil if some source
// has none or another, or without Options.KeepTimes.
func (t *Table) Times() (column string, at func(row int) string) {
	kept := t.times
	if kept == nil || len(kept.ends) != t.Data.Rows() {
		return "", nil
	}
	inputs := make([]int32, len(t.order))
	for input, row := range t.order {
		inputs[row] = int32(input)
	}
	return kept.column, func(row int) string {
		if t.order != nil {
			row = int(inputs[row])
		}
		if row == 0 {
			return string(kept.text[:kept.ends[0]])
		}
		return string(kept.text[kept.ends[row-1]:kept.ends[row]])
	}
}
