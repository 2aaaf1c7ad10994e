package table

import (
	"math"
	"slices"
	"strings"
)

// A Heading describes a column of a source, as its first rows show it, or one of results to write.
type Heading struct {
	Name    string
	Kind    Kind
	Symbols []string // for results of the kind Text
}

// A Kind is what most cells of a column hold.
type Kind string

// The kinds of column.
const (
	Text      Kind = "text"
	Fractions Kind = "fractions"
	Wholes    Kind = "whole numbers"
	Dates     Kind = "dates"
	Empty     Kind = "no values"
)

// survey returns the columns that could be fields.
func (r *reader) survey(b binding) []Heading {
	var columns []Heading
	for k, name := range r.format.header().names {
		name = strings.TrimSpace(name)
		if !b.isKey(k) && name != "" && !slices.Contains(pandasIndexes, name) {
			columns = append(columns, Heading{Name: name, Kind: r.kind(k)})
		}
	}
	return columns
}

// pandasIndexes name the row numbers in text that pandas wrote, read and wrote again, and in Parquet.
var pandasIndexes = []string{unnamed(0), "__index_level_0__"}

func (r *reader) kind(column int) Kind {
	if typed, ok := r.format.(*columnar); ok && typed.hasFractions(column) { // spares them the way through text
		return Fractions
	}
	return kindOf(r.values(column))
}

// values returns a column's first cells, without padding and without the missing ones.
func (r *reader) values(column int) (values [][]byte) {
	for _, cell := range r.format.sample(column) {
		if cell = trim(cell); !r.missing.has(cell) {
			values = append(values, cell)
		}
	}
	return values
}

func kindOf(cells [][]byte) Kind {
	switch {
	case len(cells) == 0:
		return Empty
	case areDates(cells):
		return Dates
	case !most(cells, isNumber):
		return Text
	}
	n := notation{decimalMark(cells)}
	isFraction := func(cell []byte) bool {
		x, err := n.parse(cell)
		return err == nil && x != math.Trunc(x)
	}
	if slices.ContainsFunc(cells, isFraction) {
		return Fractions
	}
	return Wholes
}

func areDates(cells [][]byte) bool {
	hasLeadingZero := func(cell []byte) bool { return cell[0] == '0' }
	return most(cells[:min(len(cells), 5)], isDate) || mayBeMonths(cells) && slices.ContainsFunc(cells, hasLeadingZero)
}

func all(cells [][]byte, holds func([]byte) bool) bool {
	return len(cells) > 0 && !slices.ContainsFunc(cells, func(cell []byte) bool { return !holds(cell) })
}

// most lets a majority decide, so that a slip in one cell is reported as such when it is read.
func most(cells [][]byte, holds func([]byte) bool) bool {
	count := 0
	for _, cell := range cells {
		if holds(cell) {
			count++
		}
	}
	return count > 0 && 2*count >= len(cells)
}
