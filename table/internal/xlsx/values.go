package xlsx

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/trellis-go/hmm/table/internal/frame"
	"github.com/xuri/excelize/v2"
)

const maxDigits = 15 // that Excel keeps

var (
	errTooLong = fmt.Errorf("has more than the %d characters that a cell holds; %s", excelize.TotalCellChars, writeOther)
	errNotUTF8 = errors.New("is not UTF-8, as text in a workbook must be; save the data in that encoding")

	// needsEscape matches what XML has no place for, and what looks like an escape.
	needsEscape = regexp.MustCompile(`[\x00-\x08\v\f\x0e-\x1f\x{fffe}\x{ffff}]|_x[[:xdigit:]]{4}`)
	firstDate   = time.Date(1900, time.March, 1, 0, 0, 0, 0, time.UTC) // on which all readers agree
)

type timeStyles struct{ date, seconds, millis int }

// valueOf returns a cell as excelize takes it. An integer or a time that Excel would change goes as text.
func (s timeStyles) valueOf(cell frame.Cell, form frame.Form) (any, error) {
	text := string(cell.Text)
	switch cell.Kind {
	case frame.Missing:
		return nil, nil
	case frame.Bool:
		return text == "true", nil
	case frame.Number:
		if number, ok := numberOf(text, form); ok {
			return number, nil
		}
	case frame.Time:
		switch t, date, _, err := frame.ParseTime(cell.Text); {
		case err != nil || t.Before(firstDate) || t.Nanosecond()%1e6 != 0:
		case date:
			return excelize.Cell{StyleID: s.date, Value: t}, nil
		case t.Nanosecond() == 0:
			return excelize.Cell{StyleID: s.seconds, Value: t}, nil
		default:
			return excelize.Cell{StyleID: s.millis, Value: t}, nil
		}
	}
	if !utf8.ValidString(text) {
		return nil, errNotUTF8
	}
	if text = needsEscape.ReplaceAllStringFunc(text, escaped); len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
		return nil, errTooLong
	}
	return text, nil
}

// escaped spells the first character as workbooks do. Excelize stores a shared string as it is given.
func escaped(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return fmt.Sprintf("_x%04X_%s", first, text[size:])
}

func numberOf(text string, form frame.Form) (number any, ok bool) {
	if !strings.ContainsAny(text, ".eEI") {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil || form != frame.Floats {
			return n, form == frame.Floats || len(strings.TrimPrefix(text, "-")) <= maxDigits
		}
	}
	x, _ := strconv.ParseFloat(text, 64)
	return x, !math.IsInf(x, 0)
}
