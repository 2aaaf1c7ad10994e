package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

// A follower takes the rows of one sequence. It answers each in turn, now or later, with a value for each result.
type follower interface {
	update(row []float64, answer func(values []float64)) error
	finish(answer func(values []float64)) error
}

// A liveJob is a command that answers rows as they arrive.
type liveJob struct {
	follower   func() follower
	bytes      int  // about those of a follower
	waits      bool // a row's answer may need later rows
	advice     string
	results    func(inputColumns []string) []table.Heading
	appendJSON func(line []byte, values []float64) []byte // the keys after the position
}

// A following is a live job at work.
type following struct {
	*app
	liveJob
	model *hmm.Model
	json  bool

	relay   table.Relay
	lineup  lineup
	answer  func(values []float64) // the lineup's
	streams []*followed            // from the first that is not known to be finished
	first   int                    // the index of that
	lengths []int                  // of the sequences, if a first pass has counted them
	left    int                    // and then the rows to come
}

type followed struct {
	follower        // nil once it has finished
	name     string // in JSON
	rows     int
	turns    *turns // nil unless rows wait
}

func (f *inferenceFlags) follow(ctx context.Context, a *app, args []string, newJob func(*hmm.Model) liveJob) error {
	file, err := a.readModel(args[0])
	if err != nil {
		return err
	}
	w := &following{app: a, liveJob: newJob(file.Model), model: file.Model, json: f.json}
	o, sources := f.options(a, file), f.sources(a, args[1:])
	if o.KeepCells = !f.json; o.Time != "" || !f.json && !table.CanRelay(a.output.path) {
		t, err := table.Read(ctx, o, sources...)
		if err != nil {
			return err
		}
		return w.answerAll(t)
	}
	// A sequence that has fallen silent would hold up all others' rows, unless it is known to have ended.
	o.Live, w.lineup = true, lineup{write: w.write, ordered: w.waits}
	w.answer = w.lineup.answer
	if w.waits && o.Sequence != "" {
		w.lineup.ordered = !slices.ContainsFunc(args[1:], a.readOnce) && w.countRows(ctx, o, sources)
	}
	defer func() { w.lineup.older.close() }()
	err = w.answerLoads(ctx, o, sources)
	return cmp.Or(err, w.flush()) // so that the rows before a fault have their answers
}

func errNoEnd(sequence string, rows int) error {
	return fmt.Errorf("sequence %s has probability 0: no path of it finishes in an end state at position %d", sequence, rows)
}

// explainRow places a stream's error at a row of a load.
func explainRow(t *table.Table, sequence, position int, err error) error {
	if e, ok := errors.AsType[*hmm.DataError](err); ok {
		start, _ := t.Data.Span(sequence)
		return t.Explain(&hmm.DataError{Column: e.Column, Row: start + position, Cause: e.Cause})
	}
	return t.Explain(&hmm.ImpossibleError{Sequence: sequence, Position: position})
}

func (w *following) write(name string, position int, line []byte, values []float64) error {
	if w.json {
		return w.writeJSON(name, position, values)
	}
	return w.relay.WriteAfter(line, values...)
}

func (w *following) writeJSON(name string, position int, values []float64) error {
	line := append(append(w.output.AvailableBuffer(), `{"sequence":`...), name...)
	line = strconv.AppendInt(append(line, `,"position":`...), int64(position+1), 10)
	_, err := w.output.Write(append(w.appendJSON(line, values), "}\n"...))
	return err
}

// flush leaves a file alone, which nobody sees until it is whole.
func (w *following) flush() error {
	if w.output.target != "" {
		return nil
	}
	if w.relay.Writer != nil {
		if err := w.relay.Flush(); err != nil {
			return err
		}
	}
	return w.output.Flush()
}
