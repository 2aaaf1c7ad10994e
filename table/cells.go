package table

import (
	"bytes"
	"fmt"
	"slices"
)

// cells keeps the input's rows, to write them again.
type cells struct {
	names      []string
	numbered   bool // no column tells the sequences apart, so the writer adds one
	letters    bool // a row is one byte of text; otherwise it is CSV with a line end
	spansLines bool // some cell holds a line end
	text       pile[byte]
	row        []byte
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

// addLines takes rows of CSV without quotes. It fills the pile's last block before it starts one.
func (c *cells) addLines(text []byte) {
	fits := bytes.LastIndexByte(text[:min(c.text.room(), len(text))], '\n') + 1
	c.addText(text[:fits])
	c.addText(text[fits:])
}

func (c *cells) addRow(cells [][]byte) {
	row := c.row[:0]
	for _, cell := range cells {
		before := len(row)
		row = append(appendInput(row, cell), ',')
		c.spansLines = c.spansLines || row[before] == '"' && has(row[before:], '\n')
	}
	c.row, row[len(row)-1] = row, '\n'
	c.addText(row)
}

func allPlain(cells [][]byte, stride int) bool {
	for k := 0; k < len(cells); k += stride {
		if !isPlain(cells[k]) {
			return false
		}
	}
	return true
}

func (c *cells) addText(text []byte) { copy(c.text.extend(len(text)), text) }

// rowLength returns the bytes in the first row of CSV, without its line end.
func (c *cells) rowLength(text []byte) int {
	end := bytes.IndexByte(text, '\n')
	for start, quotes := 0, 0; c.spansLines; {
		if quotes += bytes.Count(text[start:end], []byte(`"`)); quotes%2 == 0 {
			break
		}
		start, end = end, end+1+bytes.IndexByte(text[end+1:], '\n')
	}
	return end
}

// skipRows passes over up to so many rows of text.
func (c *cells) skipRows(text []byte, most int) (rows int, rest []byte) {
	if c.letters {
		rows = min(most, len(text))
		return rows, text[rows:]
	}
	if !c.spansLines && most > len(text)>>8 { // counting is worth a try
		if all := bytes.Count(text, []byte("\n")); all <= most {
			return all, nil
		}
	}
	for ; rows < most && len(text) > 0; rows++ {
		text = text[c.rowLength(text)+1:]
	}
	return rows, text
}
