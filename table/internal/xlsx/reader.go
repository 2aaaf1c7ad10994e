// Package xlsx reads and writes sheets of Excel workbooks through excelize, in memory. Its errors
// read as the rest of a sentence that starts with the file's name.
package xlsx

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// ErrSeveralSheets is wrapped by the error for a workbook in which a sheet must be chosen.
var ErrSeveralSheets = errors.New("has several sheets with values")

// A Reader gives the values that are stored in a sheet, however they are shown.
type Reader struct {
	name string
	rows [][]frame.Cell
	row  int
}

// NewReader loads the sheet that has a name, or else a number among the visible ones, from 1. If sheet
// is empty, only one visible sheet may have values, or else a row near its top that isHeader accepts.
// The file's unzipped size is judged against memory.
func NewReader(file *io.SectionReader, sheet string, isHeader func([]frame.Cell) bool, memory int64) (_ *Reader, err error) {
	defer func() {
		if cause := recover(); cause != nil { // excelize panics on some damage
			err = damaged(cause)
		}
	}()
	if err := checkArchive(file, memory); err != nil {
		return nil, err
	}
	noTemporaryFiles := excelize.Options{UnzipXMLSizeLimit: math.MaxInt64}
	book, err := excelize.OpenReader(io.NewSectionReader(file, 0, file.Size()), noTemporaryFiles)
	if err != nil {
		return nil, damaged(err)
	}
	defer book.Close()
	return newWorkbook(book).choose(sheet, isHeader)
}

// Sheet returns the name of the sheet that is being read.
func (r *Reader) Sheet() string { return r.name }

// Next returns the next row, from column A to its last value, and its number from 1. The end is io.EOF.
//
// An empty string is missing. A row of nothing else, as pandas writes for NaN, is all missing cells,
// while a blank row is skipped. A formula with no stored result is given as such. A merged range has
// its value all down its first column, but only in rows that have some value of their own.
func (r *Reader) Next() (cells []frame.Cell, row int, err error) {
	for ; len(cells) == 0; r.row++ {
		if r.row >= len(r.rows) {
			return nil, 0, io.EOF
		}
		cells = r.rows[r.row]
	}
	for filled := hasValues(cells); filled && cells[len(cells)-1].Kind == frame.Missing; {
		cells = cells[:len(cells)-1]
	}
	return cells, r.row, nil
}

// Close lets go of the sheet's memory. It leaves the file open.
func (r *Reader) Close() error {
	r.rows = nil
	return nil
}

func (w workbook) choose(name string, isHeader func([]frame.Cell) bool) (*Reader, error) {
	all, trimmed := w.GetSheetList(), strings.TrimSpace(name)
	var visible, labels []string
	for _, sheet := range all {
		if shown, err := w.GetSheetVisible(sheet); shown || err != nil { // reading it repeats the error
			visible, labels = append(visible, sheet), append(labels, strconv.Quote(sheet))
		} else {
			labels = append(labels, strconv.Quote(sheet)+" (hidden)")
		}
	}
	alike := slices.IndexFunc(all, func(s string) bool { return strings.EqualFold(strings.TrimSpace(s), trimmed) })
	switch number, _ := strconv.Atoi(trimmed); {
	case name == "":
		return w.onlyFilled(visible, strings.Join(labels, ", "), isHeader)
	case slices.Contains(all, name):
		return w.read(name)
	case alike >= 0:
		return w.read(all[alike])
	case 1 <= number && number <= len(visible):
		return w.read(visible[number-1])
	}
	return nil, fmt.Errorf("has no sheet %q; its sheets are %s", name, strings.Join(labels, ", "))
}

func (w workbook) onlyFilled(visible []string, listing string, isHeader func([]frame.Cell) bool) (only *Reader, _ error) {
	const topRows = 100
	var filled []string
	var headed []*Reader
	for _, name := range visible {
		if r, err := w.read(name); err != nil && !errors.Is(err, errNoCells) {
			return nil, err
		} else if err == nil && slices.ContainsFunc(r.rows, hasValues) {
			only, filled = r, append(filled, strconv.Quote(name))
			if slices.ContainsFunc(r.rows[:min(len(r.rows), topRows)], isHeader) {
				headed = append(headed, r)
			}
		}
	}
	if len(filled) == 0 {
		return nil, errors.New("has no values in any visible sheet; its sheets are " + listing)
	} else if len(headed) == 1 {
		return headed[0], nil
	} else if len(filled) > 1 {
		return nil, fmt.Errorf("%w: %s", ErrSeveralSheets, strings.Join(filled, ", "))
	}
	return only, nil
}
