package table

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/trellis-go/hmm/table/internal/frame"
	"github.com/trellis-go/hmm/table/internal/npy"
	"github.com/trellis-go/hmm/table/internal/parquet"
)

// columnar reads a format that stores typed columns, and passes over those that are not needed.
type columnar struct {
	sequencer
	file    frame.Reader
	types   []frame.Type
	wanted  []bool
	batch   *frame.Batch
	at      int // the batch's next row
	taken   int // rows of the file
	scratch []byte
}

func openParquet(r *reader, file *io.SectionReader) (format, error) {
	columns, err := parquet.NewReader(file, r.spare())
	if err != nil {
		return nil, err
	}
	return newColumnar(r, columns)
}

func openNPY(r *reader, file *io.SectionReader) (format, error) {
	columns, err := npy.NewReader(file)
	if err != nil {
		return nil, err
	}
	return newColumnar(r, columns)
}

// newColumnar reads the first rows of every column that may come to be needed.
func newColumnar(r *reader, file frame.Reader) (format, error) {
	c, needed := &columnar{file: file, batch: new(frame.Batch)}, newHeader([]string{r.Sequence, r.Time})
	for _, f := range r.Fields {
		needed.add(f.Column)
	}
	var names []string
	for _, h := range file.Headings() {
		mayHoldDates := h.Form == frame.Times || h.Form == frame.Cells || namesTimes(h.Name) || r.KeepTimes && mayNameTimes(h.Name)
		c.wanted = append(c.wanted, r.KeepCells || len(r.Fields) == 0 || h.Name == "" || needed.has(h.Name) || mayHoldDates)
		names, c.types = append(names, h.Name), append(c.types, h.Type)
	}
	if len(names) > MaxColumns {
		return nil, errManyColumns
	}
	if c.head = newHeader(names); !slices.ContainsFunc(names, func(name string) bool { return name != "" }) {
		c.head = numberedHeader(len(names))
	}
	if len(names) == 0 || file.Rows() == 0 {
		return nil, errNoRows
	}
	return c, c.read(headLines)
}

func (c *columnar) read(most int) error {
	const batchValues = 1 << 18
	if c.at = 0; c.batch.Columns == nil {
		c.batch.Columns = make([]frame.Column, len(c.wanted))
	}
	columns := len(slices.DeleteFunc(slices.Clone(c.wanted), func(wanted bool) bool { return !wanted }))
	return c.file.Read(c.batch, c.wanted, min(most, batchValues/(columns+1)+1))
}

func (c *columnar) sample(column int) (cells [][]byte) {
	for row := 0; row < c.batch.Rows && c.wanted[column]; row++ {
		cells = append(cells, c.batch.Columns[column].Cell(row, new([]byte)).Text)
	}
	return cells
}

func (c *columnar) hasFractions(column int) bool {
	return slices.ContainsFunc(c.batch.Columns[column].Floats, func(x float64) bool { return x-math.Floor(x) > 0 })
}

func (c *columnar) start(r *reader, b binding) error {
	if b.spare > 0 && c.file.Rows() == 1 {
		return settledBy("", "has its values in one row; save each observation as a row of its own")
	}
	if err := c.begin(r, b, cells{}); err != nil {
		return err
	}
	needed := make([]bool, len(c.wanted))
	for _, column := range b.fields {
		needed[column] = true
	}
	for column := range needed {
		c.wanted[column] = r.KeepCells || needed[column] || column == b.sequence || c.clock != nil && column == c.clock.column
	}
	return nil
}

func (c *columnar) step(r *reader, most int) error {
	const batchRows = 1 << 14
	if err := c.reserve(r, most); err != nil {
		return err
	}
	if c.at == c.batch.Rows {
		if r.cells != nil {
			c.batch = new(frame.Batch)
		}
		if err := c.read(batchRows); err != nil {
			return c.end(r, err)
		}
	}
	first, end, line := c.at, min(c.batch.Rows, c.at+most), c.taken+1-c.at // the line of the batch's row 0
	var failure error
	for k, column := range c.fields {
		if row, err := r.columns[k].addValues(&c.batch.Columns[column], first, end); err != nil {
			end, failure = row, inCell(line+row, r.columns[k].name, err)
		}
	}
	if failure != nil {
		return failure
	}
	r.onLine(line + first)
	if r.cells != nil {
		r.cells.addBatch(c.batch, c.types, first, end-first)
	}
	c.at, c.taken = end, c.taken+end-first
	return c.place(r, first, end, line)
}

// reserve makes room for the rest of the load at once, or refuses it at once.
func (c *columnar) reserve(r *reader, most int) error {
	rows := int(min(int64(most), c.file.Rows()-int64(c.taken)))
	if first := r.columns[0]; first.numbers.room()+first.codes.room() >= rows {
		return nil
	}
	numeric := slices.DeleteFunc(slices.Clone(r.columns), func(c *column) bool { return c.alphabet != nil })
	if 4*int64(rows)*int64(len(r.columns)+len(numeric)) > r.spare() {
		return r.tooLarge()
	}
	numbers, codes := inHugePages[float64](rows*len(numeric)), inHugePages[int32](rows*(len(r.columns)-len(numeric)))
	for _, column := range r.columns {
		if column.alphabet != nil {
			column.codes.start(codes[:0:rows])
			codes = codes[rows:]
		} else {
			column.numbers.start(numbers[:0:rows])
			numbers = numbers[rows:]
		}
	}
	return nil
}

// place puts rows of the batch into their sequences.
func (c *columnar) place(r *reader, first, end, line int) error {
	if c.sequence < 0 {
		r.added(c.current, end-first)
	}
	if c.sequence < 0 && c.time < 0 && c.clock != nil && !r.KeepTimes {
		if times := &c.batch.Columns[c.clock.column]; len(times.Wholes) > 0 && len(times.Absent) == 0 && slices.IsSorted(times.Wholes[first:end]) {
			return cmp.Or(c.tickAt(first, line+first), c.tickAt(end-1, line+end-1))
		}
	}
	for row := first; row < end && (c.sequence >= 0 || c.clock != nil); row++ {
		if c.sequence >= 0 {
			if ids := &c.batch.Columns[c.sequence]; row == first || !ids.Repeats(row) {
				if err := c.enter(r, ids.Cell(row, &c.scratch).Text, line+row); err != nil {
					return err
				}
			}
			r.added(c.current, 1)
		}
		if err := c.tickAt(row, line+row); err != nil {
			return err
		}
	}
	return nil
}

func (c *columnar) tickAt(row, line int) error {
	if c.clock == nil {
		return nil
	}
	times := &c.batch.Columns[c.clock.column]
	if times.Form == frame.Times || times.Form == frame.Wholes || times.Form == frame.Floats {
		return c.clock.tickAt(times, row, c.current.Index-c.first, line)
	}
	return c.tick(times.Cell(row, &c.scratch).Text, line)
}
