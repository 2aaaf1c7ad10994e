package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/trellis-go/hmm/table/internal/frame"
)

const (
	maxCharacters = 32767 // counted in UTF-16
	maxDigits     = 15    // that Excel keeps
)

var (
	errTooLong = fmt.Errorf("has more than the %d characters that a cell holds; %s", maxCharacters, writeOther)
	errNotUTF8 = errors.New("is not UTF-8, as text in a workbook must be; save the data in that encoding")
)

// appendCell completes a cell whose tag is open. A value that Excel would change goes as text.
func appendCell(xml []byte, cell frame.Cell, form frame.Form) ([]byte, error) {
	switch cell.Kind {
	case frame.Number:
		if fitsNumber(cell.Text, form) {
			return appendAll(xml, "><v>", string(cell.Text), "</v></c>"), nil
		}
	case frame.Bool:
		if string(cell.Text) == "true" {
			return append(xml, ` t="b"><v>1</v></c>`...), nil
		}
		return append(xml, ` t="b"><v>0</v></c>`...), nil
	case frame.Time:
		if serial, style, ok := serialOf(cell.Text); ok {
			return append(frame.AppendFloat(appendAll(xml, style, "><v>"), serial, 64), "</v></c>"...), nil
		}
	}
	xml = appendInlineString(append(xml, ` t="inlineStr"><is>`...), cell.Text)
	return append(xml, "</is></c>"...), checkText(cell.Text)
}

func fitsNumber(text []byte, form frame.Form) bool {
	if form == frame.Floats { // even a large whole one is stored exactly
		return !bytes.HasSuffix(text, []byte("Inf"))
	}
	if digits := bytes.TrimPrefix(text, []byte("-")); !bytes.ContainsAny(digits, ".eEI") {
		return len(digits) <= maxDigits
	}
	x, err := strconv.ParseFloat(string(text), 64)
	return err == nil && !math.IsInf(x, 0)
}

func checkText(text []byte) error {
	switch {
	case !utf8.Valid(text):
		return errNotUTF8
	case len(text) > maxCharacters && len(utf16.Encode(bytes.Runes(text))) > maxCharacters:
		return errTooLong
	}
	return nil
}

func appendAll(xml []byte, pieces ...string) []byte {
	for _, piece := range pieces {
		xml = append(xml, piece...)
	}
	return xml
}
