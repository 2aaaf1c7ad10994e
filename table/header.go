package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm"
)

// A header finds columns by name.
type header struct {
	names  []string
	folded map[string][]int
	madeUp bool // the source has no column names of its own
}

func newHeader(names []string) *header {
	h := &header{folded: make(map[string][]int, len(names))}
	for _, name := range names {
		h.add(name)
	}
	return h
}

func (h *header) add(name string) {
	column := len(h.names)
	h.names = append(h.names, name)
	key := fold(h.label(column))
	h.folded[key] = append(h.folded[key], column)
}

// label returns the name by which a column is found and spoken of.
func (h *header) label(column int) string {
	if strings.TrimSpace(h.names[column]) == "" {
		return unnamed(column)
	}
	return h.names[column]
}

func (h *header) labels() []string {
	labels := make([]string, len(h.names))
	for k := range labels {
		labels[k] = h.label(k)
	}
	return labels
}

// unnamed is what pandas calls a column that has no name.
func unnamed(column int) string { return "Unnamed: " + strconv.Itoa(column) }

func madeUpHeader(names ...string) *header {
	h := newHeader(names)
	h.madeUp = true
	return h
}

// numberedHeader returns the names x1, x2, ...
func numberedHeader(width int) *header {
	names := make([]string, width)
	for k := range names {
		names[k] = "x" + strconv.Itoa(k+1)
	}
	return madeUpHeader(names...)
}

// fold drops what does not tell names apart: letter case, padding, and the mark of a comment.
func fold(name string) string {
	return strings.ToLower(strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(name), "#")))
}

func (h *header) matches(name string) []int {
	if found := h.folded[fold(name)]; found != nil {
		return found
	}
	return h.folded[fold(inert(name))]
}

func (h *header) has(name string) bool { return h.matches(name) != nil }

func (h *header) find(name string) (int, error) {
	found := h.matches(name)
	if found == nil {
		e := &Error{Err: fmt.Errorf("has no column %s; its columns are %s", quote(name), quoteAll(h.labels()))}
		if name == "x1" && !h.madeUp {
			e.Option = "Header"
		}
		return 0, e
	}
	if len(found) > 1 {
		found = slices.DeleteFunc(slices.Clone(found), func(k int) bool { return strings.TrimSpace(h.names[k]) != name })
	}
	if len(found) != 1 {
		return 0, fmt.Errorf("has more than one column named %s", quote(name))
	}
	return found[0], nil
}

// A binding says which column of a source serves which purpose.
type binding struct {
	fields         []int
	sequence, time int // -1 for none
	spare          int // how many columns were left over when the fields took them in order
}

// keys binds the sequence and time columns.
func (h *header) keys(o *Options) (b binding, err error) {
	b.sequence, b.time = -1, -1
	if o.Sequence != "" && (h.has(o.Sequence) || !o.SequenceOptional) {
		if b.sequence, err = h.find(o.Sequence); err != nil {
			return b, err
		}
	}
	if o.Time != "" {
		b.time, err = h.find(o.Time)
	}
	return b, err
}

func (b binding) isKey(column int) bool { return column == b.sequence || column == b.time }

// bindFields finds each field by name or, failing that in a source without names, in order.
func (h *header) bindFields(b *binding, fields []hmm.Field) error {
	named := func(f hmm.Field) bool { return h.has(f.Column) }
	if h.madeUp && !slices.ContainsFunc(fields, named) {
		for k := range h.names {
			if !b.isKey(k) {
				b.fields = append(b.fields, k)
			}
		}
		if b.spare = len(b.fields) - len(fields); b.spare < 0 {
			return fmt.Errorf("has no column names and only %d of the %d columns that the model reads", len(b.fields), len(fields))
		}
		b.fields = b.fields[:len(fields)]
		return nil
	}
	for _, f := range fields {
		k, err := h.find(f.Column)
		if err != nil {
			return err
		}
		b.fields = append(b.fields, k)
	}
	return nil
}

// namesFor returns the names to write: made-up ones give way to the fields', so that it reads back.
func (h *header) namesFor(b binding, fields []hmm.Field) []string {
	names := slices.Clone(h.names)
	for k := 0; h.madeUp && k < len(fields); k++ {
		names[b.fields[k]] = fields[k].Column
	}
	return names
}

// FreeName returns a name for a new column beside those that are taken: the first of the choices
// that is free, or else the last with a number after it.
func FreeName(taken []string, choice string, more ...string) string {
	return newHeader(taken).freeName(choice, more...)
}

func (h *header) freeName(name string, more ...string) string {
	for ; h.has(name) && len(more) > 0; more = more[1:] {
		name = more[0]
	}
	free := name
	for number := 2; h.has(free); number++ {
		free = name + "_" + strconv.Itoa(number)
	}
	return free
}

// claim adds a column under the free name that is nearest to this one.
func (h *header) claim(name string) string {
	name = h.freeName(name)
	h.add(name)
	return name
}
