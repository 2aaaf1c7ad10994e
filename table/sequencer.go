package table

import (
	"errors"
	"io"
	"unicode/utf8"
)

// A sequencer puts the rows of a table into sequences, and follows their times.
type sequencer struct {
	binding
	head   *header
	clock  *clock // nil if no column has dates
	footer footer

	current *sequence
	first   int // the index of the source's first sequence
	groups  map[string]*sequence
}

func (s *sequencer) header() *header { return s.head }

// begin prepares for a source's rows, whose cells are kept as c describes.
func (s *sequencer) begin(r *reader, b binding, c cells) error {
	s.binding, s.first, s.groups = b, r.grouping.started, map[string]*sequence{}
	s.clock = newClock(r, s.head, b)
	s.footer = newFooter(r, b)
	if b.spare > 0 {
		r.warn(0, settledBy("", "has no header, so the model reads the first %d of its %d columns", len(b.fields), len(b.fields)+b.spare))
	}
	if b.sequence < 0 && r.Sequence != "" {
		r.warn(0, settledBy("", "has no column %s, so it is read as one sequence", quote(r.Sequence)))
	}
	if b.sequence < 0 {
		s.current = r.grouping.start("")
	}
	c.names, c.numbered = s.head.namesFor(b, r.Fields), r.several && b.sequence < 0
	return r.keep(c)
}

// enter makes the sequence of that name the current one.
func (s *sequencer) enter(r *reader, name []byte, line int) error {
	if name = trim(name); s.current != nil && s.current.Name == string(name) {
		return nil
	}
	if s.current = s.groups[string(name)]; s.current != nil {
		return nil
	}
	switch column := s.head.label(s.sequence); {
	case len(name) == 0:
		return inCell(line, column, errors.New("is empty, so the row is in no sequence"))
	case !utf8.Valid(name):
		return inCell(line, column, notUTF8(name))
	}
	s.current = r.grouping.start(string(name))
	s.groups[s.current.Name] = s.current
	r.memory.source += int64(len(name)) + entryBytes
	return nil
}

// tick takes the clock's cell of a row in the current sequence.
func (s *sequencer) tick(cell []byte, line int) error {
	return s.clock.tick(cell, s.current.Index-s.first, line)
}

// end passes on the error that ended the rows. If that is their true end, it hands over the times.
func (s *sequencer) end(r *reader, err error) error {
	if err != io.EOF || s.time < 0 {
		return err
	}
	times, err := s.clock.moments()
	if err != nil {
		return err
	}
	if r.times == nil {
		r.times = times
	} else {
		r.times = append(r.times, times...)
	}
	return io.EOF
}
