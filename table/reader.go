package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/trellis-go/hmm"
)

// A format reads one source.
type format interface {
	header() *header
	// sample returns the cells of the first rows in one column.
	sample(column int) [][]byte

	// start prepares to fill r's columns from those that b names.
	start(r *reader, b binding) error

	// step adds some rows to r, from no more than so many lines. It returns io.EOF at the end.
	step(r *reader, lines int) error
}

var errNoRows = errors.New("has no rows of data")

// memory counts the bytes that are held.
type memory struct {
	load    int64 // until the end of this load
	source  int64 // until the end of this source
	lasting int64
}

// A reader reads sources in turn, and collects their rows into loads.
type reader struct {
	Options
	sources []Source // the current one, and those after it
	several bool     // there was more than one to begin with
	format  format   // nil between sources
	closers []func()
	noText  bool   // the current source has rows, and no lines
	hasRows bool   // it has had one
	arrived []byte // the whole lines of it that may be looked at without waiting; nil unless it is a live pipe
	memory  memory
	missing missingValues
	live    *live // nil unless loads are handed over early

	// For a Store, and otherwise nil.
	enough func() bool  // whether the load ends with this source
	grown  func() error // is told that the load has

	columns   []*column
	grouping  grouping
	times     []moment
	origins   []origin
	cells     *cells      // nil unless they are kept
	conllu    *conlluText // likewise
	timeTexts *timeTexts  // likewise
}

func newReader(o Options, sources []Source) *reader {
	o.Memory = cmp.Or(o.Memory, DefaultMemory)
	r := &reader{Options: o, sources: sources, several: len(sources) > 1 || o.AmongOthers, missing: newMissingValues(o.Missing)}
	if r.grouping = newGrouping(&r.memory.load, o.SequencesBefore); o.KeepCoNLLU {
		r.conllu = &conlluText{held: &r.memory.lasting}
	}
	if o.KeepTimes {
		r.timeTexts = &timeTexts{held: &r.memory.lasting}
	}
	return r
}

// load reads to the end or, if bounded, until it has the rows of one load.
func (r *reader) load(ctx context.Context, bounded bool) (*Table, error) {
	if len(r.sources) == 0 {
		return nil, errors.New("table: no source to read")
	}
	if err := r.Check(); err != nil {
		return nil, err
	}
	for len(r.sources) > 0 {
		err := r.fill(ctx, bounded)
		if err == nil {
			break
		}
		if err != io.EOF {
			return nil, err
		}
		r.close()
		r.sources, r.memory.source = r.sources[1:], 0
		if r.grouping.finish(); r.enough != nil && r.enough() {
			break
		}
	}
	return r.take()
}

// fill reads the current source until the load is full, or until its end, which gives io.EOF.
func (r *reader) fill(ctx context.Context, bounded bool) error {
	if r.format == nil {
		if err := r.open(); err != nil {
			return err
		}
	}
	r.noteOrigin()
	loadRows := max(loadValues/len(r.columns), minLoadRows)
	if r.live != nil {
		loadRows = minLoadRows
	}
	for steps := 0; ; steps++ {
		room := MaxRows - r.grouping.rows
		if bounded { // any line may start a sequence
			room = min(loadRows-r.grouping.rows, loadSequences-len(r.grouping.sequences))
		}
		if room <= 0 {
			return nil
		}
		if steps%256 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		switch err := r.format.step(r, room); {
		case err == io.EOF && !r.hasRows:
			return r.inSource(errNoRows)
		case err == io.EOF:
			return err
		case err != nil:
			return r.inSource(err)
		}
		if r.grown != nil {
			if err := r.grown(); err != nil {
				return err
			}
		}
		if r.spare() < 0 {
			return r.inSource(r.tooLarge())
		}
		if r.grouping.rows >= MaxRows {
			return r.inSource(fmt.Errorf("is too large: it reaches the limit of %d rows in memory", MaxRows))
		}
	}
}

func (r *reader) noteOrigin() {
	r.origins = append(r.origins, origin{Source: r.sources[0].name, Row: r.grouping.rows, NoText: r.noText})
}

// spare returns the bytes that may yet be held.
func (r *reader) spare() int64 { return r.Memory - r.memory.load - r.memory.source - r.memory.lasting }

