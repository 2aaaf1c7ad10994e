package table

import (
	"errors"
	"io"
	"slices"
	"strconv"
)

// A Writer writes a table's rows as CSV, with the input's cells and in the input's order, and
// with more cells after them. Where no column tells the sequences apart, as in FASTA or with
// several sources, it puts the sequence's name first; for FASTA also the position.
type Writer struct {
	w      io.Writer
	t      *Table
	buffer []byte
	text   []byte   // the rest of the current block of cells
	blocks [][]byte // those after it
	row    int      // of the input

	sequence   int
	start, end int // its rows in the data
	name       string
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
	return &Writer{w: w, t: t, buffer: line, blocks: t.cells.text.blocks()}, nil
}

// Write writes the next rows of the input. For each, add is told where the row is in the table's
// Data, and appends the new cells to line, with commas between them.
func (w *Writer) Write(rows int, add func(line []byte, sequence, position int) []byte) error {
	if rows > w.t.Data.Rows()-w.row {
		return errors.New("table: more rows to write than were read")
	}
	for range rows {
		position := w.advance()
		line := w.buffer
		if w.t.cells.numbered {
			line = append(append(line, w.name...), ',')
		}
		if w.t.cells.letters {
			line = append(strconv.AppendInt(line, int64(position+1), 10), ',')
		}
		line, w.text = w.t.cells.appendRow(line, w.text)
		w.buffer = append(add(line, w.sequence, position), '\n')
		if len(w.buffer) >= bufferSize {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return w.flush()
}

// advance moves to the next row of the input, and returns its position in w.sequence.
func (w *Writer) advance() int {
	if len(w.text) == 0 {
		w.text, w.blocks = w.blocks[0], w.blocks[1:]
	}
	row := w.row
	if w.t.order != nil {
		row = int(w.t.order[row])
	}
	w.row++
	if row < w.start || row >= w.end {
		w.sequence, _ = w.t.Data.Locate(row)
		w.start, w.end = w.t.Data.Span(w.sequence)
		if w.t.cells.numbered {
			w.name = Cell(w.t.Sequences[w.sequence].Name)
		}
	}
	return row - w.start
}

func (w *Writer) flush() error {
	_, err := w.w.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}
