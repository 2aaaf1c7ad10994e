// Package table reads files into [hmm.Data], and writes their rows back with results beside them.
//
// It reads delimited text and FASTA, plain or gzip-compressed, and knows them by their content.
// Where a file can be read in two ways, the result is an [Error] or a warning, not a guess.
package table

import (
	"context"
	"iter"
	"math"

	"github.com/trellis-go/hmm"
)

// Input past one of these limits is refused. A column has at most [hmm.MaxSymbols] symbols.
const (
	MaxLine       = 4 << 20       // bytes in a row of a table, or in the title of a FASTA record
	MaxColumns    = 1 << 17       // cells in a row
	MaxRows       = math.MaxInt32 // rows in memory at once
	DefaultMemory = 16 << 30      // bytes in memory at once, unless Options.Memory is set
)

// The size of a load depends on the fields alone, so that results do not vary from run to run.
const (
	loadValues    = 1 << 20
	minLoadRows   = 1 << 14
	loadSequences = 1 << 16
)

// Options says what to read.
type Options struct {
	// Fields are the columns to read, as from [hmm.Model.Fields]. A symbolic field that lists no
	// symbols takes any.
	Fields []hmm.Field

	// Choose picks the fields if Fields is empty. It is given the first source's columns, without
	// row numbers and without those that Sequence and Time name.
	Choose func([]Column) ([]hmm.Field, error)

	Sequence         string // the column whose values group rows into sequences
	SequenceOptional bool   // a source without that column is one sequence, not an error
	Time             string // the column of dates or numbers by which each sequence is sorted
	UnknownMissing   bool   // a symbol that its field does not list is missing, not an error
	KeepCells        bool   // keep the input's cells for [Table.NewWriter]
	Memory           int64  // the most bytes to hold; 0 means DefaultMemory

	// Warn, if set, is told of a reading that the user may not expect.
	Warn func(message string)
}

// A Table is data together with where it came from.
type Table struct {
	Data      *hmm.Data
	Sequences []Sequence // one for each sequence of Data

	// Finished says that sequences with an Index below it have no rows in later loads.
	Finished int

	order   []int32 // for each row of the input, its row in Data; nil where they are the same
	origins []origin
	cells   *cells
}

// A Sequence identifies a sequence across loads.
type Sequence struct {
	Name  string // its value in the sequence column, its FASTA id, or else Index+1
	Index int    // counted from 0 over all sources, in order of first appearance
	FASTA bool   // it is a record of that format
}

// Read reads all of the sources. Each source starts a new sequence.
func Read(ctx context.Context, o Options, sources ...Source) (*Table, error) {
	r := newReader(o, sources)
	defer r.close()
	return r.load(ctx, false)
}

// Loads reads the sources about a million values at a time, for [hmm.Model.Feed]. A sequence may
// go on from one load to later ones. With Options.Time there is one load, since sorting needs
// every row. An error ends the iteration.
func Loads(ctx context.Context, o Options, sources ...Source) iter.Seq2[*Table, error] {
	return func(yield func(*Table, error) bool) {
		r := newReader(o, sources)
		defer r.close()
		for {
			t, err := r.load(ctx, o.Time == "")
			if !yield(t, err) || err != nil || len(r.sources) == 0 {
				return
			}
		}
	}
}

// Reordered reports whether Data has the rows in another order than the input, because they were
// sorted by time or grouped into sequences.
func (t *Table) Reordered() bool { return t.order != nil }
