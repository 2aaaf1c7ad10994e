package table

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table/internal/frame"
)

// An Error says where in the input something is wrong. Parts that do not apply are zero.
type Error struct {
	Source   string
	Line     int    // in a text, counted from 1
	Row      int    // in a file that has no lines, counted from 1
	Sequence string // its name
	Position int    // in the sequence, counted from 1
	Column   string
	Err      error

	// Option names the field of [Options], such as "Decimal", that may put it right.
	Option string
}

func (e *Error) Error() string {
	place := e.Source
	if e.Line > 0 {
		place += fmt.Sprintf(", line %d", e.Line)
	}
	if e.Row > 0 {
		place += fmt.Sprintf(", row %d", e.Row)
	}
	if e.Sequence != "" {
		place += ", sequence " + quote(e.Sequence)
	}
	if e.Position > 0 {
		place += fmt.Sprintf(", position %d", e.Position)
	}
	if e.Column != "" {
		place += ", column " + quote(e.Column)
	}
	return place + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// settledBy returns an error that an option may put right.
func settledBy(option, format string, args ...any) *Error {
	return &Error{Err: fmt.Errorf(format, args...), Option: option}
}

// asError returns an error as an [Error] that can be told more of its place.
func asError(err error) *Error {
	switch e := err.(type) {
	case *Error:
		return e
	case *frame.Error:
		return &Error{Row: e.Row, Column: e.Column, Err: e.Err}
	}
	return &Error{Err: err}
}

func inCell(line int, column string, err error) *Error {
	e := asError(err)
	e.Line, e.Column = line, column
	return e
}

// Explain turns an [hmm.DataError] or [hmm.ImpossibleError] about t.Data into an [Error] that
// points into the input. It returns other errors as they are.
func (t *Table) Explain(err error) error {
	if e, ok := errors.AsType[*hmm.ImpossibleError](err); ok {
		start, _ := t.Data.Span(e.Sequence)
		at := t.locate(start + e.Position)
		at.Sequence, at.Position = t.Sequences[e.Sequence].Name, t.Sequences[e.Sequence].Start+e.Position+1
		at.Err = reworded{e, "no path explains this row, so the sequence has probability 0"}
		return at
	}
	e, ok := errors.AsType[*hmm.DataError](err)
	if !ok {
		return err
	}
	if e.Row < 0 {
		source := t.origins[0].Source
		if len(t.origins) > 1 {
			source += fmt.Sprintf(" and %d more", len(t.origins)-1)
		}
		return &Error{Source: source, Err: err}
	}
	at := t.locate(e.Row)
	at.Column, at.Err = e.Column, reworded{e, e.Cause}
	return at
}

// reworded hides the message of an error that counts rows as Go does, and not as the file does.
type reworded struct {
	cause   error
	message string
}

func (r reworded) Error() string { return r.message }
func (r reworded) Unwrap() error { return r.cause }

// An origin says that the input's rows from Row on come from a source.
type origin struct {
	Source string
	Row    int
	Jumps  []jump // empty if the source has no line for each row
	NoText bool   // what are counted as lines are rows
}

func (o origin) name(e *Error) *Error {
	if e.Source = o.Source; o.NoText && e.Line > 0 {
		e.Line, e.Row = 0, e.Line
	}
	return e
}

// A jump gives the line of a row that does not stand right below the row before it.
type jump struct{ Row, Line int }

// locate returns the place in the input of a row of t.Data.
func (t *Table) locate(row int) *Error {
	input := row
	if t.order != nil {
		input = slices.Index(t.order, int32(row))
	}
	o := t.origins[sort.Search(len(t.origins), func(k int) bool { return t.origins[k].Row > input })-1]
	if len(o.Jumps) == 0 {
		sequence, position := t.Data.Locate(row)
		return &Error{Source: o.Source, Sequence: t.Sequences[sequence].Name, Position: t.Sequences[sequence].Start + position + 1}
	}
	j := o.Jumps[sort.Search(len(o.Jumps), func(k int) bool { return o.Jumps[k].Row > input })-1]
	return o.name(&Error{Line: j.Line + input - j.Row})
}

// quote makes text from the input fit for a message: short, and free of control characters.
func quote[T string | []byte](text T) string {
	const most = 80
	if len(text) > most {
		return fmt.Sprintf("%q...", strings.ToValidUTF8(string(text[:most]), ""))
	}
	return fmt.Sprintf("%q", text)
}

func quoteAll(names []string) string {
	const most = 30
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
