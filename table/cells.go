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

// addRow takes the row's text too, if that is its cells with commas between them, and else nil.
func (c *cells) addRow(cells [][]byte, text []byte) {
	if text == nil || !allPlain(cells) {
		c.row = c.row[:0]
		for _, cell := range cells {
			c.row = append(appendInput(c.row, cell), ',')
		}
		text = c.row[:len(c.row)-1]
	}
	var length [binary.MaxVarintLen64]byte
	room := c.text.extend(binary.PutUvarint(length[:], uint64(len(text))) + len(text))
	copy(room[binary.PutUvarint(room, uint64(len(text))):], text)
}

func allPlain(cells [][]byte) bool {
	for _, cell := range cells {
		if !isPlain(cell) {
			return false
		}
	}
	return true
}

func (c *cells) addLetters(letters []byte) { copy(c.text.extend(len(letters)), letters) }

// cutRow returns the first row of text, and what follows it.
func (c *cells) cutRow(text []byte) (row, rest []byte) {
	if c.letters {
		return text[:1], text[1:]
	}
	length, n := binary.Uvarint(text)
	return text[n:][:length], text[n:][length:]
}

// skipRows passes over up to so many rows of text.
func (c *cells) skipRows(text []byte, most int) (rows int, rest []byte) {
	if c.letters {
		rows = min(most, len(text))
		return rows, text[rows:]
	}
	for ; rows < most && len(text) > 0; rows++ {
		_, text = c.cutRow(text)
	}
	return rows, text
}
