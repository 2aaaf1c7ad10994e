package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/bits"
)

const (
	noDelimiter = 0x1f // for a table of one column; text does not hold it
	aligned     = ' '  // any run of spaces and tabs
	longCell    = 32   // bytes after which vector search pays for its call
)

var errManyColumns = fmt.Errorf("has more cells than the limit of %d", MaxColumns)

// A splitter cuts lines into cells. It leaves lines with quoted cells to encoding/csv, and cuts
// the others in place, which is several times as fast and allocates nothing.
type splitter struct {
	lines
	delimiter byte
	cells     [][]byte

	quoted   *csv.Reader
	unread   []byte // what quoted has yet to get of the current line
	rowBytes int    // how much it has got of the current row
	rowCuts  int    // and how many delimiters were in that
	buffer   []byte
}

func newSplitter(text io.Reader, delimiter byte) *splitter {
	s := &splitter{text: bufio.NewReader(text), delimiter: delimiter}
	s.quoted = csv.NewReader(s)
	s.quoted.Comma = rune(delimiter)
	s.quoted.FieldsPerRecord = -1
	s.quoted.ReuseRecord = true
	s.quoted.TrimLeadingSpace = delimiter != '\t'
	return s
}

// split returns the cells of the row that starts with line. It reads on if a quoted cell holds a
// line end. The cells are valid until the next line is read.
func (s *splitter) split(line []byte) ([][]byte, error) {
	number := s.number
	hasQuotes := s.hasQuotes(line)
	if s.cells = s.cells[:0]; !hasQuotes || len(line) >= MaxColumns {
		s.cut(line)
	}
	var err error
	switch {
	case len(s.cells) > MaxColumns:
		err = errManyColumns
	case hasQuotes:
		err = s.unquote(line)
	}
	if err != nil {
		return nil, &Error{Line: number, Err: err}
	}
	return s.cells, nil
}

// hasQuotes reports whether a cell starts with a quote, but for spaces.
func (s *splitter) hasQuotes(line []byte) bool {
	if !has(line, '"') {
		return false
	}
	atStart := true
	for _, c := range line {
		if atStart && c == '"' {
			return true
		}
		atStart = c == s.delimiter || isSpace(c) && (atStart || s.delimiter == aligned)
	}
	return false
}

// cut sets s.cells with no regard to quotes.
func (s *splitter) cut(line []byte) {
	other := s.delimiter
	if other == aligned {
		other = '\t'
	}
	s.cutAt(line, other, MaxColumns+1)
}

// cutAt sets s.cells to the first cells of text, which end in the delimiter or in the other byte.
func (s *splitter) cutAt(text []byte, other byte, most int) {
	cells, start, keepsEmpty := s.cells[:0], 0, s.delimiter != aligned
	delimiters, others := uint64(s.delimiter)*eachByte, uint64(other)*eachByte
	for at := 0; at < len(text) && len(cells) < most; at += 8 {
		if at-start >= longCell {
			at += lengthBefore(text[at:min(at+1024, len(text))], s.delimiter, other)
		}
		word := firstWord(text[at:])
		for ends := flagAbove(word^delimiters, 0)&flagAbove(word^others, 0) ^ flagBits; ends != 0; ends &= ends - 1 {
			if end := at + bits.TrailingZeros64(ends)>>3; end < len(text) {
				if end > start || keepsEmpty {
					cells = append(cells, text[start:end])
				}
				start = end + 1
			}
		}
	}
	if start < len(text) || keepsEmpty {
		cells = append(cells, text[start:])
	}
	s.cells = cells[:min(len(cells), most)]
}

func lengthBefore(text []byte, a, b byte) int {
	text, _, _ = bytes.Cut(text, []byte{a})
	text, _, _ = bytes.Cut(text, []byte{b})
	return len(text)
}

func (s *splitter) unquote(line []byte) error {
	s.rowBytes, s.rowCuts = 0, 0
	if err := s.offer(line); err != nil {
		return err
	}
	record, err := s.quoted.Read()
	if e, ok := errors.AsType[*csv.ParseError](err); ok {
		return fmt.Errorf("has a quotation mark that is not closed, or is out of place: %w", e.Err)
	}
	if err != nil {
		return err
	}
	s.cells, s.buffer = s.cells[:0], s.buffer[:0]
	for _, cell := range record {
		s.buffer = append(s.buffer, cell...)
		s.cells = append(s.cells, s.buffer[len(s.buffer)-len(cell):])
	}
	return nil
}

// offer makes line the next that s.quoted gets, within the limits that encoding/csv lacks.
func (s *splitter) offer(line []byte) error {
	s.rowBytes += len(line) + 1
	s.rowCuts += bytes.Count(line, []byte{s.delimiter})
	switch {
	case s.rowBytes > MaxLine+1:
		return fmt.Errorf("starts a quoted cell that %w", errLongLine)
	case s.rowCuts >= MaxColumns:
		return errManyColumns
	}
	s.buffer = append(append(s.buffer[:0], line...), '\n')
	s.unread = s.buffer
	return nil
}

// Read feeds s.quoted. It gives no more than a line at a time, so that nothing is read ahead.
func (s *splitter) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		line, err := s.next()
		if err == nil {
			err = s.offer(line)
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// isBare reports whether a line holds nothing but delimiters and spaces.
func (s *splitter) isBare(line []byte) bool {
	for _, c := range line {
		if c != s.delimiter && !isSpace(c) {
			return false
		}
	}
	return true
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

func trim(cell []byte) []byte {
	for len(cell) > 0 && isSpace(cell[0]) {
		cell = cell[1:]
	}
	for len(cell) > 0 && isSpace(cell[len(cell)-1]) {
		cell = cell[:len(cell)-1]
	}
	return cell
}

// filled returns the number of cells without the empty ones at the end.
func filled(cells [][]byte) int {
	n := len(cells)
	for n > 0 && len(trim(cells[n-1])) == 0 {
		n--
	}
	return n
}
