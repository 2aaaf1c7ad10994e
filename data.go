package hmm

import (
	"fmt"
	"math"
	"slices"
	"sort"
)

// Data is named columns that hold any number of sequences, end to end.
//
// Its constructors return no error, so that they can stand inside a call. Whatever takes malformed
// data returns the error that [Data.Err] gives.
type Data struct {
	columns []Column
	places  map[string]int // of the columns, if there are many
	bounds  []int          // sequence s has the rows from bounds[s] up to bounds[s+1]
	err     error
}

// Sequence returns data of one sequence.
func Sequence(columns ...Column) *Data {
	if len(columns) == 0 {
		return Sequences(nil)
	}
	return Sequences([]int{columns[0].Len()}, columns...)
}

// Sequences returns data whose first lengths[0] rows are one sequence, whose next lengths[1] rows
// are another, and so on. A sequence may be empty.
func Sequences(lengths []int, columns ...Column) *Data {
	bounds := make([]int, len(lengths)+1)
	for s, length := range lengths {
		if length < 0 || length > math.MaxInt-bounds[s] {
			return malformed(fmt.Errorf("sequence %d has the length %d", s, length))
		}
		bounds[s+1] = bounds[s] + length
	}
	named := make(map[string]bool, len(columns))
	for _, c := range columns {
		if named[c.name] {
			return malformed(fmt.Errorf("two columns are named %q", c.name))
		}
		named[c.name] = true
		if err := c.check(bounds[len(lengths)]); err != nil {
			return malformed(err)
		}
	}
	d := &Data{columns: slices.Clone(columns), bounds: bounds}
	if len(columns) > 16 {
		d.places = make(map[string]int, len(columns))
		for k, c := range columns {
			d.places[c.name] = k
		}
	}
	return d
}

func malformed(err error) *Data { return &Data{bounds: []int{0}, err: err} }

// Err says why the data is malformed, or returns nil.
func (d *Data) Err() error {
	switch {
	case d != nil && d.err != nil:
		return &DataError{Row: -1, Cause: d.err.Error()}
	case d == nil || len(d.columns) == 0:
		return &DataError{Row: -1, Cause: "the data has no columns"}
	}
	return nil
}

// Len returns the number of sequences.
func (d *Data) Len() int {
	if d == nil {
		return 0
	}
	return max(len(d.bounds)-1, 0)
}

// Rows returns the number of rows in all sequences together.
func (d *Data) Rows() int {
	if d.Len() == 0 {
		return 0
	}
	return d.bounds[d.Len()]
}

// Span returns the rows of a sequence: from start up to, but without, end. Like an index, the
// sequence must be below Len.
func (d *Data) Span(sequence int) (start, end int) { return d.bounds[sequence], d.bounds[sequence+1] }

// Lengths returns the rows of each sequence, as [Sequences] takes them.
func (d *Data) Lengths() []int {
	lengths := make([]int, d.Len())
	for sequence := range lengths {
		lengths[sequence] = d.length(sequence)
	}
	return lengths
}

func (d *Data) length(sequence int) int { return d.bounds[sequence+1] - d.bounds[sequence] }

// Locate returns the sequence that holds a row below Rows, and the row's position in it.
func (d *Data) Locate(row int) (sequence, position int) {
	sequence = sort.SearchInts(d.bounds, row+1) - 1
	return sequence, row - d.bounds[sequence]
}

// Columns returns the columns in their order.
func (d *Data) Columns() []Column {
	if d == nil {
		return nil
	}
	return slices.Clone(d.columns)
}

// Column returns the column that a field reads. It is an error if the column is absent, or holds
// numbers where the field has symbols or the reverse.
func (d *Data) Column(f Field) (Column, error) {
	if err := d.Err(); err != nil {
		return Column{}, err
	}
	for _, c := range d.columns[d.places[f.Column]:] {
		switch {
		case c.name != f.Column:
		case c.symbolic == f.Symbolic:
			return c, nil
		case c.symbolic:
			return Column{}, &DataError{Column: f.Column, Row: -1, Cause: "holds symbols, but the model needs numbers"}
		default:
			return Column{}, &DataError{Column: f.Column, Row: -1, Cause: "holds numbers, but the model needs symbols"}
		}
	}
	names := make([]string, len(d.columns))
	for k, c := range d.columns {
		names[k] = c.name
	}
	return Column{}, &DataError{Column: f.Column, Row: -1, Cause: fmt.Sprintf("is absent; the data has %q", names)}
}
