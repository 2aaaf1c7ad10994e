package xlsx

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"

	"github.com/trellis-go/hmm/table/internal/frame"
	"github.com/xuri/excelize/v2"
)

// The size of a sheet. The header is one of its rows.
const (
	MaxRows    = excelize.TotalRows
	MaxColumns = excelize.MaxColumns
)

const (
	writeOther  = "write CSV or Parquet instead"
	columnWidth = 20 // for a date and time
)

var errTooManyRows = fmt.Errorf("cannot hold more than %d rows below its header; %s", MaxRows-1, writeOther)

type writer struct {
	to       io.Writer
	book     *excelize.File
	sheet    *excelize.StreamWriter
	styles   timeStyles
	headings []frame.Heading
	rows     int // written, with the header
	err      error
}

// NewWriter starts a workbook of one sheet, whose first row has the headings' names. Its errors count
// rows as the sheet does. Fractions are rounded to the 15 digits that Excel keeps.
func NewWriter(to io.Writer, headings []frame.Heading) (frame.Writer, error) {
	if len(headings) > MaxColumns {
		return nil, fmt.Errorf("cannot hold %d columns, only %d; %s", len(headings), MaxColumns, writeOther)
	}
	// With nowhere to spill, the stream stays in memory, and an abandoned writer leaves no file.
	w := &writer{to: to, book: excelize.NewFile(excelize.Options{TmpDir: os.DevNull}), headings: slices.Clone(headings)}
	if w.sheet, w.err = w.book.NewStreamWriter("Sheet1"); w.err != nil {
		return nil, w.err
	}
	w.styles = timeStyles{w.newStyle("yyyy-mm-dd"), w.newStyle("yyyy-mm-dd hh:mm:ss"), w.newStyle("yyyy-mm-dd hh:mm:ss.000")}
	w.err = cmp.Or(w.err, w.sheet.SetColWidth(1, max(1, len(headings)), columnWidth))
	w.writeRow(func(k int) frame.Cell { return textCell(headings[k].Name) })
	return w, w.err
}

// newStyle shrinks a time that is too wide for its column, where it would show as ####.
func (w *writer) newStyle(code string) int {
	style, err := w.book.NewStyle(&excelize.Style{CustomNumFmt: &code, Alignment: &excelize.Alignment{ShrinkToFit: true}})
	w.err = cmp.Or(w.err, err)
	return style
}

func (w *writer) Write(b *frame.Batch) error {
	if w.err == nil && w.rows+b.Rows > MaxRows {
		w.err = errTooManyRows
	}
	var scratch []byte
	for row := 0; row < b.Rows && w.err == nil; row++ {
		w.writeRow(func(k int) frame.Cell { return b.Columns[k].Cell(row, &scratch) })
	}
	return w.err
}

func (w *writer) writeRow(cellAt func(column int) frame.Cell) {
	w.rows++
	values := make([]any, len(w.headings))
	for k, heading := range w.headings {
		var err error
		if values[k], err = w.styles.valueOf(cellAt(k), heading.Form); err != nil {
			if heading.Name == "" || w.rows == 1 {
				heading.Name, _ = excelize.ColumnNumberToName(k + 1) // it is in range
			}
			w.err = &frame.Error{Row: w.rows, Column: heading.Name, Err: err}
			return
		}
	}
	w.err = cmp.Or(w.err, w.sheet.SetRow("A"+strconv.Itoa(w.rows), values))
}

// Close writes nothing after an error, so that the file cannot pass for a shorter table.
func (w *writer) Close() error {
	defer w.book.Close()
	if w.err != nil {
		return w.err
	}
	w.err = fs.ErrClosed
	if err := w.sheet.Flush(); err != nil {
		return err
	}
	return w.book.Write(w.to)
}
