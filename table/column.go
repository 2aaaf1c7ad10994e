package table

import "github.com/trellis-go/hmm"

// A column collects the values of one field.
type column struct {
	name     string
	alphabet *alphabet // nil for numbers
	notation notation
	numbers  pile[float64]
	codes    pile[int32]
}

func newColumn(f hmm.Field, unknownMissing bool, m *memory) *column {
	c := &column{name: f.Column}
	c.numbers.held, c.codes.held = &m.load, &m.load
	if f.Symbolic {
		c.alphabet = newAlphabet(f.Symbols, unknownMissing, &m.lasting)
	}
	return c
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
				x, err = c.notation.parse(cell)
			}
			c.numbers.add(x)
		}
		if err != nil {
			break
		}
	}
	return row, err
}

// take empties the column. Its row k becomes row order[k] of the result.
func (c *column) take(order []int32) hmm.Column {
	if c.alphabet != nil {
		return hmm.Coded(c.name, c.alphabet.symbols, c.codes.take(order))
	}
	return hmm.Numbers(c.name, c.numbers.take(order)...)
}
