package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"github.com/trellis-go/hmm/table/internal/frame"
)

var conlluColumns = []string{"id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"}

const conlluID, conlluForm, conlluLemma, conlluHead = 0, 1, 2, 6

// conllu reads the format of Universal Dependencies: a word a line, and a blank line after each sentence.
type conllu struct {
	lookahead
	text   *splitter
	cells  []frame.Cell
	words  int    // of the sentence so far
	name   []byte // of the sentence to come
	open   bool   // a blank line has yet to end the sentence
	fields []int

	kept    *conlluText // may be nil
	current *sequence
	onEnd   func() // of a sentence
}

// conlluStart is comments, and then a first word. Its features tell it from a table of ten numbers.
var conlluStart = regexp.MustCompile(`^\s*(#.*\n\s*)*(1|1-\d+|0\.1)(\t[^\t\n]*){4}\t(_|[^\t\n]+=[^\t\n]+)\t(_|\d+)\t`)

func isCoNLLU(start []byte) bool { return conlluStart.Match(start) }

func newCoNLLU(r *reader, text *bufio.Reader) (format, error) {
	c := &conllu{text: newSplitter(text, '\t'), kept: r.conllu, onEnd: func() {}}
	c.read = c.readWord
	return c, c.fill(r.headRows(func([]byte) bool { return false }))
}

func (c *conllu) header() *header { return newHeader(conlluColumns) }

// readWord gives the first word of a sentence one more cell: the sentence's name.
func (c *conllu) readWord() (typedRow, error) {
	for {
		line, err := c.text.next()
		if err != nil {
			c.kept.endSentence()
			return typedRow{}, err
		}
		switch c.kept.add(line); {
		case len(trim(line)) == 0:
			c.words, c.open = 0, false
			c.onEnd()
			continue
		case line[0] == '#':
			if key, value, _ := bytes.Cut(line[1:], []byte("=")); string(trim(key)) == "sent_id" {
				c.name = append(c.name[:0], trim(value)...)
			}
			c.open = true
			continue
		}
		c.text.cut(line)
		switch cells := c.text.cells; {
		case len(cells) != len(conlluColumns):
			err = fmt.Errorf("has %d fields, but a word of CoNLL-U has 10 with tabs between them", len(cells))
		case bytes.ContainsAny(cells[conlluID], "-."): // a range of words, or an empty node
			c.open = true
			continue
		case string(cells[conlluID]) != strconv.Itoa(c.words+1):
			err = fmt.Errorf("has the id %s, but is word %d of its sentence; a word or a blank line may be lost", quote(cells[conlluID]), c.words+1)
		default:
			c.kept.markWord(line)
			return c.word(cells), nil
		}
		return typedRow{}, &Error{Line: c.text.number, Err: err}
	}
}

func (c *conllu) word(fields [][]byte) typedRow {
	c.cells = c.cells[:0]
	for k, field := range fields {
		kind := frame.Text
		if k == conlluID || k == conlluHead && isPlainWhole(field) {
			kind = frame.Number
		}
		c.cells = append(c.cells, frame.Cell{Kind: kind, Text: field})
	}
	if c.words, c.open = c.words+1, true; c.words == 1 {
		c.cells, c.name = append(c.cells, frame.Cell{Text: c.name}), c.name[:0]
	}
	return typedRow{c.cells, c.text.number}
}

func (c *conllu) start(r *reader, b binding) error {
	if b.sequence >= 0 || b.time >= 0 {
		return errors.New("is CoNLL-U, whose sequences are its sentences, so it takes no times or sequence column")
	}
	c.fields, c.onEnd = b.fields, r.grouping.finish
	r.readLiterally()
	return r.keep(cells{names: conlluColumns, numbered: true})
}

func (c *conllu) step(r *reader, _ int) (err error) {
	row, err := c.next()
	if err == io.EOF && c.open {
		r.warn(c.text.number, errors.New("no blank line follows the last sentence, so the file may be cut short"))
	}
	if err != nil {
		return err
	}
	if width := len(conlluColumns); len(row.cells) > width {
		if c.current, err = r.startRecord(row.cells[width].Text); err != nil {
			return inCell(row.line, "", err)
		}
		row.cells = row.cells[:width]
	}
	for k, column := range c.fields {
		cell := row.cells[column]
		if isUnspecified(row.cells, column) {
			cell = frame.Cell{}
		}
		if err := r.columns[k].addCell(cell); err != nil {
			return inCell(row.line, r.columns[k].name, err)
		}
	}
	err = r.addRow(row, nil)
	r.added(c.current, 1)
	return err
}

// isUnspecified knows the underscore that stands for no value. A word may itself be an underscore.
func isUnspecified(cells []frame.Cell, column int) bool {
	isUnderscore := func(column int) bool { return string(cells[column].Text) == "_" }
	return isUnderscore(column) && column != conlluForm && (column != conlluLemma || !isUnderscore(conlluForm))
}
