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

// inert puts an apostrophe before a formula. Names such as "+" and "-1" are none.
func inert(name string) string {
	name = Printable(name)
	if start := strings.TrimSpace(name); len(start) > 1 && strings.Contains("=+-@", start[:1]) && !isNumber([]byte(start)) {
		return "'" + name
	}
	return name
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
