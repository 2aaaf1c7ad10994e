package parquet

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/trellis-go/hmm/table/internal/frame"
)

const (
	groupBytes = 64 << 20
	groupRows  = 1 << 20 // lets other programs share out a narrow table
	stepValues = 1 << 18 // between looks at the size of the group
)

var (
	errNotUTF8 = errors.New("is not UTF-8, which text in a Parquet file must be")
	errClosed  = errors.New("is already complete")
)

type writer struct {
	out     *bufio.Writer // keeps its first error
	offset  int64
	footer  footer[encoded]
	columns []column
	rows    int // in the current group
	err     error
}

// NewWriter returns a writer of optional columns, compressed with Snappy.
func NewWriter(out io.Writer, headings []frame.Heading) (frame.Writer, error) {
	w := &writer{out: bufio.NewWriterSize(out, 64<<10), columns: make([]column, len(headings))}
	root := format.SchemaElement{Name: "schema", NumChildren: thrift.New(int32(len(headings)))}
	w.footer = footer[encoded]{Version: 2, Schema: []format.SchemaElement{root}, CreatedBy: "hmm"}
	seen, shared := map[string]bool{}, new(pageBuffers)
	for k, h := range headings {
		switch {
		case !utf8.ValidString(h.Name):
			return nil, fmt.Errorf("cannot have the column %q: its name %w", h.Name, errNotUTF8)
		case seen[h.Name]:
			return nil, fmt.Errorf("cannot have two columns named %q", h.Name)
		}
		seen[h.Name] = true
		w.columns[k] = column{Heading: h, storage: storageFor(h.Type), pageBuffers: shared}
		w.footer.Schema = append(w.footer.Schema, w.columns[k].element(h.Name))
	}
	w.write([]byte(magic))
	return w, nil
}

func (w *writer) write(data []byte) {
	if w.err == nil {
		_, w.err = w.out.Write(data)
	}
	w.offset += int64(len(data))
}

func (w *writer) Write(b *frame.Batch) error {
	step := min(pageRows, stepValues/(len(w.columns)+1)+1)
	for start := 0; start < b.Rows && w.err == nil; start += step {
		end, held := min(start+step, b.Rows), 0
		for k := range w.columns {
			c := &w.columns[k]
			if row, err := c.add(&b.Columns[k], start, end); err != nil {
				w.err = &frame.Error{Row: int(w.footer.Rows) + row - start + 1, Column: c.Name, Err: err}
				return w.err
			}
			held += c.held()
		}
		w.footer.Rows += int64(end - start)
		if w.rows += end - start; w.rows >= groupRows || held >= groupBytes {
			w.endGroup()
		}
	}
	return w.err
}

func (w *writer) endGroup() {
	group := format.RowGroup{NumRows: int64(w.rows), Ordinal: int16(len(w.footer.Groups))}
	group.Columns = make([]format.ColumnChunk, len(w.columns))
	for k := range w.columns {
		meta, pages := w.columns[k].endChunk(w.offset)
		for _, page := range pages {
			w.write(page)
		}
		group.Columns[k].MetaData = meta
		group.TotalByteSize += meta.TotalUncompressedSize
	}
	w.footer.Groups, w.rows = append(w.footer.Groups, sure(thrift.Marshal(&compact, &group))), 0
}

func (w *writer) Close() error {
	if w.rows > 0 && w.err == nil {
		w.endGroup()
	}
	w.footer.Notes = pandasNotes(w.columns)
	footer := sure(thrift.Marshal(&compact, &w.footer))
	w.write(footer)
	w.write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), magic...))
	if w.err != nil {
		return w.err
	}
	w.err = errClosed
	return w.out.Flush()
}

// sure is for encoders that only a mistake in this package can make fail.
func sure(data []byte, err error) []byte {
	if err != nil {
		panic(err)
	}
	return data
}
