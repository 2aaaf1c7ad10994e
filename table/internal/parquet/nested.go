package parquet

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-go/hmm/table/internal/frame"
)

const (
	nestedPageBytes = 64 << 10
	mismatch        = "the parts of a nested column disagree"
)

var nestedType = frame.Type{Form: frame.Cells, Origin: jsonStorage}

// A nested is a [pager] that puts the leaves of a list, a map or a struct together as JSON.
type nested struct {
	*source
	root    *node
	strands []strand
	unread  int64 // rows in the group
	page    frame.Column
	json    []byte
}

// A strand is a place among the values of a leaf.
type strand struct {
	*leaf
	at int
}

// more reports whether the chunk has a value at the place, and turns to its page.
func (s *strand) more() bool {
	if s.at == len(s.definitions) && s.unread > 0 {
		s.next()
		s.at = 0
	}
	return s.at < len(s.definitions)
}

func (s *source) newNested(root *node) *nested {
	n := &nested{source: s, root: root}
	n.addStrands(root)
	return n
}

func (n *nested) addStrands(field *node) {
	if field.isLeaf() {
		n.strands = append(n.strands, strand{leaf: n.newLeaf(field, new(levels))})
	} else if field.first == field.end {
		fail(errUnsupported, "a group with no fields")
	}
	for _, child := range field.children {
		n.addStrands(child)
	}
}

func (n *nested) strandsOf(field *node) []strand {
	return n.strands[field.first-n.root.first : field.end-n.root.first]
}

func (n *nested) begin(group *rowGroup) {
	n.unread = group.Rows
	for _, s := range n.strands {
		s.begin(group)
	}
}

func (n *nested) next() (*frame.Column, int) {
	n.page.Reset(nestedType)
	for n.unread > 0 && len(n.page.Text)+len(n.page.Ends) < nestedPageBytes {
		n.unread--
		n.json = n.json[:0]
		n.putField(n.root)
		if string(n.json) == "null" {
			n.memory.add(&n.page, frame.Missing, nil)
		} else {
			n.memory.add(&n.page, frame.Nested, n.json)
		}
		for k := range n.strands {
			s := &n.strands[k]
			expect(s.more() == (n.unread > 0) && (n.unread == 0 || s.repetitions[s.at] == 0), mismatch)
		}
	}
	return &n.page, len(n.page.Ends)
}

// skipAbsent reports whether a field is null or never repeats, and if so passes the mark that each
// of its leaves has for that.
func (n *nested) skipAbsent(field *node) (absent bool) {
	strands := n.strandsOf(field)
	for k := range strands {
		s := &strands[k]
		expect(s.more(), mismatch)
		lacks := s.definitions[s.at] < field.definition
		expect(k == 0 || lacks == absent, mismatch)
		if absent = lacks; absent {
			s.at++
		}
	}
	return absent
}

func (n *nested) putField(field *node) {
	switch {
	case field.isRepeated():
		n.putRepeated(field, "[", "]", n.putValue)
	case n.skipAbsent(field):
		n.put("null")
	default:
		n.putValue(field)
	}
}

func (n *nested) putRepeated(field *node, opening, closing string, putItem func(*node)) {
	n.put(opening)
	first := &n.strandsOf(field)[0]
	for more := !n.skipAbsent(field); more; {
		putItem(field)
		if more = first.more() && first.repetitions[first.at] == field.repetition; more {
			expect(!n.skipAbsent(field), mismatch)
			n.put(",")
		}
	}
	n.put(closing)
}

func (n *nested) putValue(field *node) {
	switch {
	case field.isLeaf():
		n.putCell(n.takeCell(field))
	case field.isList() && field.hasMiddleLevel():
		n.putRepeated(field.children[0], "[", "]", func(middle *node) { n.putField(middle.children[0]) })
	case field.isMap() && len(field.children[0].children) == 2 && field.children[0].children[0].isFlat():
		n.putRepeated(field.children[0], "{", "}", n.putEntry)
	case field.isList() || field.isMap():
		n.putField(field.children[0])
	default:
		before := "{"
		for _, child := range field.children {
			n.put(before)
			n.putQuoted([]byte(child.Name))
			n.put(":")
			n.putField(child)
			before = ","
		}
		n.put("}")
	}
}

func (n *nested) putEntry(entry *node) {
	n.putQuoted(n.takeCell(entry.children[0]).Text)
	n.put(":")
	n.putField(entry.children[1])
}

func (n *nested) takeCell(field *node) frame.Cell {
	s := &n.strandsOf(field)[0]
	s.at++
	return s.page.Cell(s.at-1, &n.text)
}

func (n *nested) putCell(cell frame.Cell) {
	switch {
	case cell.Kind == frame.Missing:
		n.put("null")
	case cell.Kind == frame.Bool, cell.Kind == frame.Number && !bytes.HasSuffix(cell.Text, []byte("Inf")):
		n.put(string(cell.Text))
	default:
		n.putQuoted(cell.Text)
	}
}

func (n *nested) put(text string) {
	n.json = append(grow(&n.memory, n.json, len(n.json)+len(text)), text...)
}

func (n *nested) putQuoted(text []byte) {
	room := grow(&n.memory, n.json, len(n.json)+len(text)+len(`""`))
	n.json, _ = jsontext.AppendQuote(room, text) // bytes that are not UTF-8 become U+FFFD
	n.memory.spend(int64(cap(n.json) - cap(room)))
}
