package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"
)

// delimited reads CSV and its kin.
type delimited struct {
	*layout
	binding
	splitter *splitter
	head     *header
	clock    *clock // nil if no column has dates

	countsRows bool   // the first column has whole numbers, and the model does not read it
	isNumeric  []bool // by column: the model reads it as numbers

	block   block // the rows that were read last
	oddLine int   // the last that was bare, or where a block was refused

	current *sequence
	first   int // the index of the source's first sequence
	groups  map[string]*sequence

	// Rows of bare delimiters wait here, with the row below them, until it is known that there is one.
	bareRows, bareLine int
	waiting            []byte
	bareIsMissing      bool
	warned             bool
}

func newDelimited(text io.Reader, o *Options) (format, error) {
	head, all, err := readHead(text)
	if err != nil {
		return nil, err
	}
	l := findLayout(head, o.Fields)
	if l == nil {
		return nil, errNoRows
	}
	if l.width > MaxColumns {
		return nil, errManyColumns
	}
	d := &delimited{layout: l, splitter: newSplitter(bufio.NewReaderSize(all, bufferSize), l.delimiter)}
	if d.head = newHeader(l.names); l.names == nil {
		d.head = numberedHeader(l.width)
	}
	for range l.skip {
		if _, err := d.splitter.next(); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func (d *delimited) header() *header      { return d.head }
func (d *delimited) kind(column int) Kind { return kindOf(d.column(column)) }

func (d *delimited) start(r *reader, b binding) error {
	d.binding, d.first, d.groups = b, r.grouping.started, map[string]*sequence{}
	d.clock = newClock(d.layout, d.head, b, &r.memory.load)
	d.countsRows = !slices.Contains(b.fields, 0) && d.kind(0) == Wholes
	d.bareIsMissing = len(b.fields) == d.width && b.sequence < 0 && b.time < 0
	d.isNumeric = make([]bool, d.width)
	shared := d.sharedMark()
	for k, c := range r.columns {
		if c.alphabet == nil {
			d.isNumeric[b.fields[k]] = true
			cells := d.column(b.fields[k])
			if c.notation.mark = cmp.Or(decimalMark(cells), shared); c.notation.mark == 0 && d.delimiter == ';' {
				if err := doubtPoints(r, c.name, cells); err != nil {
					return err
				}
			}
		}
	}
	if err := d.voiceDoubts(r); err != nil {
		return err
	}
	if b.sequence < 0 {
		d.current = r.grouping.start("")
	}
	return r.keep(cells{names: d.head.namesFor(b, r.Fields), numbered: r.several && b.sequence < 0})
}

// voiceDoubts warns of, or refuses, a layout that the file leaves open.
func (d *delimited) voiceDoubts(r *reader) error {
	if d.spare > 0 {
		if d.delimiter == ',' && d.kind(0) == Wholes && d.kind(1) == Wholes {
			return errors.New("has no header, so its commas may part columns or mark decimals; add a line of column names")
		}
		if len(d.sample) == 1 {
			return errors.New("has its values on one line; put each observation on a line of its own")
		}
		r.warn(0, "has no header, so the model reads the first %d of its %d columns", len(d.fields), len(d.fields)+d.spare)
	}
	if !d.hasFields && len(d.names) == 1 && len(d.sample) > 0 && d.sample[0].first > d.skip+1 {
		r.warn(d.skip, "%s is read as the column's name; if it is a title, put # before it", quote(d.names[0]))
	}
	if d.names == nil && countFromZero(d.sample[0].cells) && d.kind(0) == Fractions {
		r.warn(d.sample[0].first, "is read as data; if it is the header that pandas gives columns without names, remove it")
	}
	if d.sequence < 0 && r.Sequence != "" {
		r.warn(0, "has no column %s, so it is read as one sequence", quote(r.Sequence))
	}
	return nil
}

// doubtPoints is for a column of a file with semicolons, where a point often marks thousands, if no cell
// shows otherwise. Beside numbers without a point that is so likely that the column is refused.
func doubtPoints(r *reader, name string, cells [][]byte) error {
	k := slices.IndexFunc(cells, func(cell []byte) bool { return has(cell, '.') && isNumber(cell) })
	if k < 0 {
		return nil
	}
	if slices.ContainsFunc(cells, func(cell []byte) bool { return !has(cell, '.') && isNumber(cell) }) {
		return &Error{Column: name, Err: fmt.Errorf("the point in %s may mark thousands or decimals; save the file without thousands separators, or with commas between its columns", quote(cells[k]))}
	}
	r.warn(0, "the point in %s of column %s is read as a decimal point; if it marks thousands, save the file without those", quote(cells[k]), quote(name))
	return nil
}

// sharedMark returns the decimal mark for columns that prove none of their own, or 0. Semicolons
// come from spreadsheets, which have one mark for all columns.
func (d *delimited) sharedMark() (mark byte) {
	for k := 0; mark == 0 && d.delimiter == ';' && k < d.width; k++ {
		mark = decimalMark(d.column(k))
	}
	return mark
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
		return &Error{Line: number, Err: d.misfit(cells)}
	}
	if d.isTotals(cells) {
		return &Error{Line: number, Err: errors.New("is a row of totals; remove it")}
	}
	d.block = block{cells: cells, rows: 1, width: len(cells), line: number}
	return d.add(r)
}

var totalsLabels = []string{"total", "totals", "grand total", "sum", "mean", "average"}

// isTotals knows a row such as "Total" below a first column of numbers, such as years.
func (d *delimited) isTotals(cells [][]byte) bool {
	label := trim(cells[0])
	return d.countsRows && len(label) > 0 && label[0] > '9' &&
		slices.Contains(totalsLabels, fold(string(bytes.TrimSuffix(label, []byte(":")))))
}

// bareRow deals with a row of bare delimiters inside the table. That is how a spreadsheet saves a
// blank row, but also how a row of missing values looks if the table has nothing but observations.
func (d *delimited) bareRow(r *reader) error {
	if !d.warned {
		d.warned = true
		if d.bareIsMissing {
			r.warn(d.bareLine, "rows of empty cells are read as missing values; delete them if they are only spacing")
		} else {
			r.warn(d.bareLine, "rows of empty cells are skipped; write NA in them if they are missing values")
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

// enter makes the sequence of that name the current one.
func (d *delimited) enter(r *reader, name []byte) error {
	if d.current != nil && d.current.Name == string(name) {
		return nil
	}
	if d.current = d.groups[string(name)]; d.current != nil {
		return nil
	}
	if len(name) == 0 {
		return errors.New("is empty, so the row is in no sequence")
	}
	if !utf8.Valid(name) {
		return fmt.Errorf("%s %w", quote(name), errNotUTF8)
	}
	d.current = r.grouping.start(string(name))
	d.groups[d.current.Name] = d.current
	r.memory.source += int64(len(name)) + entryBytes
	return nil
}

// end passes on the error that ended the text. If that is its true end, it hands over the times.
func (d *delimited) end(r *reader, err error) error {
	if err != io.EOF || d.time < 0 {
		return err
	}
	times, err := d.clock.moments()
	if err != nil {
		return err
	}
	if r.times == nil {
		r.times = times
	} else {
		r.times = append(r.times, times...)
	}
	return io.EOF
}
