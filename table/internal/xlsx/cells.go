package xlsx

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm/table/internal/frame"
	"github.com/xuri/excelize/v2"
)

// A workbook has what it takes to interpret the cells of any of its sheets.
type workbook struct {
	*excelize.File
	formats     []format // by the number of a cell's style
	from1904    bool
	recalculate bool // its writer asks for every formula to be worked out again
}

func newWorkbook(file *excelize.File) workbook {
	props, calc := file.WorkBook.WorkbookPr, file.WorkBook.CalcPr
	return workbook{file, formatsOfStyles(file), props != nil && props.Date1904, calc != nil && calc.FullCalcOnLoad != nil && *calc.FullCalcOnLoad}
}

type storedCell struct {
	kind, value, formula string
	style                int
}

func storedIn(parsed reflect.Value) storedCell {
	field := parsed.FieldByName
	c := storedCell{kind: field("T").String(), value: field("V").String(), style: int(field("S").Int())}
	if inline := field("IS"); !inline.IsNil() {
		c.value = inline.Interface().(fmt.Stringer).String()
	}
	if formula := field("F"); !formula.IsNil() {
		c.formula = "=" + formula.Elem().FieldByName("Content").String()
	}
	return c
}

func (c storedCell) isBlank() bool {
	return c.value == "" && c.formula == "" && c.kind != "str" && c.kind != "inlineStr"
}

func (w workbook) interpret(c storedCell) (frame.Cell, error) {
	if c.style < 0 || c.style >= len(w.formats) { // a date could pass for a number
		return frame.Cell{}, fmt.Errorf("it lacks the style %d", c.style)
	}
	// For a result that it does not know, XlsxWriter stores 0 and asks for a recalculation.
	if c.formula != "" && (c.value == "" && c.kind != "str" || w.recalculate && (c.value == "" || c.value == "0")) {
		return frame.Cell{Kind: frame.Formula, Text: []byte(c.formula)}, nil
	}
	switch value := strings.TrimSpace(c.value); {
	case c.kind == "str" || c.kind == "inlineStr" || c.kind == "e":
		return textCell(c.value), nil
	case c.kind == "d":
		return isoCell(value, w.formats[c.style]), nil
	case c.kind == "s":
		if k, err := strconv.Atoi(value); err == nil && 0 <= k && k < len(w.SharedStrings.SI) {
			return textCell(w.SharedStrings.SI[k].String()), nil
		}
	case c.kind == "b":
		if truth, err := strconv.ParseBool(value); err == nil {
			return frame.Cell{Kind: frame.Bool, Text: strconv.AppendBool(nil, truth)}, nil
		}
	case c.kind == "n" || c.kind == "":
		if x, err := strconv.ParseFloat(value, 64); value == "" || math.IsNaN(x) {
			return frame.Cell{}, nil
		} else if err == nil {
			return numberCell(x, w.formats[c.style], w.from1904), nil
		}
	}
	return frame.Cell{}, fmt.Errorf("it stores %.40q as a value of the type %.20q", c.value, c.kind)
}

func textCell(text string) frame.Cell {
	if text == "" {
		return frame.Cell{}
	}
	return frame.Cell{Kind: frame.Text, Text: []byte(text)}
}
