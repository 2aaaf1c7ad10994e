package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// delimited reads CSV and its kin.
type delimited struct {
	*layout
	sequencer
	splitter *splitter

	block   block // the rows that were read last
	oddLine int   // the last that was bare, or where a block was refused

	// Rows of bare delimiters wait here, with the row below them, until it is known that there is one.
	bareRows, bareLine int
	waiting            []byte
	bareIsMissing      bool
	warned             bool
}

func newDelimited(r *reader, text io.Reader) (format, error) {
	head, all, err := readHead(text, r.headRows(mayBeRow))
	if err != nil {
		return nil, err
	}
	l := r.findLayout(head)
	if l == nil {
		return nil, errNoRows
	}
	if l.width > MaxColumns {
		return nil, errManyColumns
	}
	d := &delimited{layout: l, splitter: newSplitter(bufio.NewReaderSize(all, bufferSize), l.delimiter)}
	d.head = l.newHeader()
	for range l.skip {
		if _, err := d.splitter.next(); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func (d *delimited) start(r *reader, b binding) error {
	d.bareIsMissing = len(b.fields) == d.width && b.sequence < 0 && b.time < 0
	dialect := newDialect(r, b, d.delimiter, d.width)
	if r.Decimal == 0 {
		if err := d.settleMarks(r, dialect.columns); err != nil {
			return err
		}
	}
	for k, c := range r.columns {
		c.notation = dialect.columns[b.fields[k]].notation
	}
	if b.spare > 0 && d.delimiter == ',' && r.Decimal+r.Delimiter == 0 && r.kind(0) == Wholes && r.kind(1) == Wholes {
		return settledBy("Decimal", "has no header, so its commas may part columns or mark decimals")
	}
	if err := d.voiceDoubts(r, b); err != nil {
		return err
	}
	return d.begin(r, b, cells{dialect: dialect})
}

func (d *delimited) step(r *reader, most int) (err error) {
	// Blocks grow with the lines since the last odd one, so that those in vain cost little.
	if most = min(most, (d.splitter.number-d.oddLine)/4); most >= minBlockRows && d.readBlock(most) {
		return d.add(r)
	}
	line := d.waiting
	if line == nil {
		if line, err = d.splitter.next(); err != nil {
			return d.end(r, err)
		}
	}
	number := d.splitter.number
	if d.splitter.isBare(line) {
		if d.delimiter != aligned && bytes.IndexByte(line, d.delimiter) >= 0 {
			if d.bareRows++; d.bareRows == 1 {
				d.bareLine = number
			}
		}
		d.oddLine = number
		return nil
	}
	if d.waiting = nil; d.bareRows > 0 {
		d.waiting = line
		return d.bareRow(r)
	}
	cells, err := d.splitter.split(line)
	if err != nil {
		return err
	}
	if !d.fits(cells) {
		return inCell(number, "", d.misfit(cells))
	}
	if err := d.footer.refuse(cells[0], filled(cells) == 1); err != nil {
		return &Error{Line: number, Err: err}
	}
	d.block = block{cells: cells, rows: 1, width: len(cells), line: number}
	return d.add(r)
}

var errSkipsEmptyRows = errors.New("rows of empty cells are skipped; write NA in them if they are missing values")

// bareRow deals with a row of bare delimiters inside the table. That is how a spreadsheet saves a
// blank row, but also how a row of missing values looks if the table has nothing but observations.
func (d *delimited) bareRow(r *reader) error {
	if !d.warned {
		d.warned = true
		if d.bareIsMissing {
			r.warn(d.bareLine, errors.New("rows of empty cells are read as missing values; delete them if they are only spacing"))
		} else {
			r.warn(d.bareLine, errSkipsEmptyRows)
		}
	}
	if !d.bareIsMissing {
		d.bareRows = 0
		return nil
	}
	d.bareRows--
	d.bareLine++
	d.block = block{cells: make([][]byte, d.width), rows: 1, width: d.width, line: d.bareLine - 1}
	return d.add(r)
}

func (d *delimited) misfit(cells [][]byte) error {
	if len(cells) < d.width {
		return fmt.Errorf("has %d of the table's %d cells, and starts with %s", len(cells), d.width, quote(cells[0]))
	}
	return fmt.Errorf("has %d cells, but the table has %d columns; a cell that holds the delimiter %q needs quotation marks", filled(cells), d.width, d.delimiter)
}
