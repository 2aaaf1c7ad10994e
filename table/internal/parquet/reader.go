// Package parquet passes columns between frames and Parquet files, which parquet-go reads and writes.
package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/trellis-go/hmm/table/internal/frame"
)

var (
	errNoParquet = errors.New("is cut short, damaged or no Parquet file")
	errDamaged   = errors.New("is damaged")
)

// A pager gives the rows that a column has in one row group.
type pager interface {
	// ready returns the rows that are left of the page, which it turns if need be. The end is io.EOF.
	ready() (rows int, err error)
	take(to *frame.Column, rows int) error
}

type reader struct {
	file        *parquet.File
	memory      int64
	headings    []frame.Heading
	leaves      []frame.Type
	pagers      []pager
	scratch     []parquet.Value
	group       int
	row, ending int64 // the next row, and the one after the group
}

// NewReader returns a reader that refuses a column which has over so many bytes in one row group.
func NewReader(data *io.SectionReader, memory int64) (_ frame.Reader, err error) {
	defer recoverAs(errNoParquet, &err)
	file, err := parquet.OpenFile(data, data.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoParquet, err)
	}
	rest := file.NumRows()
	for _, group := range file.RowGroups() {
		if rest -= group.NumRows(); group.NumRows() < 0 || rest < 0 {
			return nil, fmt.Errorf("%w: it has more rows than its footer says", errDamaged)
		}
	}
	if rest != 0 {
		return nil, fmt.Errorf("%w: it has fewer rows than its footer says", errDamaged)
	}
	r := &reader{file: file, memory: memory, leaves: leafTypes(file), group: -1}
	for _, column := range file.Root().Columns() {
		t := frame.Type{Form: frame.Cells, Origin: parquet.JSON().Type()}
		if isFlat(column) {
			t = r.leaves[column.Index()]
		}
		r.headings, r.pagers = append(r.headings, frame.Heading{Name: column.Name(), Type: t}), append(r.pagers, nil)
	}
	return withIndex(r, file), nil
}

// recoverAs is deferred around the library, which panics on some damaged files.
func recoverAs(kind error, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: %v", kind, cause)
	}
}

func (r *reader) Headings() []frame.Heading { return r.headings }
func (r *reader) Rows() int64               { return r.file.NumRows() }

func (r *reader) Read(b *frame.Batch, wanted []bool, most int) error {
	if r.row == r.Rows() {
		return io.EOF
	}
	for r.row == r.ending {
		r.group++
		r.ending += r.file.RowGroups()[r.group].NumRows()
		clear(r.pagers)
	}
	b.Rows = int(min(int64(max(most, 1)), r.ending-r.row))
	b.Columns = append(b.Columns, make([]frame.Column, max(len(r.pagers)-len(b.Columns), 0))...)
	for _, step := range []func(*frame.Batch, int) error{r.prepare, r.take} {
		for k, h := range r.headings {
			if !wanted[k] {
				r.pagers[k] = nil
			} else if err := step(b, k); err != nil {
				return &frame.Error{Row: int(r.row) + 1, Column: h.Name, Err: err}
			}
		}
	}
	r.row += int64(b.Rows)
	return nil
}

// prepare shortens the batch to what is left of a column's page.
func (r *reader) prepare(b *frame.Batch, k int) (err error) {
	defer recoverAs(errDamaged, &err)
	if column := r.file.Root().Columns()[k]; r.pagers[k] == nil {
		chunks, err := r.chunks(column)
		if err != nil {
			return err
		} else if isFlat(column) {
			r.pagers[k] = &flat{pages: chunks[0].Pages(), scratch: &r.scratch}
		} else {
			r.pagers[k] = newNested(r.file.RowGroups()[r.group], chunks, jsonField{column, r.leaves})
		}
	}
	rows, err := r.pagers[k].ready()
	if b.Rows = min(b.Rows, rows); err == io.EOF {
		return fmt.Errorf("%w: it lacks some rows of its group", errDamaged)
	} else if err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	return nil
}

func (r *reader) take(b *frame.Batch, k int) (err error) {
	defer recoverAs(errDamaged, &err)
	b.Columns[k].Reset(r.headings[k].Type)
	if err = r.pagers[k].take(&b.Columns[k], b.Rows); err == nil && r.row+int64(b.Rows) == r.ending {
		if _, end := r.pagers[k].ready(); end != io.EOF {
			return fmt.Errorf("%w: %w", errDamaged, cmp.Or(end, errors.New("it has more than the rows of its group")))
		}
	}
	return err
}

// chunks returns a column's leaves in the current row group, unless the library would misread them.
func (r *reader) chunks(column *parquet.Column) (all []parquet.ColumnChunk, err error) {
	if !column.Leaf() {
		for _, child := range column.Columns() {
			chunks, failure := r.chunks(child)
			all, err = append(all, chunks...), cmp.Or(err, failure)
		}
		return all, err
	}
	chunk := &r.file.Metadata().RowGroups[r.group].Columns[column.Index()]
	switch meta := &chunk.MetaData; {
	case chunk.FilePath != "":
		return nil, errors.New("has its values in another file")
	case meta.Codec == format.Lz4Raw || meta.Codec == format.Lz4 || meta.Codec == format.LZO:
		// The library lacks the last two, and on a damaged page of the first it doubles its buffer without end.
		return nil, fmt.Errorf("is compressed with %v, which cannot be read; save it with Snappy or zstd", meta.Codec)
	case meta.Codec != column.Compression().CompressionCodec():
		return nil, errors.New("changes its compression between row groups; save it with Snappy or zstd")
	case !suits(column.Type(), meta.Type):
		return nil, fmt.Errorf("has the type %v stored as %v, which cannot be read", column.Type(), meta.Type)
	case meta.TotalUncompressedSize > r.memory:
		return nil, fmt.Errorf("needs more memory than the %d bytes that reading it may take; save it in smaller row groups", r.memory)
	}
	return append(all, r.file.RowGroups()[r.group].ColumnChunks()[column.Index()]), nil
}
