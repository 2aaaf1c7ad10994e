package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/trellis-go/hmm/table"
)

// countRows gives up at a fault, which the next pass then meets as it would on a pipe.
func (w *following) countRows(ctx context.Context, o table.Options, sources []table.Source) bool {
	o.KeepCells, o.Warn = false, nil
	for t, err := range table.Loads(ctx, o, sources...) {
		if err != nil {
			w.lengths = nil
			return false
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
	return true
}

// A load has a line for each row of the input, which is nil in JSON.
type load struct {
	*table.Table
	lines [][]byte
	err   error
}

// readAhead ends after an error, or with the context.
func (w *following) readAhead(ctx context.Context, o table.Options, sources []table.Source, loads chan<- load) {
	defer close(loads)
	for t, err := range table.Loads(ctx, o, sources...) {
		next := load{Table: t, err: err}
		if err == nil && w.json {
			next.lines = make([][]byte, t.Data.Rows())
		} else if err == nil {
			next.lines, next.err = t.Lines(w.output.path)
		}
		select {
		case loads <- next:
		case <-ctx.Done():
			return
		}
	}
}

// answerLoads passes its answers on whenever no further rows are at hand.
func (w *following) answerLoads(ctx context.Context, o table.Options, sources []table.Source) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	loads := make(chan load, 2)
	go w.readAhead(ctx, o, sources, loads)
	for next := range loads {
		if next.err != nil {
			return next.err
		}
		err := w.answerLoad(next.Table, next.lines)
		if err == nil && len(loads) == 0 {
			err = w.flush()
		}
		if err != nil || w.lengths != nil && w.left == 0 { // the files may have grown since they were counted
			return err
		}
	}
	return nil
}

func (w *following) answerLoad(t *table.Table, lines [][]byte) error {
	rowAt, err := w.model.StreamRows(t.Data)
	if err != nil {
		return t.Explain(err)
	}
	if !w.json && w.relay.Writer == nil {
		if w.relay, err = t.NewRelay(w.output.Writer, w.output.path, w.results(t.Columns())...); err != nil {
			return err
		}
		w.adopt(w.relay.Writer)
	}
	for _, sequence := range t.Sequences {
		if sequence.Index == w.first+len(w.streams) {
			w.streams = append(w.streams, w.newStream(sequence.Name))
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
		if s.follower == nil {
			return errors.New("the data has changed while it was read")
		}
		w.lineup.add(s, lines[0])
		start, _ := t.Data.Span(sequence)
		if err := s.update(rowAt(start+position), w.answer); err != nil {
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
		err = cmp.Or(err, w.finishStream(w.streams[0])) // the others still get their last rows
	}
	return cmp.Or(err, w.lineup.err)
}

func (w *following) newStream(name string) *followed {
	s := &followed{follower: w.follower()}
	if w.json || w.waits {
		s.name = jsonString(name)
	}
	if w.waits {
		s.turns = new(turns)
	}
	return s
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
	if s.follower == nil {
		return nil
	}
	w.lineup.current = s
	err := s.finish(w.answer)
	if s.follower = nil; err != nil {
		return errNoEnd(s.name, s.rows)
	}
	return nil
}
