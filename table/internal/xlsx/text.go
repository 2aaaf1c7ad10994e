package xlsx

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// sharedStrings are those that cells refer to by number.
type sharedStrings struct {
	text   []byte
	bounds []int
}

func readSharedStrings(a *archive, part string) (sharedStrings, error) {
	s := sharedStrings{bounds: []int{0}}
	if !a.has(part) {
		return s, nil // it is a fault only if a cell needs one
	}
	p, err := a.parse(part)
	if err != nil {
		return s, err
	}
	a.spend(part)
	for e := range p.children() {
		if e.is("si") {
			s.text = p.appendString(s.text)
			s.bounds = append(s.bounds, len(s.text))
		}
	}
	return s, p.finish()
}

func (s *sharedStrings) at(number []byte) (text []byte, ok bool) {
	k, err := strconv.Atoi(string(number))
	if err != nil || k < 0 || k >= len(s.bounds)-1 {
		return nil, false
	}
	return s.text[s.bounds[k]:s.bounds[k+1]:s.bounds[k+1]], true
}

// appendString appends a plain string or the runs of a rich one, without hints of pronunciation.
func (p *parser) appendString(text []byte) []byte {
	for e := range p.children() {
		if start := len(text); e.is("t") {
			text = p.appendText(text)
			text = append(text[:start], unescape(text[start:])...)
		} else if e.is("r") && p.depth <= maxRunDepth {
			text = p.appendString(text)
		}
	}
	return text
}

const (
	maxRunDepth = 6 // worksheet, sheetData, row, c, is, r
	escapeBytes = len("_x0000_")
)

// escapedUnit reads the UTF-16 code in a leading _x0041, whatever follows.
func escapedUnit(text []byte) (unit rune, ok bool) {
	if len(text) < escapeBytes-1 || text[0] != '_' || text[1] != 'x' {
		return 0, false
	}
	code, err := strconv.ParseUint(string(text[2:escapeBytes-1]), 16, 16)
	return rune(code), err == nil
}

// unescape replaces each _x0041_ with its character.
func unescape(text []byte) []byte {
	if !bytes.Contains(text, []byte("_x")) {
		return text
	}
	var units []uint16
	for len(text) > 0 {
		if unit, ok := escapedUnit(text); ok && len(text) >= escapeBytes && text[escapeBytes-1] == '_' {
			units, text = append(units, uint16(unit)), text[escapeBytes:]
		} else {
			char, size := utf8.DecodeRune(text)
			units, text = utf16.AppendRune(units, char), text[size:]
		}
	}
	return []byte(string(utf16.Decode(units)))
}

// appendInlineString spells text for a cell. What looks like an escape is split between two runs,
// since openpyxl would leave an escape of the escape in the text.
func appendInlineString(xml, text []byte) []byte {
	start, runs := 0, false
	for k := range text {
		if _, ok := escapedUnit(text[k:]); ok {
			xml, start, runs = appendRun(xml, text[start:k+1]), k+1, true
		}
	}
	if runs {
		return appendRun(xml, text[start:])
	}
	return appendTextElement(xml, text)
}

func appendRun(xml, text []byte) []byte {
	return append(appendTextElement(append(xml, "<r>"...), text), "</r>"...)
}

func appendTextElement(xml, text []byte) []byte {
	xml = append(xml, "<t"...)
	if bytes.ContainsFunc(text, unicode.IsSpace) {
		xml = append(xml, ` xml:space="preserve"`...)
	}
	xml = append(xml, '>')
	for _, char := range string(text) {
		switch {
		case char == '<' || char == '>' || char == '&' || char == '\r':
			xml = fmt.Appendf(xml, "&#%d;", char)
		case char < ' ' && char != '\t' && char != '\n' || char == 0xfffe || char == 0xffff: // XML has no such characters
			xml = fmt.Appendf(xml, "_x%04X_", char)
		default:
			xml = utf8.AppendRune(xml, char)
		}
	}
	return append(xml, "</t>"...)
}
