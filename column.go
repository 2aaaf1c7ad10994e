package hmm

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/trellis-go/hmm/internal/kernel"
)

// A Column is a named series of numbers or of symbols. It shares the slices that it was made from,
// which must not change while the column is in use.
type Column struct {
	name     string
	symbolic bool
	numbers  []float64
	symbols  []string
	codes    []int32
}

// Numbers returns a column of numbers. NaN is a missing value.
func Numbers(name string, values ...float64) Column {
	return Column{name: name, numbers: values}
}

// Symbols returns a column of symbols. The empty string is a missing value.
func Symbols(name string, values ...string) Column {
	var symbols []string
	known := map[string]int32{"": -1}
	codes := make([]int32, len(values))
	for row, value := range values {
		code, ok := known[value]
		if !ok {
			code = int32(len(symbols))
			known[value] = code
			symbols = append(symbols, value)
		}
		codes[row] = code
	}
	return Coded(name, symbols, codes)
}

// Coded returns a column of symbols that are given by their index in symbols. The code -1 is a
// missing value. A model matches the symbols by their text, so their order is free.
func Coded(name string, symbols []string, codes []int32) Column {
	return Column{name: name, symbolic: true, symbols: symbols, codes: codes}
}

// Name returns the column's name.
func (c Column) Name() string { return c.name }

// Len returns the number of rows.
func (c Column) Len() int { return len(c.numbers) + len(c.codes) }

// Symbolic reports whether the column holds symbols and not numbers.
func (c Column) Symbolic() bool { return c.symbolic }

// Numbers returns the values of a column of numbers.
func (c Column) Numbers() []float64 { return c.numbers }

// Codes returns what a column of symbols holds, in the form that [Coded] takes.
func (c Column) Codes() (symbols []string, codes []int32) { return c.symbols, c.codes }

// Sorted returns a column of symbols that lists just those that its rows have, each once and in order.
func (c Column) Sorted() Column {
	var used []int32
	codes, ranks := make([]int32, len(c.codes)), slices.Repeat([]int32{-1}, 1+len(c.symbols))
	for _, code := range c.codes {
		if code >= 0 && ranks[code+1] < 0 {
			used, ranks[code+1] = append(used, code), 0
		}
	}
	slices.SortFunc(used, func(a, b int32) int { return strings.Compare(c.symbols[a], c.symbols[b]) })
	var symbols []string
	for k, code := range used {
		if k == 0 || c.symbols[code] != c.symbols[used[k-1]] {
			symbols = append(symbols, c.symbols[code])
		}
		ranks[code+1] = int32(len(symbols) - 1)
	}
	for row, code := range c.codes {
		codes[row] = ranks[code+1]
	}
	c.symbols, c.codes = symbols, codes
	return c
}

// Slice returns the rows from start up to end, in the same memory. Like indexes, they must be in range.
func (c Column) Slice(start, end int) Column {
	if c.symbolic {
		c.codes = c.codes[start:end:end]
	} else {
		c.numbers = c.numbers[start:end:end]
	}
	return c
}

func (c Column) check(rows int) error {
	if c.Len() != rows {
		return fmt.Errorf("column %q has %d rows, but the sequences have %d", c.name, c.Len(), rows)
	}
	count := int32(min(len(c.symbols), math.MaxInt32))
	if kernel.Within(c.codes, -1, count-1) {
		return nil
	}
	row := slices.IndexFunc(c.codes, func(code int32) bool { return code < -1 || code >= count })
	return fmt.Errorf("column %q has the code %d in row %d, but only %d symbols", c.name, c.codes[row], row, count)
}
