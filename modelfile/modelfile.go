// Package modelfile reads and writes models as JSON that people can also write by hand.
// docs/model-file.md describes the format.
package modelfile

import (
	"errors"
	"fmt"
	"io"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/fit"
)

// MaxBytes is the size of the largest model file. A dense chain of [hmm.MaxStates] states fits at
// full precision.
const MaxBytes = 512 << 20

// ErrTooLarge is the error for a file of more than [MaxBytes].
var ErrTooLarge = fmt.Errorf("a model file may be at most %d MiB", MaxBytes>>20)

// A File is what a model file holds.
type File struct {
	Model    *hmm.Model
	Sequence string      // the column that groups rows into sequences, if any
	Missing  []string    // further texts that stand for a missing value in the data
	Labels   string      // the column whose labels the states were learnt from, if any
	Class    string      // the class that it was fitted to, if any
	Fit      *fit.Report // how the model was fitted, if it was
}

// Read reads a model file in UTF-8, or in UTF-16 with a byte-order mark. A fault in the text is an
// [*Error], which wraps an [*hmm.ModelError] unless the text is not JSON at all.
func Read(r io.Reader) (*File, error) {
	text, err := readJSON(r, MaxBytes)
	if err != nil {
		return nil, err
	}
	doc, err := readDocument(newDecoder(text, 0))
	if err != nil {
		return nil, err
	}
	model, err := hmm.New(doc.chain.public(doc.states), doc.emissions...)
	if err == nil && doc.states != nil {
		model, err = model.WithStates(doc.states...)
	}
	if fault, ok := errors.AsType[*hmm.ModelError](err); ok {
		return nil, errorAt(text, offsetOf(text, fault.Part), err)
	}
	if err != nil {
		return nil, err
	}
	return &File{Model: model, Sequence: doc.sequence, Missing: doc.missing, Labels: doc.labels, Class: doc.class, Fit: doc.fit}, nil
}

// Write writes a file from which [Read] gets back every bit. If there is no such file, as for an
// emission of the caller's own type, it writes nothing and returns an error.
func Write(w io.Writer, f *File) error {
	if f == nil || f.Model == nil {
		return errors.New("there is no model to write")
	}
	chain, err := chainOf(f.Model.Chain(), f.Model.States())
	if err != nil {
		return err
	}
	e := encoder{limit: MaxBytes}
	doc := document{format, f.Model.States(), f.Sequence, f.Missing, f.Labels, f.Class, chain, f.Model.Emissions(), f.Fit}
	doc.members().write(&e)
	e.newline()
	if e.err != nil {
		return e.err
	}
	_, err = w.Write(e.text)
	return err
}
