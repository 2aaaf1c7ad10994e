package hmm

import (
	"errors"
	"fmt"
)

// A ModelError says which part of a model is not valid.
type ModelError struct {
	Part  string // as the model file names it, such as "transitions[1]" or "emissions[0].sd[2]"
	Cause string
}

func (e *ModelError) Error() string { return e.Part + ": " + e.Cause }

// within returns an error as a fault in a part of a model, or further inside it.
func within(part string, err error) error {
	if fault, ok := errors.AsType[*ModelError](err); ok {
		return &ModelError{part + "." + fault.Part, fault.Cause}
	}
	return &ModelError{part, err.Error()}
}

// A DataError says why data is malformed or does not suit a model.
type DataError struct {
	Column string // empty if no one column is at fault
	Row    int    // counted from 0 over all sequences; -1 if no one row is at fault
	Cause  string
}

func (e *DataError) Error() string {
	switch {
	case e.Row >= 0:
		return fmt.Sprintf("column %q, row %d: %s", e.Column, e.Row, e.Cause)
	case e.Column != "":
		return fmt.Sprintf("column %q %s", e.Column, e.Cause)
	}
	return e.Cause
}

// An ImpossibleError names a sequence that has probability 0 under the model, and the first
// position in it that no path explains. Both count from 0.
type ImpossibleError struct {
	Sequence, Position int
}

func (e *ImpossibleError) Error() string {
	return fmt.Sprintf("sequence %d has probability 0: no path explains position %d", e.Sequence, e.Position)
}
