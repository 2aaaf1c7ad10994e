package table

import (
	"math"
	"slices"
	"strings"
)

// A Column describes a column of a source, as its first rows show it.
type Column struct {
	Name string
	Kind Kind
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
func survey(f format, b binding) []Column {
	var columns []Column
	for k, name := range f.header().names {
		name = strings.TrimSpace(name)
		if !b.isKey(k) && name != "" && name != pandasIndex {
			columns = append(columns, Column{name, f.kind(k)})
		}
	}
	return columns
}

// pandasIndex names the row numbers in a file that pandas wrote, read and wrote again.
const pandasIndex = "Unnamed: 0"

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

func areDates(cells [][]byte) bool { return most(cells[:min(len(cells), 5)], isDate) }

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
