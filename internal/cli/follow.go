package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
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
	results    func(inputColumns []string) []table.Column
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
	streams []*followed // from the first that is not known to be finished
	first   int         // the index of that
	lengths []int       // of the sequences, if a first pass has counted them
	left    int         // and then the rows to come
}

type followed struct {
	follower
	name     string // in JSON
	rows     int
	finished bool
	turns    turns
	answer   func(values []float64)
}

func (f *inferenceFlags) follow(ctx context.Context, a *app, args []string, newJob func(*hmm.Model) liveJob) error {
	file, err := a.readModel(args[0])
	if err != nil {
		return err
	}
	w := &following{app: a, liveJob: newJob(file.Model), model: file.Model, json: f.json}
	o, sources := f.options(a, file), f.sources(args[1:])
	if o.KeepCells = !f.json; o.Time != "" || !f.json && !table.CanRelay(a.output.path) {
		t, err := table.Read(ctx, o, sources...)
		if err != nil {
			return err
		}
		return w.answerAll(t)
	}
	// A sequence that has fallen silent would hold up all others' rows, unless it is known to have ended.
	o.Live, w.lineup = true, lineup{write: w.write, ordered: w.waits}
	if w.waits && o.Sequence != "" && slices.ContainsFunc(args[1:], readOnce) {
		w.lineup.ordered = false
	} else if w.waits && o.Sequence != "" {
		if err := w.countRows(ctx, o, sources); err != nil {
			return err
		}
	}
	err = w.answerLoads(ctx, table.Loads(ctx, o, sources...))
	return cmp.Or(err, w.flush()) // so that the rows before a fault have their answers
}

func (w *following) countRows(ctx context.Context, o table.Options, sources []table.Source) error {
	o.KeepCells, o.Warn = false, nil
	for t, err := range table.Loads(ctx, o, sources...) {
		if err != nil {
			return err
		}
		for s, sequence := range t.Sequences {
			if sequence.Index == len(w.lengths) {
				w.lengths = append(w.lengths, 0)
			}
			start, end := t.Data.Span(s)
			w.lengths[sequence.Index] += end - start
		}
		w.left += t.Data.Rows()
	}
	return nil
}

// answerLoads reads ahead, and passes its answers on whenever that has brought nothing.
func (w *following) answerLoads(ctx context.Context, loads iter.Seq2[*table.Table, error]) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var failure error
	ahead := make(chan *table.Table, 2)
	go func() {
		defer close(ahead)
		for t, err := range loads {
			if failure = err; err != nil {
				return
			}
			select {
			case ahead <- t:
			case <-ctx.Done():
				return
			}
		}
	}()
	for t := range ahead {
		err := w.answerLoad(t)
		if err == nil && len(ahead) == 0 {
			err = w.flush()
		}
		if err != nil || w.lengths != nil && w.left == 0 { // the files may have grown since they were counted
			return err
		}
	}
	return failure
}

func (w *following) answerLoad(t *table.Table) error {
	rowAt, err := w.model.Rows(t.Data)
	if err != nil {
		return t.Explain(err)
	}
	lines, err := w.linesOf(t)
	if err != nil {
		return err
	}
	for _, sequence := range t.Sequences {
		if sequence.Index == w.first+len(w.streams) {
			s := &followed{follower: w.follower(), name: jsonString(sequence.Name)}
			s.answer, w.streams = func(values []float64) { w.lineup.answer(s, values) }, append(w.streams, s)
		}
	}
	if err := w.checkMemory(); err != nil {
		return err
	}
	for sequence, position := range t.InputOrder() {
		index := t.Sequences[sequence].Index
		if w.lengths != nil && w.left == 0 {
			break
		}
		s := w.streams[index-w.first]
		if s.finished {
			return errors.New("the data has changed while it was read")
		}
		w.lineup.add(s, lines[0])
		start, _ := t.Data.Span(sequence)
		if err := s.update(rowAt(start+position), s.answer); err != nil {
			return explainRow(t, sequence, position, err)
		}
		if lines, s.rows, w.left = lines[1:], s.rows+1, w.left-1; index < len(w.lengths) && s.rows == w.lengths[index] {
			if err := w.finishStream(s); err != nil {
				return err
			}
		}
	}
	for s, sequence := range t.Sequences {
		start, end := t.Data.Span(s)
		w.lineup.detach(w.streams[sequence.Index-w.first], end-start)
	}
	for ; w.first < t.Finished; w.first, w.streams[0], w.streams = w.first+1, nil, w.streams[1:] {
		if err := w.finishStream(w.streams[0]); err != nil {
			return err
		}
	}
	return w.lineup.err
}

