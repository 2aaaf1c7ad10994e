package table

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
	"slices"
)

// The layout is judged from the head of the text. Later rows that break it are errors.
const (
	headLines    = 1000
	headBytes    = 256 << 10
	minHeadLines = 3
	maxTitles    = 100
)

// delimiters has first those that are less likely to be part of a cell.
var delimiters = []byte{noDelimiter, '\t', ';', '|', ',', aligned}

// A layout is one way to read a delimited text.
type layout struct {
	delimiter byte
	names     []string // nil if there is no header
	width     int
	skip      int      // lines above the first row
	rows      []record // the first ones
	padded    bool     // the top line ends in delimiters
	hasFields bool     // the header names every field
	grouped   bool     // its row numbers may be thousands
	agreement float64  // the share of those that has the right width
}

type record struct {
	cells       [][]byte
	first, last int // lines
}

// readHead returns the first lines of text, and a reader that has all of it again.
func readHead(text io.Reader, most int) (head []byte, all io.Reader, err error) {
	var seen bytes.Buffer
	l := lines{text: bufio.NewReader(io.TeeReader(text, &seen))}
	for count := 0; count < most && len(head) < MaxLine && (len(head) < headBytes || count < minHeadLines); {
		line, err := l.next()
		if err == io.EOF {
			return head, &seen, nil
		}
		if err != nil {
			return nil, nil, err
		}
		head = append(append(head, line...), '\n')
		if mayBeRow(line) {
			count++
		}
	}
	return head, io.MultiReader(&seen, text), nil
}

func mayBeRow(line []byte) bool { return len(trim(line)) > 0 && !isComment(line) }

// findLayout tries every delimiter on head. It returns nil if head holds no row.
func (r *reader) findLayout(head []byte) *layout {
	if r.Delimiter != 0 {
		comment, records := sampleRecords(head, r.Delimiter)
		return r.newLayout(r.Delimiter, comment, records)
	}
	var best *layout
	for _, delimiter := range delimiters {
		if delimiter != noDelimiter && delimiter != aligned && bytes.IndexByte(head, delimiter) < 0 {
			continue
		}
		comment, records := sampleRecords(head, delimiter)
		switch l := r.newLayout(delimiter, comment, records); {
		case l == nil:
			return nil
		case delimiter == aligned && (l.agreement == 0 || l.splitsPhrases(records[0])): // the spaces are within names
		case delimiter == aligned && l.splitsThousands(best):
			best.grouped = true
		case delimiter == r.Decimal && l.names == nil && !has(head, '"'):
		case best == nil || l.beats(best):
			best = l
		}
	}
	return best
}

// splitsPhrases knows a column such as "light rain", whose name would be taken for a title.
func (l *layout) splitsPhrases(top record) bool {
	hasNumber := func(r record) bool { return slices.ContainsFunc(r.cells, isNumber) }
	return !l.hasFields && len(top.cells) == 1 && !slices.ContainsFunc(l.rows, hasNumber)
}

// splitsThousands reports whether l finds row numbers in what the other reads as 1 234 and 2 345.
func (l *layout) splitsThousands(other *layout) bool {
	return len(l.names) == 2 && l.names[0] == "" && other.width == 1 && all(other.sample(0), isNumber)
}

func (l *layout) beats(other *layout) bool {
	splits := func(l *layout) bool { return l.width > 1 && l.agreement > 0.5 }
	switch {
	case l.hasFields != other.hasFields:
		return l.hasFields
	case splits(l) != splits(other):
		return splits(l)
	case l.agreement == other.agreement && other.delimiter == noDelimiter:
		return l.padded
	}
	return l.agreement > other.agreement
}

// sampleRecords returns the last of the comments at the top of head, if any, and the records below it.
func sampleRecords(head []byte, delimiter byte) (comment record, records []record) {
	s := newSplitter(bytes.NewReader(head), delimiter)
	for {
		line, err := s.next()
		if err != nil {
			return comment, records
		}
		if s.isBare(line) {
			continue
		}
		line, first := bytes.Clone(line), s.number
		if len(records) == 0 && isComment(line) {
			s.cut(line)
			comment = record{slices.Clone(s.cells), first, first}
			continue
		}
		cells, err := s.split(line)
		if err != nil { // a title may be anything, and a row is refused when it is read
			s.cut(line)
			cells = s.cells
		}
		r := record{make([][]byte, len(cells)), first, s.number}
		for k, cell := range cells {
			r.cells[k] = bytes.Clone(cell)
		}
		records = append(records, r)
	}
}

var sheetError = regexp.MustCompile(`(?i)^#(N/A|DIV/0!|VALUE!|REF!|NUM!|NAME\?)`)

// isComment also takes the line that tells Excel the delimiter.
func isComment(line []byte) bool {
	return bytes.HasPrefix(trim(line), []byte("#")) && !sheetError.Match(trim(line)) || bytes.HasPrefix(line, []byte("sep="))
}

// newLayout finds the header and the width of a table. It returns nil if there is no record.
func (r *reader) newLayout(delimiter byte, comment record, records []record) *layout {
	if len(records) == 0 {
		return nil
	}
	l := &layout{delimiter: delimiter, rows: records, skip: comment.last}
	top := records[0]
	if r.Header != NoHeader {
		top, l.rows, l.hasFields = r.findHeader(delimiter, comment, records)
	}
	if l.hasFields || len(l.rows) < len(records) {
		if delimiter != ',' && hasRowNumbers(top, l.rows) {
			top.cells = slices.Insert(top.cells, 0, nil)
		}
		l.names, l.skip = top.names(), top.last
	}

	l.width = max(filled(top.cells), 1)
	for _, r := range l.rows {
		l.width = max(l.width, min(filled(r.cells), len(top.cells)))
	}
	l.padded = len(top.cells) > l.width
	if l.names != nil {
		l.names = l.names[:l.width]
	}
	misfits := 0
	for _, r := range l.rows {
		if !l.fits(r.cells) {
			misfits++
		}
	}
	l.agreement = 1 - float64(misfits)/float64(max(len(l.rows), 1))
	return l
}

func (l *layout) fits(cells [][]byte) bool {
	return len(cells) == l.width || len(cells) > l.width && filled(cells) <= l.width
}

func (l *layout) newHeader() *header {
	if l.names == nil {
		return numberedHeader(l.width)
	}
	return newHeader(l.names)
}

func (l *layout) sample(column int) (cells [][]byte) {
	for _, r := range l.rows {
		if l.fits(r.cells) {
			cells = append(cells, r.cells[column])
		}
	}
	return cells
}

// voiceDoubts warns of, or refuses, a layout that the file leaves open.
func (l *layout) voiceDoubts(r *reader, b binding) error {
	switch {
	case l.grouped:
		return settledBy("Delimiter", "the space in %s may mark thousands or follow a row number", quote(l.rows[0].cells[0]))
	case b.spare > 0 && len(l.rows) == 1:
		return errOneLine()
	case r.Header != "":
	case !l.hasFields && len(l.names) == 1 && len(l.rows) > 0 && l.rows[0].first > l.skip+1:
		r.warn(l.skip, settledBy("Header", "%s is read as the column's name; if it is a title, put # before it", quote(l.names[0])))
	case l.names == nil && countFromZero(l.rows[0].cells) && r.kind(0) == Fractions:
		r.warn(l.rows[0].first, settledBy("Header", "is read as data, but may be the header that pandas gives columns without names"))
	}
	return nil
}

func errOneLine() error {
	return settledBy("Text", "has its values on one line; put each observation on a line of its own")
}
