package xlsx

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/trellis-go/hmm/table/internal/frame"
	"github.com/xuri/excelize/v2"
)

var errNoCells = errors.New("has a chart or the like")

// parse returns the sheet that excelize keeps in File.Sheet, whose type it does not export. Its getters
// will not do: they cannot say which cells exist, search a row and every merged range for each cell,
// and lend a column's format to a cell that has none, which would turn numbers into dates.
func (w workbook) parse(name string) (sheet reflect.Value, _ error) {
	rows, err := w.Rows(name)
	if err != nil {
		return sheet, damaged(err)
	}
	_, stringsErr := rows.Columns()         // fills File.SharedStrings
	_, sheetErr := w.GetRowVisible(name, 1) // fills File.Sheet
	for _, parsed := range w.Sheet.Range {
		sheet = reflect.ValueOf(parsed).Elem()
	}
	w.Sheet.Clear()
	switch err := cmp.Or(stringsErr, sheetErr, rows.Close()); {
	case err != nil && strings.HasSuffix(err.Error(), "is not a worksheet"):
		return sheet, fmt.Errorf("%w as its sheet %q, and no cells", errNoCells, name)
	case err != nil || sheet.FieldByName("XMLName").IsZero():
		return sheet, damaged(cmp.Or(err, fmt.Errorf("its sheet %q is lost", name)))
	}
	return sheet, nil
}

func (w workbook) read(name string) (*Reader, error) {
	sheet, err := w.parse(name)
	if err != nil {
		return nil, err
	}
	r := &Reader{name: name}
	for _, parsedRow := range sheet.FieldByName("SheetData").FieldByName("Row").Seq2() {
		for _, parsed := range parsedRow.FieldByName("C").Seq2() {
			if stored := storedIn(parsed); !stored.isBlank() {
				place := parsed.FieldByName("R").String()
				column, row, placeErr := excelize.CellNameToCoordinates(place)
				cell, err := w.interpret(stored)
				if err := cmp.Or(placeErr, err); err != nil {
					return nil, &frame.Error{Row: row, Column: strings.TrimRight(place, "0123456789"), Err: damaged(err)}
				}
				r.set(column, row, cell)
			}
		}
	}
	if merges := sheet.FieldByName("MergeCells"); !merges.IsNil() {
		for _, merge := range merges.Elem().FieldByName("Cells").Seq2() {
			if err := r.fillDown(merge.Elem().FieldByName("Ref").String()); err != nil {
				return nil, damaged(err)
			}
		}
	}
	return r, nil
}

func (r *Reader) set(column, row int, cell frame.Cell) {
	r.rows = lengthened(r.rows, row)
	r.rows[row-1] = lengthened(r.rows[row-1], column)
	r.rows[row-1][column-1] = cell
}

func (r *Reader) fillDown(merged string) error {
	first, last, _ := strings.Cut(merged, ":")
	column, top, firstErr := excelize.CellNameToCoordinates(first)
	_, bottom, lastErr := excelize.CellNameToCoordinates(cmp.Or(last, first))
	if err := cmp.Or(firstErr, lastErr); err != nil || top > len(r.rows) || column > len(r.rows[top-1]) {
		return err
	}
	value := r.rows[top-1][column-1]
	for row := top + 1; row <= min(bottom, len(r.rows)) && value.Kind != frame.Missing; row++ {
		if hasValues(r.rows[row-1]) {
			r.set(column, row, value)
		}
	}
	return nil
}

func lengthened[T any](s []T, n int) []T { return append(s, make([]T, max(0, n-len(s)))...) }

func hasValues(row []frame.Cell) bool {
	return slices.ContainsFunc(row, func(cell frame.Cell) bool { return cell.Kind != frame.Missing })
}
