package table

import (
	"bytes"
	"slices"
)

const (
	blockCells   = 1 << 10 // stay in the fastest cache
	minBlockRows = 8
)

// A block is rows from adjacent lines. Adding it column by column spares most of the work that each
// row would take alone.
type block struct {
	cells             [][]byte // row after row
	rows, width, line int      // the width includes any padding; the line is the first row's
	text              []byte   // the lines with their ends, if there are several
}

// readBlock reads up to so many buffered lines that are as wide as the last block, unless one of
// them needs a closer look.
func (d *delimited) readBlock(most int) bool {
	s, width := d.splitter, max(d.block.width, d.width)
	text, _ := s.text.Peek(s.text.Buffered())
	if d.bareRows > 0 || d.waiting != nil || !has(text, '\n') {
		return false
	}
	s.cutAt(text, '\n', min(most, blockCells/width+1)*width)
	rows, start := 0, 0
	for cells := s.cells; len(cells) >= width; cells = cells[width:] {
		last := cells[width-1]
		end := cap(text) - cap(last) + len(last) // both are parts of one array
		if end >= len(text) || text[end] != '\n' || !d.fits(cells[:width]) {
			break
		}
		// A line that starts as a number does, and ends in a value, is neither bare nor a footer.
		if c := text[start]; (c < '-' || c > '9' || len(last) == 0) && d.isOdd(text[start:end], cells[:width]) {
			break
		}
		rows, start = rows+1, end+1
	}
	text = text[:start]
	if rows == 0 || bytes.Count(text, []byte("\n")) != rows || has(text, '"') || d.delimiter == aligned && has(text, '\t') {
		d.oddLine = s.number
		return false
	}
	d.block = block{s.cells[:rows*width], rows, width, s.number + 1, text}
	s.text.Discard(len(text))
	s.number += rows
	return true
}

func (d *delimited) isOdd(line []byte, cells [][]byte) bool {
	return d.splitter.isBare(line) || d.footer.refuse(cells[0], filled(cells) == 1) != nil
}

// add adds d.block. It reports the error that reading cell by cell would meet first.
func (d *delimited) add(r *reader) (failure error) {
	b, good := &d.block, d.block.rows
	for k, column := range d.fields {
		if row, err := r.columns[k].add(b.cells[column:], good, b.width); err != nil {
			good, failure = row, inCell(b.line+row, r.columns[k].name, err)
		}
	}
	r.onLine(b.line)
	switch {
	case r.cells == nil:
	case b.text != nil && d.isVerbatim(b, r.cells.dialect.delimiter):
		r.cells.addText(b.text, b.rows)
	default:
		for k := 0; k < len(b.cells); k += b.width {
			r.cells.addLine(b.cells[k : k+d.width])
		}
	}
	if d.sequence < 0 && d.clock == nil {
		r.added(d.current, good)
		return failure
	}
	for row := range b.rows {
		cells, line := b.cells[row*b.width:], b.line+row
		if d.sequence >= 0 {
			if err := d.enter(r, cells[d.sequence], line); err != nil {
				return err
			}
		}
		if row == good {
			break
		}
		if d.clock != nil {
			if err := d.tick(cells[d.clock.column], line); err != nil {
				return err
			}
		}
		r.added(d.current, 1)
	}
	return failure
}

// isVerbatim reports whether the block's text is as [cells.addLine] would make it.
func (d *delimited) isVerbatim(b *block, delimiter byte) bool {
	if b.width > d.width || d.delimiter != delimiter && (d.delimiter != noDelimiter || b.width > 1 || has(b.text, delimiter)) {
		return false
	}
	return !has(b.text, ' ') && !has(b.text, '\t') || !slices.ContainsFunc(b.cells, isIndented)
}

func has(text []byte, c byte) bool { return bytes.IndexByte(text, c) >= 0 }
