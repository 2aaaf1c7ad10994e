package table

import (
	"bytes"
	"fmt"
	"io"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// A typedRow has cells that know their kinds. Those past its end are missing.
type typedRow struct {
	cells []frame.Cell
	line  int
}

func (t typedRow) cell(column int) frame.Cell {
	if column < len(t.cells) {
		return t.cells[column]
	}
	return frame.Cell{}
}

// A lookahead reads rows, and holds the first ones until they have been looked at.
type lookahead struct {
	read  func() (typedRow, error) // the row is valid until the next call
	ahead []typedRow
	ended bool
}

func (l *lookahead) fill(most int) error {
	const cellBytes = 8
	for size := 0; len(l.ahead) < most && (size < 4*headBytes || len(l.ahead) < minHeadLines); {
		row, err := l.read()
		if l.ended = err == io.EOF; l.ended && len(l.ahead) == 0 {
			return errNoRows
		} else if l.ended {
			break
		} else if err != nil {
			return err
		}
		kept := typedRow{make([]frame.Cell, len(row.cells)), row.line}
		for k, cell := range row.cells {
			kept.cells[k], size = frame.Cell{Kind: cell.Kind, Text: bytes.Clone(cell.Text)}, size+cellBytes+len(cell.Text)
		}
		l.ahead = append(l.ahead, kept)
	}
	return nil
}

func (l *lookahead) next() (row typedRow, err error) {
	switch {
	case len(l.ahead) > 0:
		row, l.ahead = l.ahead[0], l.ahead[1:]
		return row, nil
	case l.ended:
		return row, io.EOF
	}
	return l.read()
}

func (l *lookahead) sample(column int) (cells [][]byte) {
	for _, row := range l.ahead {
		cells = append(cells, row.cell(column).Text)
	}
	return cells
}

// rowwise reads a table of typed rows. A late row may bring more columns, which are only kept.
type rowwise struct {
	sequencer
	lookahead
}

func (w *rowwise) start(r *reader, b binding) error {
	w.noteMarks(r, b, 0)
	return w.begin(r, b, cells{})
}

// noteMarks finds the decimal marks of numbers that are stored as text, in the columns past a margin.
func (w *rowwise) noteMarks(r *reader, b binding, margin int) {
	for k, c := range r.columns {
		for _, row := range w.ahead {
			if cell := row.cell(margin + b.fields[k]); cell.Kind == frame.Text && c.alphabet == nil && c.notation.mark == 0 {
				c.notation.mark = provenMark(trim(cell.Text))
			}
		}
	}
}

func (w *rowwise) step(r *reader, _ int) error {
	row, err := w.next()
	if err != nil {
		return w.end(r, err)
	}
	return w.add(r, row)
}

func (w *rowwise) add(r *reader, row typedRow) error {
	if w.sequence >= 0 {
		if err := w.enter(r, row.cell(w.sequence).Text, row.line); err != nil {
			return err
		}
	}
	if err := r.addRow(row, w.fields); err != nil {
		return err
	}
	if w.clock != nil {
		if err := w.tick(row.cell(w.clock.column).Text, row.line); err != nil {
			return err
		}
	}
	r.added(w.current, 1)
	return nil
}

// addRow gives each of r's columns its cell.
func (r *reader) addRow(row typedRow, fields []int) error {
	for k, column := range fields {
		if err := r.columns[k].addCell(row.cell(column)); err != nil {
			return inCell(row.line, r.columns[k].name, err)
		}
	}
	if r.onLine(row.line); r.cells != nil {
		r.cells.addTyped(row.cells)
	}
	return nil
}

func errNested(cell []byte) error {
	return fmt.Errorf("%s is a list or an object, but a row has one value in each column", quote(cell))
}
