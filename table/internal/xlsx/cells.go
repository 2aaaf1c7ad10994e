package xlsx

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// readCell returns the value of the cell that the parser has entered.
func (r *Reader) readCell(cell element) (frame.Cell, error) {
	stored, formula, hasValue := r.stored[:0], []byte(nil), false
	for e := range r.parser.children() {
		switch {
		case e.is("v"):
			stored, hasValue = r.parser.appendText(stored), true
		case e.is("is"):
			stored, hasValue = r.parser.appendString(stored[:0]), true
		case e.is("f"):
			formula = r.parser.appendText([]byte("="))
		}
	}
	r.stored = stored
	cellType := cmp.Or(cell.attribute("t"), "n")
	isText := cellType == "str" || cellType == "inlineStr"
	if !isText {
		stored = bytes.TrimSpace(stored)
		hasValue = len(stored) > 0
	}
	// For a result that it does not know, XlsxWriter stores 0 and asks for a recalculation.
	if formula != nil && (!hasValue || r.book.recalculate && string(stored) == "0") {
		return frame.Cell{Kind: frame.Text, Text: formula}, nil
	}
	if len(stored) == 0 {
		return frame.Cell{}, nil
	}
	value, ok := r.interpret(stored, cellType, cell.attribute("s"))
	if !ok {
		return value, damaged(fmt.Errorf("it stores %.40q as a value of the type %.20q", stored, cellType))
	}
	if len(value.Text) == 0 {
		return frame.Cell{}, nil
	}
	return value, nil
}

func (r *Reader) interpret(stored []byte, cellType, style string) (_ frame.Cell, ok bool) {
	kind, start := frame.Text, len(r.text)
	switch cellType {
	case "s":
		text, ok := r.book.shared.at(stored)
		return frame.Cell{Kind: kind, Text: text}, ok
	case "inlineStr", "e":
		r.text = append(r.text, stored...)
	case "str":
		r.text = append(r.text, unescape(stored)...)
	case "b":
		truth, err := strconv.ParseBool(string(stored))
		if err != nil {
			return frame.Cell{}, false
		}
		r.text, kind = strconv.AppendBool(r.text, truth), frame.Bool
	case "d":
		r.text, kind = appendISO(r.text, stored, r.book.format(style))
	case "n":
		x, err := strconv.ParseFloat(string(stored), 64)
		if err != nil || math.IsNaN(x) {
			return frame.Cell{}, err == nil
		}
		r.text, kind = r.book.appendNumber(r.text, x, r.book.format(style))
	default:
		return frame.Cell{}, false
	}
	return frame.Cell{Kind: kind, Text: r.text[start:len(r.text):len(r.text)]}, true
}

func (w *workbook) format(style string) format {
	if k, err := strconv.Atoi(cmp.Or(style, "0")); err == nil && 0 <= k && k < len(w.formats) {
		return w.formats[k]
	}
	return plainFormat
}

func (w *workbook) appendNumber(text []byte, x float64, f format) ([]byte, frame.Kind) {
	if f != plainFormat {
		if text, kind, ok := appendSerial(text, x, f, w.from1904); ok {
			return text, kind
		}
	}
	return frame.AppendFloat(text, x, 64), frame.Number
}
