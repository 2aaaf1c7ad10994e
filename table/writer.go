package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/trellis-go/hmm/table/internal/frame"
	"github.com/trellis-go/hmm/table/internal/xlsx"
)

// A Writer writes results as a table, row by row. It must be closed. After an error it writes no more.
type Writer struct {
	// Threads is how many goroutines may format text at once. The text does not depend on it.
	Threads int
	// Terminal spells out the control characters that delimited input has in its cells.
	Terminal bool
	// Memory is the most bytes that a workbook may take, which is held whole. 0 means DefaultMemory.
	Memory int64

	output
	results  []Heading
	values   []float64 // of the rows that are not yet in the part
	rows     int       // how many those are
	partRows int
	sent     int    // rows of the earlier parts
	input    *input // nil if there are only results
	err      error
}

// NewWriter returns a writer of columns of the kinds Fractions, Wholes and Text. The extension of
// name picks the format: .tsv, .jsonl, .parquet, .xlsx or else CSV, with .gz or .zst after it to
// compress it. Names stay text in each.
func NewWriter(w io.Writer, name string, results ...Heading) (*Writer, error) {
	return newWriter(w, name, nil, results)
}

// NewWriter returns a writer that puts results beside the input's cells, in the input's order. The
// table must have been read with Options.KeepCells.
//
// A name that the input has already gets a number. Where no column tells the sequences apart, as with
// several sources, the sequence's name comes first; for FASTA and plain text also the position.
func (t *Table) NewWriter(w io.Writer, name string, results ...Heading) (*Writer, error) {
	if t.cells == nil {
		return nil, errors.New("table: writing the input's cells needs Options.KeepCells")
	}
	return newWriter(w, name, t, results)
}

// Columns returns the names of the input's columns, if its cells were kept.
func (t *Table) Columns() []string {
	if t.cells == nil {
		return nil
	}
	return slices.Clone(t.cells.names)
}

func newWriter(to io.Writer, name string, t *Table, results []Heading) (_ *Writer, err error) {
	const partBytes, numberBytes = 1 << 20, 20
	if len(results) == 0 {
		return nil, errors.New("table: there is no column of results to write")
	}
	w := &Writer{results: results}
	if w.output, err = newOutput(name); err != nil {
		return nil, err
	}
	taken, rowBytes := newHeader(nil), 0
	if t != nil {
		if w.input, err = newInput(t, &w.output); err != nil {
			return nil, w.fail(err)
		}
		taken, rowBytes = w.input.taken, t.cells.size/max(t.Data.Rows(), 1)
	}
	for _, c := range results {
		form := map[Kind]frame.Form{Fractions: frame.Floats, Wholes: frame.Wholes, Text: frame.Cells}[c.Kind]
		if len(c.Symbols) > 0 {
			form = frame.Coded
			rowBytes += len(slices.MaxFunc(c.Symbols, func(a, b string) int { return len(a) - len(b) }))
		}
		if rowBytes += numberBytes; t != nil {
			c.Name = taken.claim(c.Name)
		}
		w.addHeading(c.Name, frame.Text, frame.Type{Form: form})
	}
	w.partRows = max(partBytes/rowBytes, 1)
	return w, w.fail(w.open(to))
}

// Continue leaves out the line of names, for text that goes after another table's. It must come before any row.
func (w *Writer) Continue() { w.header = nil }

// Names returns the name of each column of the output.
func (w *Writer) Names() []string {
	var names []string
	for _, h := range w.headings {
		names = append(names, h.Name)
	}
	return slices.Insert(names, max(w.linesAt, 0), w.lineNames...)
}

// Write writes a row, with a value for each result. NaN is missing, and a value of Text is its
// index among the column's Symbols.
func (w *Writer) Write(values ...float64) error {
	if len(values) != len(w.results) {
		return w.fail(fmt.Errorf("a row has %d values for %d results", len(values), len(w.results)))
	}
	if len(values) == 1 { // spares a call
		w.values = append(w.values, values[0])
	} else {
		w.values = append(w.values, values...)
	}
	if w.rows++; w.part.Rows+w.rows >= w.partRows {
		w.flush()
	}
	return w.err
}

