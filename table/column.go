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

func (c *column) add(cell []byte) error {
	if c.alphabet != nil {
		code, err := c.alphabet.code(cell)
		c.codes.add(code)
		return err
	}
	x, err := c.notation.parse(cell)
	c.numbers.add(x)
	return err
}

// take empties the column. Its row k becomes row order[k] of the result.
func (c *column) take(order []int32) hmm.Column {
	if c.alphabet != nil {
		return hmm.Coded(c.name, c.alphabet.symbols, c.codes.take(order))
	}
	return hmm.Numbers(c.name, c.numbers.take(order)...)
}
