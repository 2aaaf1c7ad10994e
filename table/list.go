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
// The commas may be left out where every symbol is one character. It has that name in errors.
func List(name, text string) Source {
	return Source{name, func(o *Options) (format, io.Closer, error) {
		items, err := splitList([]byte(text), o.Fields)
		return &list{items: items}, nil, err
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
	if !isCharacters(text, fields) {
		return newSplitter(strings.NewReader(""), ',').split(text)
	}
	spaceIsSymbol := len(fields) > 0 && slices.Contains(fields[0].Symbols, " ")
	characters := bytes.Split(text, nil)
	return slices.DeleteFunc(characters, func(c []byte) bool { return isSpace(c[0]) && !spaceIsSymbol }), nil
}

func isCharacters(text []byte, fields []hmm.Field) bool {
	switch {
	case bytes.IndexByte(text, ',') >= 0:
		return false
	case len(fields) == 0:
		return !isNumber(text)
	}
	isLong := func(symbol string) bool { return utf8.RuneCountInString(symbol) > 1 }
	return fields[0].Symbolic && !slices.ContainsFunc(fields[0].Symbols, isLong)
}

func (l *list) header() *header { return numberedHeader(1) }

func (l *list) kind(int) Kind {
	var values [][]byte
	for _, item := range l.items {
		if !isMissingNumber(trim(item)) {
			values = append(values, trim(item))
		}
	}
	return kindOf(values)
}

func (l *list) start(r *reader, b binding) error {
	if len(r.columns) > 1 || b.sequence >= 0 || b.time >= 0 {
		return errors.New("gives one column of observations, and no times or sequence column")
	}
	l.sequence = r.grouping.start("")
	return r.keep(cells{names: l.header().namesFor(b, r.Fields), numbered: r.several})
}

func (l *list) step(r *reader) error {
	if l.position == len(l.items) {
		return io.EOF
	}
	row := l.items[l.position : l.position+1]
	l.position++
	if err := r.columns[0].add(row[0]); err != nil {
		return &Error{Position: l.position, Err: err}
	}
	if r.cells != nil {
		r.cells.addRow(row)
	}
	r.added(l.sequence, 1)
	return nil
}
