// Package table reads files into [hmm.Data], and writes their rows back with results beside them.
//
// It reads delimited text, JSON Lines, Parquet, xlsx, npy, FASTA and CoNLL-U, plain or compressed with
// gzip or zstd, and knows them by their content. It also reads plain text as characters or words.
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

// A Table is data together with where it came from.
type Table struct {
	Data      *hmm.Data
	Sequences []Sequence // one for each sequence of Data

	// Finished says that sequences with an Index below it have no rows in later loads.
	Finished int

	order   []int32 // for each row of the input, its row in Data; nil where they are the same
	origins []origin
	cells   *cells
	conllu  *conlluText
	times   *timeTexts
	bytes   int64
}

// A Sequence identifies a sequence across loads.
type Sequence struct {
	Name  string // its value in the sequence column, its FASTA id or sent_id, or else Index+1
	Index int    // counted from 0 over all sources, in order of first appearance
	Start int    // how many rows of it earlier loads had
	Named bool   // its name is not just that number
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
		if o.Live && o.Time == "" {
			r.live = &live{yield: yield}
		}
		for {
			t, err := r.load(ctx, o.Time == "")
			if r.live != nil && (r.live.stopped || err != nil && !r.handOver()) || !yield(t, err) || err != nil || len(r.sources) == 0 {
				return
			}
		}
	}
}

// Bytes returns about how much memory the table holds.
func (t *Table) Bytes() int64 { return t.bytes }

// Reordered reports whether Data has the rows in another order than the input, because they were
// sorted by time or grouped into sequences.
func (t *Table) Reordered() bool { return t.order != nil }

// InputOrder yields the sequence and the position that each row of the input has in Data.
func (t *Table) InputOrder() iter.Seq2[int, int] {
	return func(yield func(sequence, position int) bool) {
		var at place
		for row := range t.Data.Rows() {
			if !yield(at.of(t, row)) {
				return
			}
		}
	}
}

// A place finds rows of the input in Data. It remembers the last sequence, which most rows share.
type place struct{ sequence, start, end int }

func (p *place) of(t *Table, row int) (sequence, position int) {
	if row = t.dataRow(row); row < p.start || row >= p.end {
		p.sequence, _ = t.Data.Locate(row)
		p.start, p.end = t.Data.Span(p.sequence)
	}
	return p.sequence, row - p.start
}

func (t *Table) dataRow(row int) int {
	if t.order != nil {
		return int(t.order[row])
	}
	return row
}
