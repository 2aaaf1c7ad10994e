package table

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"slices"
	"strconv"

	"github.com/trellis-go/hmm"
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
	sample    []record // the first rows
	padded    bool     // the top line ends in delimiters
	hasFields bool     // the header names every field
	agreement float64  // the share of the sample that has the right width
}

type record struct {
	cells       [][]byte
	first, last int // lines
}

// readHead returns the first lines of text, and a reader that has all of it again.
func readHead(text io.Reader) (head []byte, all io.Reader, err error) {
	var seen bytes.Buffer
	l := lines{text: bufio.NewReader(io.TeeReader(text, &seen))}
	for count := 0; count < headLines && len(head) < MaxLine && (len(head) < headBytes || count < minHeadLines); {
		line, err := l.next()
		if err == io.EOF {
			return head, &seen, nil
		}
		if err != nil {
			return nil, nil, err
		}
		head = append(append(head, line...), '\n')
		if len(trim(line)) > 0 && !isComment(line) {
			count++
		}
	}
	return head, io.MultiReader(&seen, text), nil
}

// findLayout tries every delimiter on head. It returns nil if head holds no row.
func findLayout(head []byte, fields []hmm.Field) *layout {
	var best *layout
	for _, delimiter := range delimiters {
		if delimiter != noDelimiter && delimiter != aligned && bytes.IndexByte(head, delimiter) < 0 {
			continue
		}
		comment, records := sampleRecords(head, delimiter)
		if len(records) == 0 {
			return nil
		}
		l := newLayout(delimiter, comment, records, fields)
		if delimiter == aligned && l.agreement == 0 {
			continue // the spaces are within a name
		}
		if best == nil || l.beats(best) {
			best = l
		}
	}
	return best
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

// isComment also takes the line that tells Excel the delimiter.
func isComment(line []byte) bool {
	return bytes.HasPrefix(trim(line), []byte("#")) || bytes.HasPrefix(line, []byte("sep="))
}

// newLayout finds the header and the width of a table.
func newLayout(delimiter byte, comment record, records []record, fields []hmm.Field) *layout {
	l := &layout{delimiter: delimiter, sample: records, skip: comment.last}
	top := records[0]
	if k := headerWithFields(records, fields); k >= 0 {
		top, l.sample, l.hasFields = records[k], records[k+1:], true
	} else if header, ok := commentAsHeader(comment, top, fields); ok {
		top, l.hasFields = header, true
	} else if k := headerByShape(records, fields); k >= 0 {
		top, l.sample = records[k], records[k+1:]
	}
	if l.hasFields || len(l.sample) < len(records) {
		if delimiter != ',' && hasRowNumbers(top, l.sample) {
			top.cells = slices.Insert(top.cells, 0, nil)
		}
		l.names, l.skip = top.names(), top.last
	}

	l.width = max(filled(top.cells), 1)
	for _, r := range l.sample {
		l.width = max(l.width, min(filled(r.cells), len(top.cells)))
	}
	l.padded = len(top.cells) > l.width
	if l.names != nil {
		l.names = l.names[:l.width]
	}
	misfits := 0
	for _, r := range l.sample {
		if !l.fits(r.cells) {
			misfits++
		}
	}
	l.agreement = 1 - float64(misfits)/float64(max(len(l.sample), 1))
	return l
}

func (l *layout) fits(cells [][]byte) bool {
	return len(cells) == l.width || len(cells) > l.width && filled(cells) <= l.width
}

// headerWithFields returns the index of the record that names every field, or -1.
func headerWithFields(records []record, fields []hmm.Field) int {
	// Among symbols, a field's name might be just a value. Among numbers it cannot.
	numeric := slices.ContainsFunc(fields, func(f hmm.Field) bool { return !f.Symbolic })
	for k, r := range records[:min(len(records), maxTitles)] {
		if r.hasFields(fields) && (k == 0 || numeric || records[k-1].isTitleOf(r)) {
			return k
		}
		if filled(r.cells) > 0 && r.isData(fields) {
			break
		}
	}
	return -1
}

// commentAsHeader accepts a header that is written as a comment, as numpy writes it.
func commentAsHeader(header, row record, fields []hmm.Field) (record, bool) {
	if len(header.cells) > len(row.cells) && string(header.cells[0]) == "#" {
		header.cells = header.cells[1:]
	}
	return header, len(header.cells) == len(row.cells) && header.hasFields(fields)
}

// headerByShape returns the index of the first record that is as wide as most, or -1 if the table
// starts with data.
func headerByShape(records []record, fields []hmm.Field) int {
	top := records[0]
	recurs := slices.ContainsFunc(records[1:], func(r record) bool { return slices.EqualFunc(r.cells, top.cells, bytes.Equal) })
	if top.isData(fields) && !top.isPandasHeader() || recurs && len(fields) == 0 {
		return -1
	}
	byWidth := slices.SortedFunc(slices.Values(records), func(a, b record) int { return cmp.Compare(filled(a.cells), filled(b.cells)) })
	usual := filled(byWidth[len(byWidth)/2].cells)
	k := slices.IndexFunc(records, func(r record) bool { return filled(r.cells) >= usual })
	if k > maxTitles || records[k].isData(fields) {
		return 0
	}
	return k
}

// hasRowNumbers reports whether each row starts with its number, for which the header has no cell.
func hasRowNumbers(header record, rows []record) bool {
	if len(rows) == 0 {
		return false
	}
	first := 1
	if string(rows[0].cells[0]) == "0" {
		first = 0
	}
	for k, r := range rows {
		if len(r.cells) != len(header.cells)+1 || string(r.cells[0]) != strconv.Itoa(first+k) {
			return false
		}
	}
	return slices.ContainsFunc(rows, func(r record) bool { return filled(r.cells) == len(r.cells) })
}

func (r record) names() []string {
	names := make([]string, len(r.cells))
	for k, cell := range r.cells {
		names[k] = string(cell)
	}
	return names
}

func (r record) hasFields(fields []hmm.Field) bool {
	h := newHeader(r.names())
	return len(fields) > 0 && !slices.ContainsFunc(fields, func(f hmm.Field) bool { return !h.has(f.Column) })
}

func (r record) isTitleOf(header record) bool {
	return r.last+1 < header.first || filled(r.cells) < filled(header.cells)
}

// isData reports whether every cell is a number, a date, a missing value or a known symbol.
func (r record) isData(fields []hmm.Field) bool {
	for _, cell := range r.cells {
		cell = trim(cell)
		known := func(f hmm.Field) bool { return slices.Contains(f.Symbols, string(cell)) }
		if !isMissingNumber(cell) && !isNumber(cell) && !isDate(cell) && !slices.ContainsFunc(fields, known) {
			return false
		}
	}
	return true
}

// isPandasHeader knows the line ",0,1,2" that pandas writes above columns without names.
func (r record) isPandasHeader() bool {
	return len(r.cells) > 1 && len(r.cells[0]) == 0 && countFromZero(r.cells[1:])
}

func countFromZero(cells [][]byte) bool {
	for k, cell := range cells {
		if string(cell) != strconv.Itoa(k) {
			return false
		}
	}
	return true
}

// column returns the sample's cells in one column, without the missing ones.
func (l *layout) column(k int) [][]byte {
	var cells [][]byte
	for _, r := range l.sample {
		if l.fits(r.cells) && !isMissingNumber(trim(r.cells[k])) {
			cells = append(cells, trim(r.cells[k]))
		}
	}
	return cells
}
