package parquet

import (
	"bufio"
	"io"
	"slices"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// A source is what the columns of a file share.
type source struct {
	file   *io.SectionReader
	footer *footer[rowGroup]
	memory budget

	// Pages are decoded one at a time, so one set of buffers serves all columns.
	input          *bufio.Reader
	stored, opened []byte // a page as it is in the file, and decompressed
	decompressor
	levels            levels
	codes             []int32
	lengths, prefixes []int64
	joined, text      []byte
}

// A pager decodes a column, a page at a time.
type pager interface {
	// begin goes to the start of a row group.
	begin(group *rowGroup)
	// next returns at least one row. They last until it is called again.
	next() (page *frame.Column, rows int)
}

// A cursor is a place in a column.
type cursor struct {
	pager
	page     *frame.Column
	at, rows int
}

type reader struct {
	source
	fields   []*node
	headings []frame.Heading
	cursors  []cursor

	group       int   // the next one
	row, ending int64 // the next row, and the one after the current group
	column      int   // the one being decoded
	err         error
}

// NewReader returns a reader that holds no more than so many bytes of memory.
func NewReader(file *io.SectionReader, memory int64) (frame.Reader, error) {
	r := &reader{source: source{file: file, memory: budget{limit: memory}, input: bufio.NewReader(nil)}}
	if err := attempt(r.open); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *reader) open() {
	r.footer = readFooter(r.file, &r.memory)
	root := parseSchema(r.footer.Schema, &r.memory)
	for _, group := range r.footer.Groups {
		expect(len(group.Columns) == root.end, "a row group does not have the columns of the schema")
	}
	r.fields, r.cursors = root.children, make([]cursor, len(root.children))
	for _, field := range r.fields {
		t := nestedType
		if field.isFlat() {
			t = typeOf(storageOf(field.SchemaElement), r.footer, field.first)
		}
		r.headings = append(r.headings, frame.Heading{Name: field.Name, Type: t})
	}
}

func (r *reader) Headings() []frame.Heading { return r.headings }
func (r *reader) Rows() int64               { return r.footer.Rows }

func (r *reader) Read(b *frame.Batch, wanted []bool, most int) error {
	if r.err == nil && r.row == r.footer.Rows {
		r.err = io.EOF
	}
	if r.err != nil {
		return r.err
	}
	if err := attempt(func() { b.Rows = r.prepare(wanted, max(most, 1)) }); err != nil {
		r.err = &frame.Error{Row: int(r.row) + 1, Column: r.headings[r.column].Name, Err: err}
		return r.err
	}
	if lacking := len(r.cursors) - len(b.Columns); lacking > 0 {
		b.Columns = append(b.Columns, make([]frame.Column, lacking)...)
	}
	for k := range r.cursors {
		if c := &r.cursors[k]; wanted[k] {
			copyRows(&b.Columns[k], c.page, c.at, c.at+b.Rows)
			c.at += b.Rows
		}
	}
	r.row += int64(b.Rows)
	return nil
}

// prepare gives each wanted column a page with rows to spare, and returns how many they all have.
func (r *reader) prepare(wanted []bool, most int) int {
	beginning := r.row == r.ending
	if beginning {
		r.ending += r.footer.Groups[r.group].Rows
		r.group++
	}
	rows := int(min(int64(most), r.ending-r.row))
	for r.column = range r.cursors {
		c := &r.cursors[r.column]
		if !wanted[r.column] {
			*c = cursor{}
			continue
		}
		if c.pager == nil {
			c.pager = r.newPager(r.fields[r.column])
		}
		if beginning {
			c.begin(&r.footer.Groups[r.group-1])
		}
		if c.at == c.rows {
			c.page, c.rows = c.next()
			c.at = 0
		}
		rows = min(rows, c.rows-c.at)
	}
	return rows
}

func (s *source) newPager(field *node) pager {
	if field.isFlat() {
		return s.newLeaf(field, &s.levels)
	}
	return s.newNested(field)
}

func copyRows(to, from *frame.Column, start, end int) {
	to.Reset(from.Type)
	switch from.Form {
	case frame.Floats:
		to.Floats = append(to.Floats, from.Floats[start:end]...)
	case frame.Coded:
		to.Codes, to.Symbols = append(to.Codes, from.Codes[start:end]...), from.Symbols
	case frame.Cells:
		var offset int32
		if start > 0 {
			offset = from.Ends[start-1]
		}
		to.Kinds = append(to.Kinds, from.Kinds[start:end]...)
		to.Text = append(to.Text, from.Text[offset:from.Ends[end-1]]...)
		to.Ends = append(to.Ends, from.Ends[start:end]...)
		for row := range to.Ends {
			to.Ends[row] -= offset
		}
	default:
		to.Wholes = append(to.Wholes, from.Wholes[start:end]...)
		if len(from.Absent) > 0 && slices.Contains(from.Absent[start:end], true) {
			to.Absent = append(to.Absent, from.Absent[start:end]...)
		}
	}
}
