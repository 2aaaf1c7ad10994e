package modelfile

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// An Error is a fault at some place in a model file.
type Error struct {
	Line, Column int // from 1; a column is a character, as in an editor
	Err          error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d, column %d: %v", e.Line, e.Column, e.Err) }

func (e *Error) Unwrap() error { return e.Err }

func errorAt(text []byte, offset int, err error) error {
	before := text[:offset]
	return &Error{
		Line:   bytes.Count(before, []byte("\n")) + 1,
		Column: utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1,
		Err:    err,
	}
}
