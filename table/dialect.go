package table

import (
	"bytes"
	"math"
	"strconv"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// A dialect says how the kept lines of one source are to be read again, when their cells need types.
type dialect struct {
	delimiter byte // a comma or a tab, whatever the source had
	columns   []spelling
}

// A spelling is how one column of delimited text writes its values.
type spelling struct {
	notation notation
	use      use
	missing  *missingValues

	doubtsPoint, doubtsComma bool // a cell that has one stays text
}

// A use is what the model makes of a column.
type use uint8

const (
	unread use = iota
	asNumbers
	asNames // symbols or sequences, which must read back as the same text
)

func newDialect(r *reader, b binding, delimiter byte, width int) *dialect {
	d := &dialect{',', make([]spelling, width)}
	if delimiter == '\t' {
		d.delimiter = delimiter
	}
	for k := range d.columns {
		d.columns[k] = spelling{notation: notation{r.Decimal}, missing: &r.missing}
	}
	if b.sequence >= 0 {
		d.columns[b.sequence].use = asNames
	}
	for k, column := range b.fields {
		if d.columns[column].use = asNumbers; r.Fields[k].Symbolic {
			d.columns[column].use = asNames
		}
	}
	return d
}

// A class is what a cell can be stored as. Classes are bits, so that a column's can be gathered.
type class uint16

const (
	isBlank     class = 1 << iota // a word such as NA, which is missing if the others are not text
	isWhole                       // up to 2^53, and so also a float64
	isLongWhole                   // up to 2^63
	isFraction
	isBool
	isDay
	isLocalTime
	isInstant
	isText
)

// A value is a cell's number, in the field that its class has. A missing one has no class.
type value struct {
	class
	float float64
	whole int64 // also microseconds
}

// interpret takes a cell that is [frame.Untyped] in this spelling.
func (s *spelling) interpret(cell frame.Cell) value {
	text := cell.Text
	switch cell.Kind {
	case frame.Missing:
		return value{}
	case frame.Number:
		if cell.IsInfinite() {
			x, _ := parseWith(text, '.')
			return value{class: isFraction, float: x}
		}
		return numberValue(text, &notation{'.'}, false)
	case frame.Bool:
		return value{class: isBool, whole: int64(len("false") - len(text))}
	case frame.Time:
		return timeValue(text)
	case frame.Untyped:
		if text = trim(text); len(cell.Text) == 0 {
			return value{}
		}
		if s.use != asNames || isPlainWhole(cell.Text) {
			if v := numberValue(text, &s.notation, s.use == asNumbers); v.class != isText && (v.class != isFraction || !s.doubts(text, v.float)) {
				return v
			}
		}
	}
	if s.use != asNames && (isMissingNumber(text) || s.missing != nil && s.missing.spell(text)) {
		return value{class: isBlank}
	}
	return value{class: isText}
}

// doubts reports whether a cell that is only carried along may mean something else than x, or more.
func (s *spelling) doubts(text []byte, x float64) bool {
	if s.use != unread {
		return false
	}
	mantissa := text
	if at := max(bytes.IndexByte(text, 'e'), bytes.IndexByte(text, 'E')); at >= 0 {
		mantissa = text[:at]
	}
	digits := bytes.Trim(mantissa, "-0.,")
	isCode := len(mantissa) < len(text) && !bytes.ContainsAny(text, ".,+-") // such as 12E3
	losesDigits := x == 0 && len(digits) > 0 || len(digits)-bytes.Count(digits, []byte{s.notation.mark}) > maxDigits
	return isCode || losesDigits || s.doubtsPoint && has(text, '.') || s.doubtsComma && has(text, ',')
}

// numberValue leaves as text what only looks like a number, such as 007 or +44 123, unless it surely is one.
func numberValue(text []byte, n *notation, surely bool) value {
	if isPlainWhole(text) {
		switch whole, err := strconv.ParseInt(string(text), 10, 64); {
		case err == nil && -1<<53 <= whole && whole <= 1<<53:
			return value{isWhole, float64(whole), whole}
		case err == nil && !surely:
			return value{class: isLongWhole, whole: whole}
		case !surely:
			return value{class: isText}
		}
	}
	if !surely && !isPlainNumber(text) {
		return value{class: isText}
	}
	x, err := n.parse(text)
	if err != nil || math.IsNaN(x) {
		return value{class: isText}
	}
	return value{class: isFraction, float: x}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isPlainWhole(text []byte) bool {
	digits := bytes.TrimPrefix(text, []byte("-"))
	for _, c := range digits {
		if !isDigit(c) {
			return false
		}
	}
	return len(digits) > 0 && (digits[0] != '0' || len(text) == 1)
}

// isPlainNumber reports whether a number has no plus sign, no leading zero and at most one mark.
func isPlainNumber(text []byte) bool {
	digits, marks := bytes.TrimPrefix(text, []byte("-")), 0
	for k, c := range digits {
		if c == '.' || c == ',' {
			marks++
		} else if !isDigit(c) && (k == 0 || c|0x20 != 'e' && digits[k-1]|0x20 != 'e') {
			return false
		}
	}
	return marks <= 1 && (len(digits) < 2 || digits[0] != '0' || !isDigit(digits[1]))
}

func timeValue(text []byte) value {
	t, date, utc, err := frame.ParseTime(text)
	switch {
	case err != nil || t.Nanosecond()%1000 != 0:
		return value{class: isText}
	case date:
		return value{class: isDay, whole: t.UnixMicro()}
	case utc:
		return value{class: isInstant, whole: t.UnixMicro()}
	}
	return value{class: isLocalTime, whole: t.UnixMicro()}
}
