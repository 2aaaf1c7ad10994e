package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trellis-go/hmm"
)

// conlluText is every line of the input, to write it again.
type conlluText struct {
	text  []byte
	words []int // where each one's line starts
	held  *int64
}

// add does nothing if the text is not kept.
func (c *conlluText) add(line []byte) {
	if c != nil {
		c.text = append(append(c.text, line...), '\n')
		*c.held += 2 * int64(len(line)+9) // with what append leaves behind
	}
}

// markWord marks the line that was just added.
func (c *conlluText) markWord(line []byte) {
	if c != nil {
		c.words = append(c.words, len(c.text)-len(line)-1)
	}
}

// endSentence adds the blank line that a source may lack at its end.
func (c *conlluText) endSentence() {
	if c != nil && !bytes.HasSuffix(c.text, []byte("\n\n")) {
		c.add(nil)
	}
}

// CoNLLUFields returns the fields of a word that can take its state.
func CoNLLUFields() []string { return slices.Clone(conlluColumns[conlluLemma:]) }

// WriteCoNLLU writes the input again, with the name of each word's state in one of the [CoNLLUFields]. The table
// must have been read with Options.KeepCoNLLU. If name ends in .gz or .zst, the text is compressed.
func (t *Table) WriteCoNLLU(w io.Writer, name, field string, states []string, paths []hmm.Path) error {
	at := slices.Index(conlluColumns, fold(field))
	switch k := slices.IndexFunc(states, func(state string) bool { return strings.ContainsAny(state, "\t\r\n") }); {
	case t.conllu == nil || len(t.conllu.words) != t.Data.Rows() || len(paths) != t.Data.Len():
		return errors.New("table: writing CoNLL-U needs all of it, read with Options.KeepCoNLLU, and a path for each sentence")
	case at < conlluLemma:
		return fmt.Errorf("CoNLL-U has no field %s for states; they can go in %s", quote(field), quoteAll(CoNLLUFields()))
	case k >= 0:
		return fmt.Errorf("CoNLL-U cannot hold the state %s, which has a tab or a line end", quote(states[k]))
	}
	o, _ := newOutput(name) // of which only the compression counts
	o.compress(w)
	to, text, written := bufio.NewWriter(o.to), t.conllu.text, 0
	for s, path := range paths {
		first, _ := t.Data.Span(s)
		for position, state := range path.States {
			start := t.conllu.words[first+position]
			for range at {
				start += bytes.IndexByte(text[start:], '\t') + 1
			}
			to.Write(text[written:start]) // the writer keeps its error
			to.WriteString(states[state])
			written = start + bytes.IndexAny(text[start:], "\t\n")
		}
	}
	to.Write(text[written:])
	return cmp.Or(to.Flush(), o.close(false))
}
