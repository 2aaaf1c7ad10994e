package table

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"
)

// A notation reads the numbers of one column, which must agree on their decimal mark.
type notation struct {
	mark byte // '.', ',', or 0 while no cell has shown which
}

// parse returns the number in a cell, or NaN if it is missing.
func (n *notation) parse(cell []byte) (float64, error) {
	cell = trim(cell)
	if x, ok := parseDecimal(cell, n.mark); ok {
		return x, nil
	}
	if isMissingNumber(cell) {
		return math.NaN(), nil
	}
	if n.mark == 0 {
		if n.mark = provenMark(cell); n.mark == 0 && bytes.IndexByte(cell, '.') >= 0 {
			n.mark = '.'
		}
	}
	x, ok := parseWith(cell, n.mark)
	switch {
	case ok && n.mark == 0 && bytes.IndexByte(cell, ',') >= 0:
		return 0, settledBy("Decimal", "the comma in %s may mark thousands or decimals", quote(cell))
	case ok && (math.IsInf(x, 0) || math.IsNaN(x)):
		return 0, notFinite(cell)
	case ok:
		return x, nil
	case isNumber(cell):
		return 0, fmt.Errorf("%s does not have the decimal mark %q of the other numbers", quote(cell), n.mark)
	}
	return 0, settledBy("Missing", "%s is not a number", quote(cell))
}

func notFinite(cell []byte) error {
	return settledBy("Missing", "%s is not a finite number", quote(cell))
}

var (
	groupedWithPoint = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,' \x{a0}\x{202f}]\d{3})+(\.\d*)?$`)
	groupedWithComma = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([.' \x{a0}\x{202f}]\d{3})+(,\d*)?$`)
)

// parseWith reads a number that may have thousands separators. Its decimal mark is a point unless
// mark is a comma.
func parseWith(cell []byte, mark byte) (float64, bool) {
	if bytes.IndexByte(cell, '_') >= 0 || bytes.IndexByte(cell, 'x') >= 0 || bytes.IndexByte(cell, 'X') >= 0 {
		return 0, false // ParseFloat takes Go's literals, and would read the label 1_2 as 12
	}
	if rest, ok := bytes.CutPrefix(cell, []byte("−")); ok {
		cell = append([]byte("-"), rest...)
	}
	grouped, plain := groupedWithPoint, cell
	if mark == ',' {
		grouped, plain = groupedWithComma, swapMarks(cell)
	}
	if x, err := strconv.ParseFloat(string(plain), 64); err == nil || math.IsInf(x, 0) {
		return x, true
	}
	if !grouped.Match(cell) {
		return 0, false
	}
	x, _ := strconv.ParseFloat(string(bytes.Map(dropSeparator, plain)), 64) // too large gives Inf
	return x, true
}

func swapMarks(cell []byte) []byte {
	swapped := bytes.Clone(cell)
	for k, c := range swapped {
		if c == '.' || c == ',' {
			swapped[k] = '.' + ',' - c
		}
	}
	return swapped
}

func dropSeparator(r rune) rune {
	if r == '-' || r == '.' || '0' <= r && r <= '9' {
		return r
	}
	return -1
}

func isNumber(cell []byte) bool {
	_, ok := parseWith(cell, '.')
	if !ok {
		_, ok = parseWith(cell, ',')
	}
	return ok
}

// parseTruth reads TRUE as 1 and FALSE as 0, in any letter case.
func parseTruth(cell []byte) (float64, bool) {
	if len(cell) == len("true") {
		return 1, bytes.EqualFold(cell, []byte("true"))
	}
	return 0, len(cell) == len("false") && bytes.EqualFold(cell, []byte("false"))
}

func isTruth(cell []byte) bool {
	_, ok := parseTruth(cell)
	return ok
}

// provenMark returns the decimal mark with which alone the cell is a number, or else 0.
func provenMark(cell []byte) byte {
	if !bytes.ContainsAny(cell, ".,") {
		return 0
	}
	_, point := parseWith(cell, '.')
	_, comma := parseWith(cell, ',')
	switch {
	case point == comma:
		return 0
	case point:
		return '.'
	}
	return ','
}

// decimalMark returns the mark that the first telling cell proves, or else 0.
func decimalMark(cells [][]byte) byte {
	for _, cell := range cells {
		if mark := provenMark(cell); mark != 0 {
			return mark
		}
	}
	return 0
}