func (w *following) checkMemory() error {
	const streamBytes, rowBytes = 512, 256
	engine := engineBytes{shared: int64(len(w.streams)) * int64(streamBytes+w.bytes)}
	if err := w.afford(len(w.streams), "sequences", streamBytes+w.bytes, engineBytes{}); err != nil || !w.waits {
		return err
	}
	if err := w.afford(w.lineup.waiting, "rows that wait for later ones", rowBytes+heldBytes*w.model.Nodes(), engine); err != nil {
		return fmt.Errorf("%w; %s", err, w.advice)
	}
	return nil
}

// heldBytes is the most that a row which waits takes for each node.
const heldBytes = 72

func (w *following) finishStream(s *followed) error {
	if s.finished {
		return nil
	}
	err := s.finish(s.answer)
	if s.finished, s.follower = true, nil; err != nil {
		return errNoEnd(s.name)
	}
	return nil
}

func errNoEnd(sequence string) error {
	return fmt.Errorf("sequence %s has probability 0: no path of it finishes in an end state", sequence)
}

// explainRow places a stream's error at a row of a load.
func explainRow(t *table.Table, sequence, position int, err error) error {
	if e, ok := errors.AsType[*hmm.DataError](err); ok {
		start, _ := t.Data.Span(sequence)
		return t.Explain(&hmm.DataError{Column: e.Column, Row: start + position, Cause: e.Cause})
	}
	return t.Explain(&hmm.ImpossibleError{Sequence: sequence, Position: position})
}

// answerAll is for data that has to be held whole: to be sorted, or to give a typed output its types.
func (w *following) answerAll(t *table.Table) error {
	results := w.results(t.Columns())
	width := len(results)
	if err := w.afford(t.Data.Rows(), "rows", 8*width+heldBytes*w.model.Nodes(), engineBytes{}); err != nil {
		return err
	}
	rowAt, err := w.model.Rows(t.Data)
	if err != nil {
		return t.Explain(err)
	}
	answers, names := make([]float64, 0, width*t.Data.Rows()), make([]string, t.Data.Len())
	keep := func(values []float64) { answers = append(answers, values...) }
	for s := range names {
		start, end := t.Data.Span(s)
		f := w.follower()
		for row := start; row < end; row++ {
			if err := f.update(rowAt(row), keep); err != nil {
				return explainRow(t, s, row-start, err)
			}
		}
		if names[s] = jsonString(t.Sequences[s].Name); f.finish(keep) != nil {
			return errNoEnd(names[s])
		}
	}
	if !w.json {
		_, err = w.newTable(t, results...)
	}
	for s, position := range t.InputOrder() {
		if err != nil {
			break
		}
		start, _ := t.Data.Span(s)
		if values := answers[(start+position)*width:][:width]; w.json {
			err = w.writeJSON(names[s], position, values)
		} else {
			err = w.output.table.Write(values...)
		}
	}
	return err
}

func (w *following) linesOf(t *table.Table) (_ [][]byte, err error) {
	if w.json {
		return make([][]byte, t.Data.Rows()), nil
	}
	if w.relay.Writer == nil {
		if w.relay, err = t.NewRelay(w.output.Writer, w.output.path, w.results(t.Columns())...); err != nil {
			return nil, err
		}
		w.adopt(w.relay.Writer)
	}
	return w.relay.Lines(t)
}

func (w *following) write(s *followed, position int, line []byte, values []float64) error {
	if w.json {
		return w.writeJSON(s.name, position, values)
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
