package table

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// cells keeps the input's rows, to write them again.
type cells struct {
	names      []string
	numbered   bool     // no column tells the sequences apart, so the writer adds one
	positioned bool     // and one for the position
	dialect    *dialect // of the current source, if that is delimited text

	chunks []*chunk
	open   *chunk // the last, if it may get more rows
	size   int    // about the bytes in all of them
	held   *int64
	line   []byte
}

// A chunk is adjacent rows of one source. They are a batch, or else lines, or else a letter each.
type chunk struct {
	rows int

	batch *frame.Batch
	first int          // the chunk's first row in the batch
	types []frame.Type // of its columns; nil if all are cells

	text       []byte
	dialect    *dialect
	spansLines bool // some cell holds a line end
}

const minChunk, maxChunk = 4 << 10, 1 << 20

// keep prepares to keep the cells of a source, if that was asked for.
func (r *reader) keep(c cells) error {
	sameName := func(a, b string) bool { return fold(a) == fold(b) }
	switch {
	case !r.KeepCells:
	case r.cells == nil:
		c.names, c.held = slices.Clone(c.names), &r.memory.load
		r.cells = &c
	case c.positioned != r.cells.positioned || !slices.EqualFunc(c.names, r.cells.names, sameName):
		return fmt.Errorf("cannot be written in one table with the sources before it, whose format or columns (%s) differ; their order matters too", quoteAll(r.cells.names))
	default:
		r.cells.dialect, r.cells.open, r.cells.numbered = c.dialect, nil, r.cells.numbered || c.numbered
	}
	return nil
}

// emptied returns the cells for the next load.
func (c *cells) emptied() *cells {
	if c == nil {
		return nil
	}
	next := *c
	next.chunks, next.open, next.size = nil, nil, 0
	return &next
}

// isVerbatim reports whether all rows are lines that have this delimiter.
func (c *cells) isVerbatim(delimiter byte) bool {
	return len(c.chunks) > 0 && !slices.ContainsFunc(c.chunks, func(c *chunk) bool { return c.dialect == nil || c.dialect.delimiter != delimiter })
}

// widen adds a column, which is missing in the rows so far.
func (c *cells) widen(name string) { c.names = append(c.names, name) }

func (c *cells) start(next *chunk, bytes int) {
	c.chunks, c.open = append(c.chunks, next), next
	c.grew(bytes)
}

func (c *cells) grew(bytes int) {
	c.size += bytes
	*c.held += int64(bytes)
}

// addText takes whole rows.
func (c *cells) addText(text []byte, rows int) {
	if c.open == nil || len(c.open.text)+len(text) > cap(c.open.text) {
		size := max(len(text), min(c.size/2, maxChunk), minChunk)
		c.start(&chunk{text: make([]byte, 0, size), dialect: c.dialect}, size)
	}
	c.open.text, c.open.rows = append(c.open.text, text...), c.open.rows+rows
}

func (c *cells) addLetters(letters []byte) { c.addText(letters, len(letters)) }

func (c *cells) addLine(cells [][]byte) {
	line := c.line[:0]
	for _, cell := range cells {
		line = append(appendQuoted(line, cell, c.dialect.delimiter), c.dialect.delimiter)
	}
	spansLines := has(line, '\n')
	c.line, line[len(line)-1] = line, '\n'
	c.addText(line, 1)
	c.open.spansLines = c.open.spansLines || spansLines
}

func (c *cells) addBatch(b *frame.Batch, types []frame.Type, first, rows int) {
	c.start(&chunk{rows: rows, batch: b, first: first, types: types}, b.Bytes())
	c.open = nil
}

func (c *cells) addTyped(row []frame.Cell) {
	const chunkRows, cellBytes, columnBytes = 1 << 10, 6, 256
	if c.open == nil || c.open.rows == chunkRows {
		c.start(&chunk{batch: &frame.Batch{Columns: make([]frame.Column, 0, len(c.names))}}, 0)
	}
	bytes := 0
	for b, rows := c.open.batch, c.open.rows; len(b.Columns) < len(c.names); bytes += columnBytes + cellBytes*rows {
		b.Columns = append(b.Columns, frame.Column{Kinds: make([]frame.Kind, rows), Ends: make([]int32, rows)})
	}
	for k := range c.open.batch.Columns {
		cell := typedRow{cells: row}.cell(k)
		c.open.batch.Columns[k].Add(cell.Kind, cell.Text)
		bytes += cellBytes + len(cell.Text)*5/4
	}
	c.open.rows++
	c.grew(bytes)
}

// A stretch is adjacent rows of one chunk.
type stretch struct {
	*chunk
	input      int // its first row in the input
	from, rows int // from is a row of the chunk's batch, or a byte of its text
}

// stretches returns one for each chunk.
func (c *cells) stretches() (all []stretch) {
	input := 0
	for _, each := range c.chunks {
		all, input = append(all, stretch{each, input, each.first, each.rows}), input+each.rows
	}
	return all
}

// cut removes up to so many rows from the front of s. It also returns their text, if they have one.
func (s *stretch) cut(most int) (front stretch, text []byte) {
	front = *s
	front.rows = min(most, s.rows)
	end := s.from + front.rows
	if s.dialect != nil {
		end = s.from + skipLines(s.text[s.from:], front.rows, s.spansLines)
	}
	if s.batch == nil {
		text = s.text[s.from:end]
	}
	s.input, s.from, s.rows = s.input+front.rows, end, s.rows-front.rows
	return front, text
}

// skipLines returns the bytes in the first so many rows.
func skipLines(text []byte, rows int, spansLines bool) (at int) {
	const leap = 512
	for !spansLines && rows > leap/8 && at+leap < len(text) {
		ends := bytes.Count(text[at:at+leap], []byte("\n"))
		if ends >= rows {
			break
		}
		at, rows = at+leap, rows-ends
	}
	for range rows {
		at += lineLength(text[at:], spansLines) + 1
	}
	return at
}

// lineLength returns the bytes in the first row, without its line end.
func lineLength(text []byte, spansLines bool) int {
	end := bytes.IndexByte(text, '\n')
	for start, quotes := 0, 0; spansLines; {
		if quotes += bytes.Count(text[start:end], []byte(`"`)); quotes%2 == 0 {
			break
		}
		start, end = end, end+1+bytes.IndexByte(text[end+1:], '\n')
	}
	return end
}
