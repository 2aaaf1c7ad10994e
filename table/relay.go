package table

import (
	"bytes"
	"errors"
	"io"
	"math"
)

// A Relay writes results beside rows that come in many loads, and in any order. It takes only CSV and
// TSV, since other formats need all cells of a column to give it a type. It must be closed.
type Relay struct{ *Writer }

// CanRelay reports whether a [Relay] writes a file of that name.
func CanRelay(name string) bool {
	o, _ := newOutput(name)
	return o.delimiter != 0
}

var errNoRelay = errors.New("table: only CSV and TSV can be written load by load")

// NewRelay is [Table.NewWriter] for the first of the loads.
func (t *Table) NewRelay(to io.Writer, name string, results ...Heading) (Relay, error) {
	if !CanRelay(name) {
		return Relay{}, errNoRelay
	}
	whole, err := t.NewWriter(io.Discard, name, results...)
	if err != nil {
		return Relay{}, err
	}
	w, err := NewWriter(to, name, results...)
	if err != nil {
		return Relay{}, err
	}
	w.header, w.linesAt, w.before[0] = whole.header, 0, string(w.delimiter)
	return Relay{w}, nil
}

// Lines returns the cells of each row, in the input's order, as a [Relay] to a file of that name takes them.
func (t *Table) Lines(name string) ([][]byte, error) {
	if !CanRelay(name) {
		return nil, errNoRelay
	}
	o, _ := newOutput(name)
	lines := make([][]byte, 0, t.Data.Rows())
	if t.cells != nil && t.cells.isVerbatim(o.delimiter) && !t.cells.numbered {
		for _, c := range t.cells.chunks {
			lines = appendLines(lines, c.text, c.spansLines, 0)
		}
		return lines, nil
	}
	var text bytes.Buffer
	w, err := t.NewWriter(&text, o.extension, Heading{Kind: Text, Symbols: []string{""}})
	if err != nil {
		return nil, err
	}
	w.header = nil
	for range t.Data.Rows() {
		w.Write(math.NaN()) // the writer keeps its error
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return appendLines(lines, text.Bytes(), has(text.Bytes(), '"'), len(",")), nil
}

// appendLines fills lines, each without so many bytes at its end.
func appendLines(lines [][]byte, text []byte, spansLines bool, dropped int) [][]byte {
	for len(text) > 0 && len(lines) < cap(lines) {
		end := lineLength(text, spansLines)
		lines, text = append(lines, text[:end-dropped]), text[end+1:]
	}
	return lines
}

// WriteAfter is [Writer.Write] for the row of the input that has this line. A relay takes no other.
func (r Relay) WriteAfter(line []byte, values ...float64) error {
	p := r.part
	p.lines, p.spansLines = append(append(p.lines, line...), '\n'), p.spansLines || has(line, '\n')
	return r.Write(values...)
}

// Flush passes on the rows so far, unless they are compressed.
func (r Relay) Flush() error {
	if r.flush(); r.err != nil {
		return r.err
	}
	return r.fail(r.drain(r.Terminal))
}
