package table

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"slices"
	"strconv"
)

// A Writer writes a table's rows as CSV, with the input's cells and in the input's order, and
// with more cells after them. Where no column tells the sequences apart, as in FASTA or with
// several sources, it puts the sequence's name first; for FASTA also the position.
type Writer struct {
	// Threads is how many goroutines may format rows, and so call Write's add, at once. The default
	// is one. The text does not depend on it.
	Threads int

	w        io.Writer
	t        *Table
	header   []byte   // until it is written
	partRows int      // so many fill about half of a part's buffer
	text     []byte   // the rest of the current block of cells
	blocks   [][]byte // those after it
	row      int      // of the input
}

// Columns returns the names of the input's columns, if its cells were kept.
func (t *Table) Columns() []string {
	if t.cells == nil {
		return nil
	}
	return slices.Clone(t.cells.names)
}

// NewWriter returns a writer that adds one or more columns. A name that the input has already gets
// a number. The table must have been read with Options.KeepCells.
func (t *Table) NewWriter(w io.Writer, added ...string) (*Writer, error) {
	if t.cells == nil || len(added) == 0 {
		return nil, errors.New("table: writing needs Options.KeepCells and a column to add")
	}
	taken := newHeader(t.cells.names)
	var line []byte
	add := func(name string) {
		name = taken.freeName(name)
		taken.add(name)
		line = append(append(line, Cell(name)...), ',')
	}
	if t.cells.numbered {
		add("sequence")
	}
	if t.cells.letters {
		add("position")
	}
	for _, name := range t.cells.names {
		line = append(appendInput(line, []byte(name)), ',')
	}
	for _, name := range added {
		add(name)
	}
	line[len(line)-1] = '\n'
	const cellBytes = 24 // the longest number
	rowBytes := t.cells.text.len()/max(t.Data.Rows(), 1) + cellBytes*len(added)
	return &Writer{w: w, t: t, header: line, partRows: max(partBytes/2/rowBytes, 1), blocks: t.cells.text.blocks()}, nil
}

// Write writes the next rows of the input. For each, add is told where the row is in the table's
// Data, and appends the new cells to line, with commas between them.
func (w *Writer) Write(rows int, add func(line []byte, sequence, position int) []byte) error {
	if rows > w.t.Data.Rows()-w.row {
		return errors.New("table: more rows to write than were read")
	}
	return w.write(rows, func(yield func(stretch) bool) {
		for end := w.row + rows; w.row < end && yield(w.next(min(end-w.row, w.partRows))); {
		}
	}, add)
}

// write uses as many threads as so many rows are worth.
func (w *Writer) write(rows int, stretches iter.Seq[stretch], add func(line []byte, sequence, position int) []byte) error {
	if w.header != nil {
		if _, err := w.w.Write(w.header); err != nil {
			return err
		}
		w.header = nil
	}
	return WriteParts(w.w, min(w.Threads, 1+(rows-1)/w.partRows), func(yield func(Part) bool) {
		for s := range stretches {
			if !yield(func(out *bufio.Writer) error { return s.write(out, add) }) {
				return
			}
		}
	})
}

// A stretch is adjacent rows of the input.
type stretch struct {
	*Table
	first, rows int
	text        []byte // starts with their cells
}

// next passes over up to so many rows of one block, and returns them.
func (w *Writer) next(most int) stretch {
	if len(w.text) == 0 {
		w.text, w.blocks = w.blocks[0], w.blocks[1:]
	}
	s := stretch{Table: w.t, first: w.row, text: w.text}
	s.rows, w.text = w.t.cells.skipRows(w.text, most)
	w.row += s.rows
	return s
}

func (s stretch) write(w *bufio.Writer, add func(line []byte, sequence, position int) []byte) error {
	var (
		sequence, start, end int
		name                 string
	)
	line, text := w.AvailableBuffer(), s.text
	for row := s.first; row < s.first+s.rows; row++ {
		at := s.dataRow(row)
		if at < start || at >= end {
			sequence, _ = s.Data.Locate(at)
			start, end = s.Data.Span(sequence)
			if s.cells.numbered {
				name = Cell(s.Sequences[sequence].Name) + ","
			}
		}
		if s.cells.numbered {
			line = append(line, name...)
		}
		if s.cells.letters {
			line = append(strconv.AppendInt(line, int64(at-start+1), 10), ',')
			line, text = append(appendCell(line, text[:1]), ','), text[1:]
		} else {
			n := s.cells.rowLength(text)
			line, text = append(append(line, text[:n]...), ','), text[n+1:]
		}
		if line = append(add(line, sequence, at-start), '\n'); len(line) >= bufferSize {
			if _, err := w.Write(line); err != nil {
				return err
			}
			line = w.AvailableBuffer()
		}
	}
	_, err := w.Write(line)
	return err
}
