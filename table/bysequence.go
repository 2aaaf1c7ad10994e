package table

import (
	"cmp"
	"slices"
)

// A SequenceWriter writes a table's rows sequence by sequence, and as often as it is asked.
type SequenceWriter struct {
	*Writer
	stretches [][]stretch // by sequence, in the order of its rows
}

// BySequence takes over a writer that has written nothing yet.
func (w *Writer) BySequence() SequenceWriter {
	d, stretches := w.t.Data, make([][]stretch, w.t.Data.Len())
	for w.row < d.Rows() {
		sequence, _ := d.Locate(w.t.dataRow(w.row))
		_, end := d.Span(sequence)
		if w.t.Reordered() {
			end = w.row + 1
		}
		stretches[sequence] = append(stretches[sequence], w.next(min(end-w.row, w.partRows)))
	}
	for _, list := range stretches {
		slices.SortFunc(list, func(a, b stretch) int { return cmp.Compare(w.t.dataRow(a.first), w.t.dataRow(b.first)) })
	}
	return SequenceWriter{w, stretches}
}

// WriteSequence is [Writer.Write] for the rows of one sequence.
func (w SequenceWriter) WriteSequence(sequence int, add func(line []byte, sequence, position int) []byte) error {
	rows := 0
	if !w.t.Reordered() { // or else each stretch is one row, and not worth a thread
		start, end := w.t.Data.Span(sequence)
		rows = end - start
	}
	return w.write(rows, slices.Values(w.stretches[sequence]), add)
}

// dataRow returns where a row of the input is in Data.
func (t *Table) dataRow(row int) int {
	if t.order != nil {
		return int(t.order[row])
	}
	return row
}
