package table

import (
	"bytes"
	"math"
	"slices"
	"strings"
)

var (
	missingSymbols = []string{"NA", "NaN", "null"}
	// Among numbers these can mean nothing else, in any letter case.
	missingNumbers = append([]string{"", "N/A", "#N/A", "<NA>", "NaT", "None", "-NaN", `\N`}, missingSymbols...)
)

func isMissingNumber(cell []byte) bool {
	for _, spelling := range missingNumbers {
		if len(cell) == len(spelling) && bytes.EqualFold(cell, []byte(spelling)) {
			return true
		}
	}
	return false
}

// missingValues are those of Options.Missing.
type missingValues struct {
	texts   []string
	numbers []float64
}

func newMissingValues(texts []string) (m missingValues) {
	for _, text := range texts {
		m.texts = append(m.texts, strings.TrimSpace(text))
		if x, ok := parseWith(trim([]byte(text)), '.'); ok {
			m.numbers = append(m.numbers, x)
		}
	}
	return m
}

// given reports whether a cell is one of them.
func (m missingValues) given(cell []byte) bool {
	if len(m.numbers) > 0 {
		if x, ok := parseWith(cell, '.'); ok {
			return slices.Contains(m.numbers, x)
		}
	}
	return m.spell(cell)
}

// spell is given, for the very text.
func (m missingValues) spell(cell []byte) bool {
	return len(m.texts) > 0 && slices.Contains(m.texts, string(trim(cell)))
}

// has reports whether a cell among numbers or dates is missing in any way.
func (m missingValues) has(cell []byte) bool { return isMissingNumber(cell) || m.given(cell) }

// blank makes NaN of the values that are missing. Single ones have been rounded to float32.
func (m missingValues) blank(values []float64, single bool) {
	for _, code := range m.numbers {
		if single {
			code = float64(float32(code))
		}
		for k, x := range values {
			if x == code {
				values[k] = math.NaN()
			}
		}
	}
}
