package table

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"github.com/trellis-go/hmm"
)

// findHeader tells the header from the titles above it and the rows below. Without one, top is the
// first of the rows.
func (r *reader) findHeader(delimiter byte, comment record, records []record) (top record, rows []record, hasFields bool) {
	if k := r.headerWithFields(records); k >= 0 {
		return records[k], records[k+1:], true
	}
	if header, ok := commentAsHeader(comment, records[0], r.Fields); ok {
		return header, records, true
	}
	// Without fields to go by, any two words might pass for the names of two aligned columns.
	if len(r.Fields) == 0 && delimiter != aligned && r.isData(records[0]) && comment.mayName(records[0]) {
		comment.cells[0] = trim(trim(comment.cells[0])[1:])
		return comment, records, true
	}
	k := r.headerByShape(records)
	return records[max(k, 0)], records[k+1:], false
}

// headerWithFields returns the index of the record that names every field, or -1.
func (r *reader) headerWithFields(records []record) int {
	// Among symbols, a field's name might be just a value. Among numbers it cannot.
	numeric := slices.ContainsFunc(r.Fields, func(f hmm.Field) bool { return !f.Symbolic })
	for k, line := range records[:min(len(records), maxTitles)] {
		if line.hasFields(r.Fields) && (k == 0 || numeric || records[k-1].isTitleOf(line)) {
			return k
		}
		if filled(line.cells) > 0 && r.isData(line) {
			break
		}
	}
	return -1
}

// commentAsHeader accepts a header that is written as a comment, as numpy writes it.
func commentAsHeader(header, row record, fields []hmm.Field) (record, bool) {
	if len(header.cells) > len(row.cells) && string(header.cells[0]) == "#" {
		header.cells = header.cells[1:]
	}
	return header, len(header.cells) == len(row.cells) && header.hasFields(fields)
}

// headerByShape returns the index of the first record that is as wide as most, or -1 if the table
// starts with data.
func (r *reader) headerByShape(records []record) int {
	top := records[0]
	recurs := slices.ContainsFunc(records[1:], func(r record) bool { return slices.EqualFunc(r.cells, top.cells, bytes.Equal) })
	if r.Header != HasHeader && (r.isData(top) && !top.isPandasHeader() || recurs && len(r.Fields) == 0) {
		return -1
	}
	byWidth := slices.SortedFunc(slices.Values(records), func(a, b record) int { return cmp.Compare(filled(a.cells), filled(b.cells)) })
	usual := filled(byWidth[len(byWidth)/2].cells)
	k := slices.IndexFunc(records, func(r record) bool { return filled(r.cells) >= usual })
	if k > maxTitles || r.isData(records[k]) {
		return 0
	}
	return k
}

// hasRowNumbers reports whether each row starts with its number, for which the header has no cell.
func hasRowNumbers(header record, rows []record) bool {
	if len(rows) == 0 {
		return false
	}
	first := 1
	if string(rows[0].cells[0]) == "0" {
		first = 0
	}
	for k, r := range rows {
		if len(r.cells) != len(header.cells)+1 || string(r.cells[0]) != strconv.Itoa(first+k) {
			return false
		}
	}
	return slices.ContainsFunc(rows, func(r record) bool { return filled(r.cells) == len(r.cells) })
}

func (r record) names() []string {
	names := make([]string, len(r.cells))
	for k, cell := range r.cells {
		names[k] = string(cell)
	}
	return names
}

func (r record) hasFields(fields []hmm.Field) bool {
	h := newHeader(r.names())
	return len(fields) > 0 && !slices.ContainsFunc(fields, func(f hmm.Field) bool { return !h.has(f.Column) })
}

// mayName reports whether a # comment has a name for each cell of a row that has several.
func (r record) mayName(row record) bool {
	return len(row.cells) > 1 && filled(r.cells) == len(row.cells) && bytes.HasPrefix(trim(r.cells[0]), []byte("#")) && !slices.ContainsFunc(r.cells, isNumber)
}

func (r record) isTitleOf(header record) bool {
	return r.last+1 < header.first || filled(r.cells) < filled(header.cells)
}

// isData reports whether every cell is a number, a date, a truth value, a missing value or a known symbol.
func (r *reader) isData(line record) bool {
	for _, cell := range line.cells {
		cell = trim(cell)
		text := string(cell) // once, since under a wrong delimiter it is a whole line
		known := func(f hmm.Field) bool { return slices.Contains(f.Symbols, text) }
		if !r.missing.has(cell) && !isNumber(cell) && !isDate(cell) && !isTruth(cell) && !slices.ContainsFunc(r.Fields, known) {
			return false
		}
	}
	return true
}

// isPandasHeader knows the line ",0,1,2" that pandas writes above columns without names.
func (r record) isPandasHeader() bool {
	return len(r.cells) > 1 && len(r.cells[0]) == 0 && countFromZero(r.cells[1:])
}

func countFromZero(cells [][]byte) bool {
	for k, cell := range cells {
		if string(cell) != strconv.Itoa(k) {
			return false
		}
	}
	return true
}
