package xlsx

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/trellis-go/hmm/table/internal/frame"
)

const (
	flushBytes = 64 << 10
	writeOther = "write CSV or Parquet instead"
)

var (
	errTooManyRows  = fmt.Errorf("cannot hold more than %d rows below its header; %s", MaxRows-1, writeOther)
	errTooManyBytes = errors.New("cannot hold a sheet of more than 4 GB; " + writeOther)
)

type writer struct {
	zip      *zip.Writer
	sheet    io.Writer
	headings []frame.Heading
	letters  []string
	rows     int   // written, with the header
	flushed  int64 // bytes
	err      error

	xml, scratch []byte
}

// NewWriter starts a workbook of one sheet, whose first row has the headings' names. Its errors count
// rows as the sheet does.
func NewWriter(w io.Writer, headings []frame.Heading) (frame.Writer, error) {
	if len(headings) > MaxColumns {
		return nil, fmt.Errorf("cannot hold %d columns, only %d; %s", len(headings), MaxColumns, writeOther)
	}
	out := &writer{zip: zip.NewWriter(w), headings: slices.Clone(headings)}
	for k, heading := range headings {
		out.letters = append(out.letters, columnName(k))
		if err := checkText([]byte(heading.Name)); err != nil {
			return nil, &frame.Error{Row: 1, Column: out.letters[k], Err: err}
		}
	}
	for _, part := range skeleton {
		if _, err := out.startPart(part.name, part.xml); err != nil {
			return nil, err
		}
	}
	var err error
	if out.sheet, err = out.startPart(sheetPart, "<worksheet "+mainSpace+">"); err != nil {
		return nil, err
	}
	return out, nil
}

func (w *writer) startPart(name, xml string) (io.Writer, error) {
	part, err := w.zip.Create(name)
	if err == nil {
		_, err = io.WriteString(part, declaration+xml)
	}
	return part, err
}

func (w *writer) Write(b *frame.Batch) error {
	if w.err == nil && max(w.rows, 1)+b.Rows > MaxRows {
		w.err = errTooManyRows
	}
	for row := 0; row < b.Rows && w.err == nil; row++ {
		if w.rows == 0 {
			w.writeHeader(b.Columns)
		}
		w.writeRow(func(k int) frame.Cell { return b.Columns[k].Cell(row, &w.scratch) })
	}
	return w.err
}

// Close leaves the file incomplete after an error, so that it cannot pass for a shorter table.
func (w *writer) Close() error {
	if w.rows == 0 {
		w.writeHeader(nil)
	}
	w.xml = append(w.xml, "</sheetData></worksheet>"...)
	if w.flush(); w.err != nil {
		return w.err
	}
	w.err = fs.ErrClosed
	return w.zip.Close()
}

// writeHeader sets the widths of the columns, which must come before any row, by the first batch.
func (w *writer) writeHeader(first []frame.Column) {
	const narrowest, widest, margin = len(time.DateOnly), 40, 2
	var columns []byte
	for k, heading := range w.headings {
		width := min(max(utf8.RuneCountInString(heading.Name), narrowest), widest)
		if heading.Form == frame.Times && heading.Tick != frame.Day || k < len(first) && slices.Contains(first[k].Kinds, frame.Time) {
			width = max(width, len(time.DateTime+".000"))
		}
		columns = fmt.Appendf(columns, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, k+1, width+margin)
	}
	if columns != nil {
		w.xml = fmt.Appendf(w.xml, "<cols>%s</cols>", columns)
	}
	w.xml = append(w.xml, "<sheetData>"...)
	w.writeRow(func(k int) frame.Cell { return frame.Cell{Kind: frame.Text, Text: []byte(w.headings[k].Name)} })
}

func (w *writer) writeRow(cellAt func(column int) frame.Cell) {
	w.rows++
	number := strconv.Itoa(w.rows)
	w.xml = appendAll(w.xml, `<row r="`, number, `">`)
	for k := 0; k < len(w.headings) && w.err == nil; k++ {
		cell := cellAt(k)
		if cell.Kind == frame.Missing {
			continue
		}
		var err error
		if w.xml, err = appendCell(appendAll(w.xml, `<c r="`, w.letters[k], number, `"`), cell, w.headings[k].Form); err != nil {
			w.err = &frame.Error{Row: w.rows, Column: cmp.Or(w.headings[k].Name, w.letters[k]), Err: err}
		}
	}
	if w.xml = append(w.xml, "</row>"...); len(w.xml) >= flushBytes {
		w.flush()
	}
}

func (w *writer) flush() {
	// A longer part would have had to be announced as such before its first byte.
	if w.flushed += int64(len(w.xml)); w.err == nil && w.flushed >= math.MaxUint32 {
		w.err = errTooManyBytes
	}
	if w.err == nil {
		_, w.err = w.sheet.Write(w.xml)
	}
	w.xml = w.xml[:0]
}
