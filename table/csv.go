package table

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
)

// Cell returns a name from a model or from data as a cell of CSV that stays text: a spreadsheet
// does not take it for a formula, nor a terminal for a command. A model that has the name as a
// symbol or a column reads the cell back.
func Cell(name string) string { return string(appendCell(nil, []byte(inert(name)))) }

// Printable returns text with its control characters spelled out, as in Go.
func Printable(text string) string {
	if !strings.ContainsFunc(text, isControl) {
		return text
	}
	var printable strings.Builder
	for _, r := range text {
		if isControl(r) {
			printable.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			printable.WriteRune(r)
		}
	}
	return printable.String()
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r == unicode.ReplacementChar || unicode.Is(unicode.Bidi_Control, r)
}

// inert spells out control characters, and puts an apostrophe before a formula.
func inert(name string) string {
	if name = Printable(name); isFormula([]byte(name)) {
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

// appendInput adds a cell of the input, which is changed only if it would not stay text. Tabs, line
// ends and the bytes of other encodings do no harm.
func appendInput(line, cell []byte) []byte {
	if isPlain(cell) {
		return append(line, cell...)
	}
	harms := func(r rune) bool {
		return (r < ' ' || r > '~') && r != '\t' && r != '\n' && r != unicode.ReplacementChar && isControl(r)
	}
	if isFormula(cell) || bytes.ContainsFunc(cell, harms) {
		cell = []byte(inert(string(cell)))
	}
	return appendCell(line, cell)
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

// appendCell quotes a cell where CSV needs it. It stands in for csv.Writer, which writes only
// whole rows of strings.
func appendCell(line, cell []byte) []byte {
	plain := len(cell) == 0 || !isSpace(cell[0])
	for _, c := range cell {
		plain = plain && c != ',' && c != '"' && c != '\n' && c != '\r'
	}
	if plain {
		return append(line, cell...)
	}
	line = append(line, '"')
	line = append(line, bytes.ReplaceAll(cell, []byte(`"`), []byte(`""`))...)
	return append(line, '"')
}

// FreeName returns a name for a new column beside those that are taken: the first of the choices
// that is free, or else the last with a number after it.
func FreeName(taken []string, choice string, more ...string) string {
	return newHeader(taken).freeName(choice, more...)
}

func (h *header) freeName(name string, more ...string) string {
	for ; h.has(name) && len(more) > 0; more = more[1:] {
		name = more[0]
	}
	free := name
	for number := 2; h.has(free); number++ {
		free = name + "_" + strconv.Itoa(number)
	}
	return free
}
