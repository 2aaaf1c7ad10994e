package table

import (
	"fmt"
	"math"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table/internal/frame"
)

// A column collects the values of one field.
type column struct {
	name     string
	alphabet *alphabet // nil for numbers
	notation notation
	missing  missingValues
	numbers  pile[float64]
	codes    pile[int32]
	scratch  []byte
}

func newColumn(f hmm.Field, r *reader) *column {
	c := &column{name: f.Column, missing: r.missing}
	c.numbers.held, c.codes.held = &r.memory.load, &r.memory.load
	if f.Symbolic {
		c.alphabet = newAlphabet(f, r)
	}
	return c
}

// begin forgets how the last source spelled its values.
func (c *column) begin(decimal byte) {
	if c.notation = (notation{decimal}); c.alphabet != nil {
		c.alphabet.literal = false
	}
}

// add takes one cell from each of so many rows. It returns the row of any error.
func (c *column) add(cells [][]byte, rows, width int) (row int, err error) {
	for ; row < rows; row++ {
		cell := cells[row*width]
		if c.alphabet != nil {
			var code int32
			code, err = c.alphabet.code(cell)
			c.codes.add(code)
		} else {
			x, ok := parseDecimal(cell, c.notation.mark) // spares the commonest cells a call
			if !ok {
				x, err = c.number(&c.notation, cell)
			}
			c.numbers.add(x)
		}
		if err != nil {
			break
		}
	}
	return row, err
}

func (c *column) number(n *notation, cell []byte) (float64, error) {
	if c.missing.spell(cell) {
		return math.NaN(), nil
	}
	if x, ok := parseTruth(trim(cell)); ok {
		return x, nil
	}
	return n.parse(cell)
}

// addCell takes a cell of a format in which a number has a decimal point, whatever its text has.
func (c *column) addCell(cell frame.Cell) error {
	switch {
	case cell.Kind == frame.Nested:
		return &Error{Err: errNested(cell.Text)}
	case cell.Kind == frame.Formula:
		return fmt.Errorf("the formula %s has no stored result; open the workbook in a spreadsheet program and save it", quote(cell.Text))
	case c.alphabet != nil:
		code, err := c.alphabet.code(cell.Text)
		c.codes.add(code)
		return err
	}
	n := &c.notation
	if cell.Kind == frame.Number {
		n = &notation{'.'}
	}
	x, err := c.number(n, cell.Text)
	c.numbers.add(x)
	return err
}

// addValues takes the rows from first up to end. It returns the row of any error.
func (c *column) addValues(from *frame.Column, first, end int) (row int, err error) {
	switch {
	case c.alphabet == nil && from.Form == frame.Floats:
		values := c.numbers.extend(end - first)
		copy(values, from.Floats[first:end])
		c.missing.blank(values, from.Single)
		for k, x := range values {
			if math.Abs(x) > math.MaxFloat64 {
				return first + k, notFinite(from.Cell(first+k, &c.scratch).Text)
			}
		}
	case c.alphabet == nil && from.Form == frame.Wholes:
		values := c.numbers.extend(end - first)
		for k, n := range from.Wholes[first:end] {
			if values[k] = float64(n); len(from.Absent) > 0 && from.Absent[first+k] {
				values[k] = math.NaN()
			}
		}
	case c.alphabet != nil && from.Form == frame.Coded && len(from.Symbols) <= end-first:
		return c.addCoded(from, first, end)
	default:
		for row = first; row < end; row++ {
			if err := c.addCell(from.Cell(row, &c.scratch)); err != nil {
				return row, err
			}
		}
	}
	return end, nil
}

// addCoded looks up each symbol once, and only if a row has it.
func (c *column) addCoded(from *frame.Column, first, end int) (row int, err error) {
	recode, codes := make([]int32, 1+len(from.Symbols)), c.codes.extend(end-first)
	for k := range recode {
		recode[k] = unseen
	}
	for k, code := range from.Codes[first:end] {
		if recode[1+code] == unseen {
			if recode[1+code], err = c.alphabet.code(from.Cell(first+k, &c.scratch).Text); err != nil {
				return first + k, err
			}
		}
		codes[k] = recode[1+code]
	}
	return end, nil
}

// take empties the column, which may have more than so many rows after a fault. Its row k becomes row
// order[k] of the result.
func (c *column) take(rows int, order []int32) hmm.Column {
	c.codes.truncate(rows)
	c.numbers.truncate(rows)
	if c.alphabet != nil {
		return hmm.Coded(c.name, c.alphabet.symbols, c.codes.take(order))
	}
	values := c.numbers.take(order)
	c.missing.blank(values, false)
	return hmm.Numbers(c.name, values...)
}
