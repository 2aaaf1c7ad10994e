package table

import (
	"bufio"
	"io"
	"iter"
	"sync"
)

// A Part writes one stretch of a long text. Until its turn comes, it can write as much as w holds.
type Part func(w *bufio.Writer) error

const partBytes = 1 << 20

var partBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, partBytes) }}

// WriteParts runs up to so many parts at once, and gives w their text in order. It stops at the
// first error.
func WriteParts(w io.Writer, threads int, parts iter.Seq[Part]) error {
	var running []*turn
	last := &turn{}
	for part := range parts {
		if last = (&turn{w: w, before: last}); threads <= 1 {
			last.run(part)
		} else {
			last.done = make(chan struct{})
			go last.run(part)
		}
		if running = append(running, last); len(running) >= threads {
			if running[0].wait() != nil {
				break
			}
			running = running[1:]
		}
	}
	return last.wait()
}

// A turn holds back a part's text until the part before it is done.
type turn struct {
	w      io.Writer
	before *turn
	done   chan struct{} // nil if there is nothing to wait for
	err    error         // of this part or an earlier one
}

func (t *turn) run(part Part) {
	buffer := partBuffers.Get().(*bufio.Writer)
	buffer.Reset(t)
	if t.err = part(buffer); t.err == nil {
		t.err = buffer.Flush()
	}
	if err := t.before.wait(); err != nil {
		t.err = err
	}
	buffer.Reset(nil)
	partBuffers.Put(buffer)
	t.before = nil // or the last turn would keep them all alive
	if t.done != nil {
		close(t.done)
	}
}

func (t *turn) wait() error {
	if t.done != nil {
		<-t.done
	}
	return t.err
}

func (t *turn) Write(text []byte) (int, error) {
	if err := t.before.wait(); err != nil {
		return 0, err
	}
	return t.w.Write(text)
}
