package table

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// cells keeps the input's rows, to write them again.
type cells struct {
	names    []string
	numbered bool // no column tells the sequences apart, so the writer adds one
	letters  bool // a row is one byte of text; otherwise it is a length and that many bytes of CSV
	text     pile[byte]
	row      []byte
}

// keep prepares to keep the cells of a source, if that was asked for.
func (r *reader) keep(c cells) error {
	sameName := func(a, b string) bool { return fold(a) == fold(b) }
	switch {
	case !r.KeepCells:
	case r.cells == nil:
		c.text.held = &r.memory.load
		r.cells = &c
	case c.letters != r.cells.letters || !slices.EqualFunc(c.names, r.cells.names, sameName):
		return fmt.Errorf("cannot be written in one table with the sources before it, whose format or columns (%s) differ", quoteAll(r.cells.names))
	}
	return nil
}

// emptied returns the cells for the next load.
func (c *cells) emptied() *cells {
	if c == nil {
		return nil
	}
	next := *c
	next.text = pile[byte]{held: c.text.held}
	return &next
}

func (c *cells) addRow(cells [][]byte) {
	c.row = c.row[:0]
	for _, cell := range cells {
		c.row = append(appendInput(c.row, cell), ',')
	}
	var length [binary.MaxVarintLen64]byte
	n := binary.PutUvarint(length[:], uint64(len(c.row)))
	room := c.text.extend(n + len(c.row))
	copy(room, length[:n])
	copy(room[n:], c.row)
}

func (c *cells) addLetters(letters []byte) { copy(c.text.extend(len(letters)), letters) }

// appendRow adds the first row of text to line, with a comma after each cell.
func (c *cells) appendRow(line, text []byte) (longer, rest []byte) {
	if c.letters {
		return append(appendCell(line, text[:1]), ','), text[1:]
	}
	length, n := binary.Uvarint(text)
	end := n + int(length)
	return append(line, text[n:end]...), text[end:]
}
