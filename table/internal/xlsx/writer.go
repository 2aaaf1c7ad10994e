package xlsx

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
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

// CellBytes is about the memory that a written cell takes at the peak.
const CellBytes = 750

const (
	writeOther  = "write CSV or Parquet instead"
	sheetName   = "Sheet1"
	columnWidth = 20 // for a date and time
)

var errTooManyRows = fmt.Errorf("cannot hold more than %d rows below its header; %s", MaxRows-1, writeOther)

type writer struct {
	to       io.Writer
	book     *excelize.File
	styles   timeStyles
	headings []frame.Heading
	rows     int // written, with the header
	err      error
}

// NewWriter starts a workbook of one sheet, whose first row has the headings' names. Its errors count
// rows as the sheet does.
func NewWriter(to io.Writer, headings []frame.Heading) (frame.Writer, error) {
	if len(headings) > MaxColumns {
		return nil, fmt.Errorf("cannot hold %d columns, only %d; %s", len(headings), MaxColumns, writeOther)
	}
	w := &writer{to: to, book: excelize.NewFile(), headings: slices.Clone(headings)}
	w.styles = timeStyles{w.newStyle("yyyy-mm-dd"), w.newStyle("yyyy-mm-dd hh:mm:ss"), w.newStyle("yyyy-mm-dd hh:mm:ss.000")}
	last, _ := excelize.ColumnNumberToName(max(1, len(headings))) // it is in range
	w.err = cmp.Or(w.err, w.book.SetColWidth(sheetName, "A", last, columnWidth))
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
	for k, value := range values {
		place, _ := excelize.CoordinatesToCellName(k+1, w.rows) // it is in range
		switch value := value.(type) {
		case nil:
		case float64: // the other setters cut it to 15 digits
			w.err = cmp.Or(w.err, w.book.SetCellDefault(sheetName, place, strconv.FormatFloat(value, 'g', -1, 64)))
		case excelize.Cell:
			w.err = cmp.Or(w.err, w.book.SetCellValue(sheetName, place, value.Value), w.book.SetCellStyle(sheetName, place, place, value.StyleID))
		default:
			w.err = cmp.Or(w.err, w.book.SetCellValue(sheetName, place, value))
		}
	}
}

// Close writes nothing after an error, so that the file cannot pass for a shorter table.
func (w *writer) Close() error {
	defer w.book.Close()
	if w.err != nil {
		return w.err
	}
	w.err = fs.ErrClosed
	return w.book.Write(w.to)
}