// SetText gives the next row's cell in a result that is Text without Symbols. Its value in [Writer.Write] does not count.
func (w *Writer) SetText(result int, text string) error {
	if result < 0 || result >= len(w.results) || w.results[result].Kind != Text || len(w.results[result].Symbols) > 0 {
		return w.fail(fmt.Errorf("result %d takes no text", result))
	}
	w.resultColumns()[result].Add(frame.Text, []byte(text))
	return w.err
}

// WriteNamed is Write for results of which the first is Text without Symbols. It takes that text, and the other values.
func (w *Writer) WriteNamed(name string, values ...float64) error {
	if err := w.SetText(0, name); err != nil {
		return err
	}
	return w.Write(append([]float64{math.NaN()}, values...)...)
}

// Seek makes the next rows those of one sequence, in the order that it has in Data. A sequence may
// be written any number of times.
func (w *Writer) Seek(sequence int) error {
	if w.input == nil || sequence < 0 || sequence >= w.input.Data.Len() {
		return w.fail(fmt.Errorf("the input has no sequence %d", sequence))
	}
	w.gather()
	w.input.seek(sequence)
	return w.err
}

// Close completes the table. It does not close what the table is written to.
func (w *Writer) Close() error {
	if w.flush(); w.err != nil {
		return w.err
	}
	err := w.fail(w.close(w.Terminal))
	w.err = cmp.Or(err, errors.New("table: the writer is closed"))
	return err
}

func (w *Writer) resultColumns() []frame.Column {
	return w.part.Columns[len(w.part.Columns)-len(w.results):]
}

// gather moves the rows that were written into the part, and puts the input's beside them.
func (w *Writer) gather() {
	for k := 0; k < len(w.results) && w.rows > 0 && w.err == nil; k++ {
		w.fail(w.results[k].appendTo(&w.resultColumns()[k], w.values[k:], len(w.results), w.part.Rows+w.rows))
	}
	if w.input != nil && w.err == nil {
		w.fail(w.input.appendTo(w.part, w.rows))
	}
	w.part.Rows, w.values, w.rows = w.part.Rows+w.rows, w.values[:0], 0
}

func (w *Writer) flush() {
	if w.gather(); w.part.Rows > 0 && w.fail(w.afford()) == nil {
		w.sent += w.part.Rows
		w.fail(w.send(w.Threads, w.Terminal))
	}
}

// afford refuses a workbook as soon as it is known to have too many cells.
func (w *Writer) afford() error {
	rows, limit := w.sent+w.part.Rows, cmp.Or(w.Memory, DefaultMemory)
	if w.input != nil {
		rows = max(rows, w.input.Data.Rows())
	}
	if w.extension != ".xlsx" || int64(rows)*int64(len(w.headings))*xlsx.CellBytes <= limit {
		return nil
	}
	return fmt.Errorf("a workbook of %d rows needs more memory than the limit of %d MiB; write CSV or Parquet", rows, limit>>20)
}

// appendTo takes values that are a stride apart, after which the column has so many rows.
func (c Heading) appendTo(to *frame.Column, values []float64, stride, rows int) error {
	to.Symbols = c.Symbols
	for k := 0; k < len(values); k += stride {
		switch x := values[k]; {
		case to.Form == frame.Floats:
			to.Floats = append(to.Floats, x)
		case to.Form == frame.Wholes:
			to.AddWhole(int64(x), math.IsNaN(x))
		case to.Form == frame.Coded && x >= 0 && x < float64(len(c.Symbols)):
			to.Codes = append(to.Codes, int32(x))
		case to.Form == frame.Coded && math.IsNaN(x):
			to.Codes = append(to.Codes, -1)
		case to.Form == frame.Coded || len(to.Kinds) != rows:
			return fmt.Errorf("the result %s has no symbol %v", quote(c.Name), x)
		}
	}
	return nil
}

// fail keeps the first error, and names the output in it. One of writing has its own name.
func (w *Writer) fail(err error) error {
	if e, ok := errors.AsType[writeError](err); ok && w.err == nil {
		w.err = e.error
	} else if err != nil && w.err == nil {
		e := asError(err)
		e.Source, w.err = w.name, e
	}
	return w.err
}
