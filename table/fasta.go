package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	fastaColumn = "symbol"
	nucleotides = "ACGTURYSWKMBDHVN-." // the IUPAC codes
	residues    = "ABCDEFGHIJKLMNOPQRSTUVWXYZ*-."
)

// fasta reads FASTA in pieces, since one record, or even one line, may not fit in memory.
type fasta struct {
	lines
	isDNA   bool
	codes   [256]int32 // by letter; unseen until it first occurs
	current *sequence
}

func isFASTA(start []byte) bool {
	for line := range bytes.Lines(start) {
		if line = bytes.TrimSpace(line); len(line) > 0 && !isFASTAComment(line) {
			return line[0] == '>'
		}
	}
	return false
}

func isFASTAComment(line []byte) bool { return line[0] == ';' || line[0] == '#' }

func newFASTA(text *bufio.Reader, start []byte) *fasta {
	f := &fasta{text: text, isDNA: true}
	for line := range bytes.Lines(start) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '>' && !isFASTAComment(line) {
			f.isDNA = f.isDNA && areNucleotides(string(line))
		}
	}
	for c := range f.codes {
		f.codes[c] = unseen
	}
	return f
}

func areNucleotides(letters string) bool {
	return strings.Trim(strings.ToUpper(letters), nucleotides+" \t") == ""
}

func (f *fasta) header() *header     { return madeUpHeader(fastaColumn) }
func (f *fasta) sample(int) [][]byte { return [][]byte{[]byte("A")} } // letters, whatever they are

func (f *fasta) start(r *reader, b binding) error {
	a := r.columns[0].alphabet
	if a == nil || len(r.columns) > 1 || b.sequence >= 0 || b.time >= 0 {
		return errors.New("is FASTA, which gives one column of symbols, and no numbers, times or sequence column")
	}
	if !a.open {
		f.isDNA = areNucleotides(strings.Join(a.symbols, ""))
	}
	return r.keep(cells{names: f.header().namesFor(b, r.Fields), numbered: true, positioned: true})
}

func (f *fasta) step(r *reader, _ int) error {
	continued := f.inside
	piece, err := f.piece()
	if piece = trim(piece); err != nil || len(piece) == 0 {
		return err
	}
	if !continued && (piece[0] == '>' || isFASTAComment(piece)) {
		return f.title(r, piece)
	}
	if bytes.IndexByte(piece, ' ') >= 0 || bytes.IndexByte(piece, '\t') >= 0 {
		piece = bytes.Join(bytes.Fields(piece), nil)
	}
	if f.current == nil {
		return nil // only white space can come before the first title
	}
	c := r.columns[0]
	codes := c.codes.extend(len(piece))
	for k, letter := range piece {
		if f.codes[letter] == unseen {
			if f.codes[letter], err = f.code(c.alphabet, letter); err != nil {
				e := inCell(f.number, "", err)
				e.Sequence = f.current.Name
				return e
			}
		}
		codes[k] = f.codes[letter]
	}
	if r.cells != nil {
		r.cells.addLetters(piece)
	}
	r.added(f.current, len(piece))
	return nil
}

// title reads the rest of a title, which starts a sequence, or of a comment.
func (f *fasta) title(r *reader, first []byte) error {
	line, err := f.complete(first)
	if err != nil || line[0] != '>' {
		return err
	}
	id := trim(line[1:])
	if end := bytes.IndexFunc(id, unicode.IsSpace); end >= 0 {
		id = id[:end]
	}
	if f.current, err = r.startRecord(id); err != nil {
		return inCell(f.number, "", err)
	}
	f.current.FASTA = true
	r.added(f.current, 0)
	return nil
}

func (f *fasta) code(a *alphabet, letter byte) (int32, error) {
	upper, lower := string(unicode.ToUpper(rune(letter))), string(unicode.ToLower(rune(letter)))
	if letter < utf8.RuneSelf {
		for _, symbol := range []string{string(rune(letter)), upper, lower} {
			if a.lists(symbol) && (!a.open || symbol == upper) {
				return a.code([]byte(symbol))
			}
		}
	}
	switch {
	case letter >= utf8.RuneSelf || !strings.Contains(residues, upper):
		return 0, fmt.Errorf("%s is not a letter of a FASTA sequence", quote([]byte{letter}))
	case upper == "N" && f.isDNA:
		return missing, nil
	}
	return a.code([]byte(upper))
}
