package table

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trellis-go/hmm"
)

// List returns the source that holds one sequence of one column, typed on a line: "red,white,red".
// Spaces may take the place of the commas, and neither is needed where every symbol is one
// character. It has that name in errors.
func List(name, text string) Source {
	return Source{name, func(r *reader) (format, error) {
		items, err := splitList([]byte(text), r.Fields)
		return &list{items: items}, err
	}}
}

type list struct {
	items    [][]byte
	position int
	sequence *sequence
}

func splitList(text []byte, fields []hmm.Field) ([][]byte, error) {
	if len(trim(text)) == 0 {
		return nil, errNoRows
	}
	field := hmm.Field{Symbolic: !isNumber(text)}
	if len(fields) > 0 {
		field = fields[0]
	}
	if words := bytes.Fields(text); field.Classify != nil && len(words) > 1 { // a sentence, in which a comma is a word
		return words, nil
	}
	inSymbol := func(part string) bool {
		return slices.ContainsFunc(field.Symbols, func(symbol string) bool { return strings.Contains(symbol, part) })
	}
	if !inSymbol(wideComma) {
		text = bytes.ReplaceAll(text, []byte(wideComma), []byte(","))
	}
	delimiter := byte(',')
	switch {
	case bytes.IndexByte(text, ',') >= 0:
	case isCharacters(text, field):
		keepsSpaces := inSymbol(" ")
		return slices.DeleteFunc(bytes.Split(text, nil), func(c []byte) bool { return isSpace(c[0]) && !keepsSpaces }), nil
	case !inSymbol(" "):
		delimiter = aligned
	}
	return newSplitter(strings.NewReader(""), delimiter).split(text)
}

// wideComma is what a Chinese keyboard types for a comma.
const wideComma = "，"

func isCharacters(text []byte, f hmm.Field) bool {
	if len(f.Symbols) == 0 {
		return f.Symbolic && bytes.IndexByte(trim(text), ' ') < 0
	}
	return !slices.ContainsFunc(f.Symbols, func(symbol string) bool { return utf8.RuneCountInString(symbol) > 1 })
}

func (l *list) header() *header { return numberedHeader(1) }

func (l *list) sample(int) [][]byte { return l.items }

func (l *list) start(r *reader, b binding) error {
	if len(r.columns) > 1 || b.sequence >= 0 || b.time >= 0 {
		return errors.New("gives one column of observations, and no times or sequence column")
	}
	l.sequence = r.grouping.start("")
	return r.keep(cells{names: l.header().namesFor(b, r.Fields), numbered: r.several, dialect: newDialect(r, b, ',', 1)})
}

func (l *list) step(r *reader, _ int) error {
	if l.position == len(l.items) {
		return io.EOF
	}
	row := l.items[l.position : l.position+1]
	l.position++
	if _, err := r.columns[0].add(row, 1, 1); err != nil {
		e := asError(err)
		e.Position = l.position
		return e
	}
	if r.cells != nil {
		r.cells.addLine(row)
	}
	r.added(l.sequence, 1)
	return nil
}
