// Package xlsx reads and writes sheets of Excel workbooks as streams, with no temporary files. Its
// errors read as the rest of a sentence that starts with the file's name.
//
// It does not build on excelize, whose stream of rows has no types and passes over bad checksums
// and bad XML, and whose writer keeps the whole file in memory. The tests check it against excelize.
package xlsx

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"strconv"

	"github.com/trellis-go/hmm/table/internal/frame"
)

const sheetDataDepth = 2

// A Reader gives the values that are stored in a sheet, however they are shown.
type Reader struct {
	book   *workbook
	name   string
	parser *parser
	merges merges
	row    int
	err    error

	cells        []frame.Cell
	text, stored []byte // of the row's cells; of one cell, as the file has it
}

// NewReader opens the sheet that has a name, or else a number among the visible ones, from 1. If sheet
// is empty, only one visible sheet may have values. The sheet and the parts that it needs may
// unzip to so many bytes of memory, though the sheet itself is never held.
func NewReader(file *io.SectionReader, sheet string, memory int64) (*Reader, error) {
	a, err := openArchive(file, memory)
	if err != nil {
		return nil, err
	}
	book, err := openWorkbook(a)
	if err != nil {
		return nil, err
	}
	chosen, err := book.choose(sheet)
	if err != nil {
		return nil, err
	}
	if !chosen.hasCells() {
		return nil, fmt.Errorf("has a chart or the like as its sheet %q, and no cells; its sheets are %s", chosen.name, listSheets(book.sheets))
	}
	r, err := book.rows(chosen)
	if err != nil {
		return nil, err
	}
	if r.merges, err = readMerges(a, chosen.Target); err != nil {
		return nil, err
	}
	return r, nil
}

func (w *workbook) rows(s sheet) (*Reader, error) {
	p, err := w.parse(s.Target)
	if err != nil {
		return nil, err
	}
	for e := range p.children() {
		if e.is("sheetData") {
			break
		}
	}
	return &Reader{book: w, name: s.name, parser: p}, nil
}

// Sheet returns the name of the sheet that is being read.
func (r *Reader) Sheet() string { return r.name }

// Next returns the next row that has a value, from column A to its last value, and its number from 1.
// The cells are valid until the next call, and their text must not be changed. The end is io.EOF.
//
// An empty string is missing. A formula with no stored result is its own text. A merged range has its
// value all down its first column, but only in rows that have some value of their own.
func (r *Reader) Next() (cells []frame.Cell, row int, err error) {
	for r.err == nil {
		switch e, ok := r.parser.child(sheetDataDepth); {
		case !ok:
			r.err = cmp.Or(r.parser.finish(), io.EOF)
		case e.is("row"):
			if r.err = r.readRow(e); r.err == nil && len(r.cells) > 0 {
				r.cells = r.merges.fill(r.cells, r.row)
				return r.cells, r.row, nil
			}
		}
	}
	return nil, 0, r.err
}

func (r *Reader) readRow(row element) error {
	number := r.row + 1
	if stated := row.attribute("r"); stated != "" {
		number, _ = strconv.Atoi(stated)
	}
	if number <= r.row || number > MaxRows {
		return damaged(fmt.Errorf("it has a row %.20q after row %d", row.attribute("r"), r.row))
	}
	r.row, r.cells, r.text = number, r.cells[:0], r.text[:0]
	column := -1
	for cell := range r.parser.children() {
		if !cell.is("c") {
			continue
		}
		column++
		place, ok := cell.attribute("r"), column < MaxColumns
		if place != "" {
			column, _, ok = parsePlace(place)
		}
		if !ok {
			return damaged(fmt.Errorf("it has a cell %.20q outside the sheet in row %d", place, r.row))
		}
		value, err := r.readCell(cell)
		if err != nil && r.parser.err == nil {
			return &frame.Error{Row: r.row, Column: columnName(column), Err: err}
		}
		if value.Kind != frame.Missing {
			r.cells = withCell(r.cells, column, value)
		}
	}
	return damaged(r.parser.err)
}

func withCell(cells []frame.Cell, column int, value frame.Cell) []frame.Cell {
	cells = append(cells, make([]frame.Cell, max(0, column+1-len(cells)))...)
	cells[column] = value
	return cells
}

// Close lets go of the workbook's memory. It leaves the file open.
func (r *Reader) Close() error {
	*r = Reader{name: r.name, err: fs.ErrClosed}
	return nil
}