func (r *reader) tooLarge() error {
	err := fmt.Errorf("is too large: it needs more memory than the limit of %d MiB", r.Memory>>20)
	if others := len(r.origins) - 1; r.enough != nil && others > 0 {
		return fmt.Errorf("%w, together with the %d before it in its shard", err, others)
	} else if r.enough != nil {
		return fmt.Errorf("%w; split it into several files, which need not fit together", err)
	}
	return err
}

func (r *reader) open() (err error) {
	if r.sources[0].open == nil {
		return errors.New("table: a source is the zero value")
	}
	r.hasRows, r.noText, r.arrived = false, false, nil
	if r.format, err = r.sources[0].open(r); err != nil {
		return r.inSource(err)
	}
	if _, ok := r.format.(*conllu); r.KeepCoNLLU && !ok {
		return r.inSource(errors.New("is not CoNLL-U, and so cannot be written as that"))
	}
	h := r.format.header()
	b, err := h.keys(&r.Options)
	if err != nil {
		return r.inSource(err)
	}
	if r.columns == nil {
		if err := r.makeColumns(b); err != nil {
			return err
		}
	}
	for _, c := range r.columns {
		c.begin(r.Decimal)
	}
	if err = h.bindFields(&b, r.Fields); err == nil {
		err = r.format.start(r, b)
	}
	if err != nil {
		return r.inSource(err)
	}
	return nil
}

func (r *reader) makeColumns(b binding) (err error) {
	if len(r.Fields) == 0 && r.Choose != nil {
		columns := r.survey(b)
		if !slices.ContainsFunc(columns, func(c Heading) bool { return c.Kind != Empty }) {
			return r.inSource(errors.New("has no values to model in its first rows"))
		}
		if r.Fields, err = r.Choose(columns); err != nil {
			return err
		}
	}
	if len(r.Fields) == 0 {
		return errors.New("table: no field to read")
	}
	for _, f := range r.Fields {
		r.columns = append(r.columns, newColumn(f, r))
	}
	return nil
}

func (r *reader) close() {
	for _, release := range slices.Backward(r.closers) {
		release()
	}
	r.format, r.closers = nil, nil
}

// added counts rows that were just added to every column, and that belong to s.
func (r *reader) added(s *sequence, rows int) {
	r.hasRows = r.hasRows || rows > 0
	r.grouping.add(s, rows)
}

// readLiterally is for a source that is no table.
func (r *reader) readLiterally() {
	for _, c := range r.columns {
		if c.alphabet != nil {
			c.alphabet.literal = true
		}
	}
}

// startRecord starts a sequence, and ends those before it.
func (r *reader) startRecord(name []byte) (*sequence, error) {
	if !utf8.Valid(name) {
		return nil, notUTF8(name)
	}
	r.grouping.finish()
	return r.grouping.start(string(name)), nil
}

// onLine notes the line of the row that is about to be added.
func (r *reader) onLine(line int) {
	o, row := &r.origins[len(r.origins)-1], r.grouping.rows
	if n := len(o.Jumps); n == 0 || o.Jumps[n-1].Line-o.Jumps[n-1].Row != line-row {
		o.Jumps = append(o.Jumps, jump{row, line})
		r.memory.load += 32 // with what append leaves behind
	}
}

// take returns the load, and starts the next.
func (r *reader) take() (*Table, error) {
	t := &Table{Finished: r.grouping.finished, origins: r.origins, cells: r.cells, conllu: r.conllu, times: r.timeTexts, bytes: r.memory.load}
	var lengths []int
	rows := r.grouping.rows
	t.Sequences, lengths, t.order = r.grouping.take(r.times)
	columns := make([]hmm.Column, len(r.columns))
	for k, c := range r.columns {
		columns[k] = c.take(rows, t.order)
	}
	t.Data = hmm.Sequences(lengths, columns...)
	r.times, r.origins, r.cells, r.memory.load = nil, nil, r.cells.emptied(), 0
	if err := t.Data.Err(); err != nil {
		return nil, err
	}
	return t, nil
}

// inSource names the current source in an error.
func (r *reader) inSource(err error) *Error {
	return origin{Source: r.sources[0].name, NoText: r.noText}.name(asError(err))
}

func (r *reader) warn(line int, doubt error) {
	if e := asError(doubt); r.Warn != nil {
		e.Line = line
		r.Warn(r.inSource(e))
	}
}
