package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/trellis-go/hmm"
)

// An Input is what a fit learns from.
type Input interface{ *hmm.Data | *Corpus }

// Shards is data in parts that need not be in one memory, or on one machine. Each has whole sequences,
// and all have the same columns.
type Shards interface {
	// Ask gives the query to each shard by [Query.Answer], and adds the answers up in the shards' order.
	// Several goroutines may call it at once.
	Ask(ctx context.Context, q *Query, threads int) (*Answer, error)
}

// A Corpus is data that is in one piece, or in [Shards].
type Corpus struct {
	shards          Shards    // nil for one piece
	data            *hmm.Data // that piece, or a survey of the shards
	rows, sequences int
	present         map[string]int // in shards, the rows that have a symbol in each column
	memory          int64

	// Unless from is nil, data has a sequence for each of these picks from there.
	from  *Corpus
	picks []pick
}

// Whole returns the corpus of data that is in one piece.
func Whole(d *hmm.Data) *Corpus { return &Corpus{data: d, rows: d.Rows(), sequences: d.Len()} }

// Survey goes through the shards twice, and returns them as a corpus. Threads is as in [Options]. A fit
// refuses to take a sample that needs more bytes than memory, unless that is 0.
func Survey(ctx context.Context, shards Shards, threads int, memory int64) (*Corpus, error) {
	c, threads := &Corpus{shards: shards, memory: memory}, cmp.Or(threads, runtime.GOMAXPROCS(0))
	outline, err := c.ask(ctx, &Query{Kind: outlining}, threads)
	if err != nil {
		return nil, err
	}
	c.rows, c.sequences, c.present = outline.Rows, outline.Sequences, outline.Present
	survey, err := c.excerpt(ctx, outline.picks(), threads)
	if err != nil {
		return nil, err
	}
	c.data, c.from, c.picks = survey.data, c, survey.picks
	return c, nil
}

func corpusOf[D Input](d D) *Corpus {
	if c, ok := any(d).(*Corpus); ok && c != nil {
		return c
	}
	data, _ := any(d).(*hmm.Data)
	return Whole(data)
}

// Rows returns the number of rows in all sequences together.
func (c *Corpus) Rows() int { return c.rows }

// Len returns the number of sequences.
func (c *Corpus) Len() int { return c.sequences }

// Specimen returns all rows of one piece. Of shards it has a sample, with every symbol and each column's extremes.
func (c *Corpus) Specimen() *hmm.Data { return c.data }

func (c *Corpus) check() error {
	if err := c.data.Err(); err != nil {
		return err
	}
	if c.rows == 0 {
		return noRowsError()
	}
	return nil
}

func noRowsError() error { return &hmm.DataError{Row: -1, Cause: "the data has no rows to learn from"} }

// A shardError speaks of a shard's rows, and so must not be taken for one about the survey's.
type shardError struct{ error }

func (e shardError) Unwrap() error { return e.error }

func (c *Corpus) ask(ctx context.Context, q *Query, threads int) (*Answer, error) {
	if c.shards == nil {
		return q.Answer(ctx, 0, c.data, threads)
	}
	answer, err := c.shards.Ask(ctx, q, threads)
	if err != nil {
		return nil, shardError{err}
	}
	return answer, nil
}

// excerpt returns a corpus in one piece, which has a sequence for each pick.
func (c *Corpus) excerpt(ctx context.Context, picks []pick, threads int) (*Corpus, error) {
	if err := c.afford(rowsIn(picks)); err != nil {
		return nil, err
	}
	taken, err := c.ask(ctx, &Query{Kind: taking, Picks: picks}, threads)
	if err != nil {
		return nil, err
	}
	d, err := joinCuttings(taken.Cuttings)
	e := Whole(d)
	e.from, e.picks = c, picks
	return e, err
}

// afford refuses a sample that memory cannot hold. Only whole sequences can make one so long that a search's own bytes for each row matter.
func (c *Corpus) afford(rows int) error {
	const valueBytes, rowBytes, usualRows = 16, 100, 1 << 19
	need := int64(rows)*int64(valueBytes*len(c.data.Columns())) + int64(max(rows-usualRows, 0))*rowBytes
	if c.memory == 0 || c.data == nil || need <= c.memory {
		return nil
	}
	return fmt.Errorf("the job is too large: its sample of %d rows needs %d MiB of memory, and the limit is %d MiB", rows, need>>20+1, c.memory>>20)
}

// blame makes an error about a row of an excerpt, or of a survey, speak of the data that it is from.
func (c *Corpus) blame(ctx context.Context, err error) error {
	var fault hmm.DataError
	switch e := err.(type) {
	case *hmm.DataError:
		fault = *e
	case *hmm.ImpossibleError:
		if c.from == nil {
			return err
		}
		start, _ := c.data.Span(e.Sequence)
		fault = hmm.DataError{Row: start + e.Position, Cause: "no path explains this row"}
	default:
		return err
	}
	if c.from == nil || fault.Row < 0 {
		return err
	}
	sequence, position := c.data.Locate(fault.Row)
	at := c.picks[sequence]
	fault.Row = at.Start + position
	_, located := c.from.ask(ctx, &Query{Kind: blaming, Picks: []pick{at}, Fault: fault}, 1)
	return cmp.Or(located, errors.New(fault.Cause))
}
