package table

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/trellis-go/hmm/internal/message"
)

// IsFormula reports whether a spreadsheet would run a cell of delimited text.
func IsFormula(cell string) bool { return isFormula([]byte(cell)) }

// inert spells out control characters, and puts an apostrophe before a formula.
func inert(name string) string {
	if name = message.Printable(name); isFormula([]byte(name)) {
		return "'" + name
	}
	return name
}

// isFormula spares signs and amounts, such as "+", "--", "-1e3" and "-1.5%".
func isFormula(cell []byte) bool {
	if cell = bytes.TrimSpace(cell); len(cell) < 2 {
		return false
	}
	switch cell[0] {
	case '=', '@':
		return true
	case '+', '-':
		return bytes.ContainsFunc(cell[1:], isNotAmount) && !isNumber(cell) && len(bytes.Trim(cell, "-")) > 0
	}
	return false
}

func isNotAmount(r rune) bool {
	return (r < '0' || r > '9') && !strings.ContainsRune(".,% $€£¥", r)
}

// spellOutControls is message.Printable for cells, in which tabs, line ends, the marks of right-to-left
// scripts and the bytes of other encodings do no harm.
func spellOutControls(text []byte) []byte {
	var spelled []byte
	done := 0
	for at := 0; at < len(text); {
		if word := firstWord(text[at:]); at+8 <= len(text) && isHarmless(word) {
			at += 8
			continue
		}
		r, size := utf8.DecodeRune(text[at:])
		if at += size; (r < ' ' || r > '~') && !strings.ContainsRune("\t\n\r\u061c\u200e\u200f\ufffd", r) && message.IsControl(r) {
			spelled, done = append(append(spelled, text[done:at-size]...), message.Printable(string(r))...), at
		}
	}
	if spelled == nil {
		return text
	}
	return append(spelled, text[done:]...)
}

// isHarmless reports whether eight bytes are all printable ASCII, tabs or line feeds.
func isHarmless(word uint64) bool {
	return (flagAbove(word, 0x1f)|flagAbove(word, '\t'-1)&^flagAbove(word, '\n'))&^flagAbove(word, '~') == flagBits
}

// The classes of byte, as bits.
const (
	notInNumber = 1 << iota // anything but a digit or a point
	badStart                // may begin a formula, or needs quotes at the start
	badInside               // needs quotes, or may be part of a control character
)

var classes = func() (classes [256]uint8) {
	for c := range classes {
		switch {
		case c < ' ' || c > '~' || c == ',' || c == '"':
			classes[c] = notInNumber | badStart | badInside
		case strings.ContainsRune(" =@+", rune(c)):
			classes[c] = notInNumber | badStart
		case c != '.' && (c < '0' || c > '9'):
			classes[c] = notInNumber
		}
	}
	return classes
}()

// isPlain spares the commonest cells, such as numbers, dates and words, the slower checks.
func isPlain(cell []byte) bool {
	if len(cell) == 0 {
		return true
	}
	var seen uint // the compiler would keep a uint8 in memory
	for _, c := range cell[1:] {
		seen |= uint(classes[c])
	}
	return classes[cell[0]]&badStart == 0 && seen&badInside == 0 && (seen == 0 || cell[0] != '-')
}

func isIndented(cell []byte) bool { return len(cell) > 0 && isSpace(cell[0]) }

// appendQuoted quotes a cell where CSV needs it. It stands in for csv.Writer, which writes only
// whole rows of strings.
func appendQuoted(line, cell []byte, delimiter byte) []byte {
	plain := !isIndented(cell)
	for _, c := range cell {
		plain = plain && c != delimiter && c != '"' && c != '\n' && c != '\r'
	}
	if plain {
		return append(line, cell...)
	}
	line = append(line, '"')
	line = append(line, bytes.ReplaceAll(cell, []byte(`"`), []byte(`""`))...)
	return append(line, '"')
}
