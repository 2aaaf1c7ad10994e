// Package frame is the form in which rows pass between package table and the formats that know the
// types of their cells.
package frame

import (
	"fmt"
	"io"
	"math"
	"time"
)

// A Reader gives a file's rows, some at a time.
type Reader interface {
	// Headings returns the columns. Their names are all empty if the file has none.
	Headings() []Heading
	// Rows returns how many rows the file says that it has.
	Rows() int64
	// Read sets the wanted columns of b to the next rows, at least one and at most so many, in the
	// memory that they have. A column that is once not wanted never is again. The end is io.EOF.
	Read(b *Batch, wanted []bool, most int) error
}

// A Writer takes batches whose columns are of the types in the headings that it was made with.
type Writer interface {
	// Write keeps nothing of b.
	Write(b *Batch) error
	// Close completes the file.
	io.Closer
}

// A Heading is a column's name and type.
type Heading struct {
	Name string
	Type
}

// A Type says how a column holds its values. Types are comparable.
type Type struct {
	Form   Form
	Single bool          // Floats: each is a float32
	Tick   time.Duration // Times: a day, or a second or less
	UTC    bool          // Times: they are instants, and not the readings of some local clock

	// Origin is what a reader knows besides, for the writer of the same format.
	Origin any
}

// A Form names the fields of a [Column] that are in use.
type Form uint8

// The forms.
const (
	Cells  Form = iota // Kinds, Text and Ends
	Floats             // Floats, in which NaN is missing
	Wholes             // Wholes and Absent
	Bools              // Wholes, each 0 or 1, and Absent
	Times              // Wholes, which are ticks since 1970, and Absent
	Coded              // Codes, in which -1 is missing, and Symbols. It may stand in for Cells of text.
)

// Day is the tick of dates.
const Day = 24 * time.Hour

// A Batch is adjacent rows.
type Batch struct {
	Rows    int
	Columns []Column
}

// A Column has a value for each row of its batch.
type Column struct {
	Type

	Floats []float64
	Wholes []int64
	Absent []bool // empty if no value is missing

	Codes   []int32
	Symbols []string // never changed, so that batches can share them

	Kinds []Kind
	Text  []byte // the cells, end to end
	Ends  []int32
}

// Reset empties the column and keeps its memory.
func (c *Column) Reset(t Type) {
	*c = Column{t, c.Floats[:0], c.Wholes[:0], c.Absent[:0], c.Codes[:0], nil, c.Kinds[:0], c.Text[:0], c.Ends[:0]}
}

// Add appends to a column of [Cells].
func (c *Column) Add(kind Kind, text []byte) {
	c.Text = append(c.Text, text...)
	c.Kinds, c.Ends = append(c.Kinds, kind), append(c.Ends, int32(len(c.Text)))
}

// AddWhole appends to a column that has Wholes and Absent.
func (c *Column) AddWhole(n int64, absent bool) {
	if absent || len(c.Absent) > 0 {
		c.Absent = append(append(c.Absent, make([]bool, len(c.Wholes)-len(c.Absent))...), absent)
	}
	c.Wholes = append(c.Wholes, n)
}

// Append appends the rows from first up to end of a column of the same type, which is a number of some kind.
func (c *Column) Append(from *Column, first, end int) {
	switch {
	case c.Form == Floats:
		c.Floats = append(c.Floats, from.Floats[first:end]...)
	case len(c.Absent)+len(from.Absent) == 0:
		c.Wholes = append(c.Wholes, from.Wholes[first:end]...)
	default:
		for row := first; row < end; row++ {
			c.AddWhole(from.Wholes[row], from.IsMissing(row))
		}
	}
}

// IsMissing reports whether a row has no value.
func (c *Column) IsMissing(row int) bool {
	switch c.Form {
	case Cells:
		return c.Kinds[row] == Missing
	case Floats:
		return math.IsNaN(c.Floats[row])
	case Coded:
		return c.Codes[row] < 0
	}
	return len(c.Absent) > 0 && c.Absent[row]
}

// Repeats reports whether a row surely has the value of the row before it.
func (c *Column) Repeats(row int) bool {
	switch c.Form {
	case Coded:
		return c.Codes[row] == c.Codes[row-1]
	case Wholes:
		return c.Wholes[row] == c.Wholes[row-1] && !c.IsMissing(row)
	}
	return false
}

// Bytes returns about how much memory the batch holds, without symbols.
func (b *Batch) Bytes() (bytes int) {
	const columnBytes = 256
	for k := range b.Columns {
		c := &b.Columns[k]
		bytes += columnBytes + 8*(cap(c.Floats)+cap(c.Wholes)) + 4*(cap(c.Codes)+cap(c.Ends)) + cap(c.Absent) + cap(c.Kinds) + cap(c.Text)
	}
	return bytes
}

// An Error is a fault at some place in a file. Parts that do not apply are zero.
type Error struct {
	Row    int // counted from 1
	Column string
	Err    error
}

func (e *Error) Error() string { return fmt.Sprintf("row %d, column %q: %v", e.Row, e.Column, e.Err) }
func (e *Error) Unwrap() error { return e.Err }
