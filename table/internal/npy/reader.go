// Package npy reads the arrays that numpy.save writes, as tables.
package npy

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/trellis-go/hmm/table/internal/frame"
)

const (
	maxColumns = 1 << 17
	batchBytes = 1 << 20 // of whole rows, which stay in the cache while their columns are picked out

	columnAheadBytes = 32 << 10
	allAheadBytes    = 16 << 20
)

type reader struct {
	array      *io.SectionReader
	fields     []field
	rows, next int64
	stride     int // from a value to the next of its column
	raw        []byte

	columnsAhead []buffer // nil unless each column's values are adjacent
	aheadBytes   int
}

type buffer struct{ memory, unread []byte }

// NewReader reads an array of one dimension as a column, one of two as rows by columns, and one of
// records as named columns. Its errors read as the rest of a sentence that starts with the file's name.
func NewReader(file *io.SectionReader) (frame.Reader, error) {
	h, err := readHeader(file)
	if err != nil {
		return nil, err
	}
	fields, elementBytes, err := parseFields(h.dtype)
	if err != nil {
		return nil, err
	}
	rows, columns, err := h.table()
	switch {
	case err != nil:
		return nil, err
	case columns == 0 || len(fields) == 0 || elementBytes == 0:
		return nil, errors.New("has no columns; save an array of rows by columns")
	case columns > 1 && h.dtype[0] == '[':
		return nil, errors.New("has several records in each row; flatten it with ravel()")
	case max(columns, len(fields)) > maxColumns:
		return nil, fmt.Errorf("has %d columns, and the limit is %d; if they are the steps, save its transpose", max(columns, len(fields)), maxColumns)
	}
	rowBytes, arrayBytes := int64(columns)*elementBytes, file.Size()-h.bytes
	if err := checkLength(arrayBytes, rows, rowBytes); err != nil {
		return nil, err
	}
	r := &reader{array: io.NewSectionReader(file, h.bytes, arrayBytes), fields: fields, rows: rows, stride: int(rowBytes)}
	columnStep := elementBytes
	if len(fields) == 1 && int64(fields[0].size) == elementBytes && (h.fortran || columns == 1) {
		r.stride, columnStep = int(elementBytes), rows*elementBytes
		r.columnsAhead, r.aheadBytes = make([]buffer, columns), min(columnAheadBytes, allAheadBytes/columns)
	}
	for k := 1; k < columns; k++ {
		r.fields = append(r.fields, field{dtype: fields[0].dtype, offset: int64(k) * columnStep})
	}
	return r, nil
}

func checkLength(arrayBytes, rows, rowBytes int64) error {
	if room := arrayBytes / rowBytes; room < rows {
		return fmt.Errorf("is cut short: it has the bytes of %d of its %d rows; copy or save it again", room, rows)
	}
	if extra := arrayBytes - rows*rowBytes; extra > 0 {
		return fmt.Errorf("has %d bytes after its array; if numpy.save wrote to it twice, give each array a file of its own", extra)
	}
	return nil
}

func (r *reader) Headings() []frame.Heading {
	headings := make([]frame.Heading, len(r.fields))
	for k, f := range r.fields {
		headings[k] = frame.Heading{Name: f.name, Type: f.Type}
	}
	return headings
}

func (r *reader) Rows() int64 { return r.rows }

func (r *reader) Read(b *frame.Batch, wanted []bool, most int) error {
	if r.next == r.rows {
		return io.EOF
	}
	rows := int(min(r.rows-r.next, int64(max(1, min(most, batchBytes/r.stride)))))
	if r.columnsAhead == nil {
		r.raw = resize(r.raw, rows*r.stride)
		if err := r.readNext(r.raw, 0); err != nil {
			return err
		}
	}
	b.Rows, b.Columns = rows, resize(b.Columns, len(r.fields))
	for k := range r.fields {
		if !wanted[k] {
			continue
		}
		if err := r.readColumn(&b.Columns[k], k, rows); err != nil {
			return err
		}
	}
	r.next += int64(rows)
	return nil
}

// readColumn fills the column at an index with the next rows.
func (r *reader) readColumn(c *frame.Column, index, rows int) (err error) {
	f := &r.fields[index]
	c.Reset(f.Type)
	if f.Form == frame.Floats {
		c.Floats = resize(c.Floats, rows)
	} else if f.Form != frame.Cells {
		c.Wholes = resize(c.Wholes, rows)
	}
	var row int
	switch wide := f.wideValues(c); {
	case r.columnsAhead == nil:
		row, err = f.decode(c, r.raw[f.offset:], r.stride, rows)
	case len(wide) >= r.aheadBytes && len(r.columnsAhead[index].unread) == 0:
		if err := r.readNext(wide, f.offset); err != nil {
			return err
		}
		row, err = f.finish(c)
	default:
		if err := r.takeAhead(index, rows); err != nil {
			return err
		}
		row, err = f.decode(c, r.raw, r.stride, rows)
	}
	if err != nil {
		return &frame.Error{Row: int(r.next) + row + 1, Column: cmp.Or(f.name, strconv.Itoa(index+1)), Err: err}
	}
	return nil
}

// takeAhead sets r.raw to a column's next values. Reading ahead spares a wide table many small reads.
func (r *reader) takeAhead(index, rows int) error {
	ahead, bytes := &r.columnsAhead[index], rows*r.stride
	if len(ahead.unread) < bytes {
		batches, left := max(1, r.aheadBytes/bytes), (r.rows-r.next)*int64(r.stride)
		ahead.memory = resize(ahead.memory, int(min(int64(batches*bytes), left)))
		if err := r.readNext(ahead.memory, r.fields[index].offset); err != nil {
			return err
		}
		ahead.unread = ahead.memory
	}
	r.raw, ahead.unread = ahead.unread[:bytes], ahead.unread[bytes:]
	return nil
}

// readNext reads on from the next row, given the offset of the first.
func (r *reader) readNext(into []byte, offset int64) error {
	return readAt(r.array, into, offset+r.next*int64(r.stride))
}
