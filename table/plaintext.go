package table

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode"
	"unicode/utf8"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// plainText reads a sequence a line, token by token, so that a line may have any length.
type plainText struct {
	text   *bufio.Reader
	tokens Tokens
	first  [][]byte

	keepsSpaces    bool
	indent         []rune // spaces before a line's first token, which count only if there is one
	line, position int
	current        *sequence // nil until the line has a token
	token          []byte
}

func newPlainText(text *bufio.Reader, start []byte, tokens Tokens) *plainText {
	p := &plainText{text: text, tokens: tokens, line: 1, first: [][]byte{[]byte("a")}}
	if tokens == Words {
		p.first = bytes.Fields(bytes.Clone(start[:min(len(start), 4096)]))
	}
	return p
}

func (p *plainText) header() *header     { return madeUpHeader(fastaColumn) }
func (p *plainText) sample(int) [][]byte { return p.first }

func (p *plainText) start(r *reader, b binding) error {
	if len(r.columns) > 1 || b.sequence >= 0 || b.time >= 0 {
		return errors.New("is read as plain text, which gives one column, and no times or sequence column")
	}
	r.readLiterally()
	if c := r.columns[0]; c.alphabet != nil {
		p.keepsSpaces = p.tokens == Characters && (c.alphabet.open || c.alphabet.lists(" "))
	} else if c.notation.mark == 0 {
		c.notation.mark = decimalMark(p.first)
	}
	return r.keep(cells{names: p.header().namesFor(b, r.Fields), numbered: true, positioned: true})
}

// step reads up to the end of a token or of a line.
func (p *plainText) step(r *reader, _ int) error {
	for p.token = p.token[:0]; len(p.token) <= MaxLine; {
		c, size, err := p.text.ReadRune()
		switch isSpace := unicode.IsSpace(c); {
		case err != nil && err != io.EOF:
			return unreadable(err)
		case len(p.token) > 0 && (isSpace || err != nil):
			p.text.UnreadRune()
			return p.add(r, p.token)
		case err != nil:
			return err
		case c == utf8.RuneError && size == 1:
			return &Error{Line: p.line, Err: errors.New("is not UTF-8"), Option: "Encoding"}
		case c == '\n':
			p.line, p.position, p.current, p.indent = p.line+1, 0, nil, p.indent[:0]
			r.grouping.finish()
			return nil
		case isSpace && !p.keepsSpaces:
			return nil
		case isSpace && p.current == nil:
			if p.indent = append(p.indent, c); len(p.indent) > MaxLine {
				return &Error{Line: p.line, Err: errLongLine}
			}
		default:
			if p.token = utf8.AppendRune(p.token, c); p.tokens == Characters {
				return p.add(r, p.token)
			}
		}
	}
	return &Error{Line: p.line, Err: errors.New("has a word that " + errLongLine.Error())}
}

func (p *plainText) add(r *reader, token []byte) error {
	if p.current == nil {
		p.current, _ = r.startRecord(nil)
		for _, space := range p.indent {
			if err := p.add(r, utf8.AppendRune(nil, space)); err != nil {
				return err
			}
		}
	}
	cell := [1]frame.Cell{{Kind: frame.Text, Text: token}}
	p.position++
	if err := r.columns[0].addCell(cell[0]); err != nil {
		e := inCell(p.line, "", err)
		e.Position = p.position
		return e
	}
	if r.added(p.current, 1); r.cells != nil {
		r.cells.addTyped(cell[:])
	}
	return nil
}
