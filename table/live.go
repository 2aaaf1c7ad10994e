package table

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"slices"

	"github.com/trellis-go/hmm"
)

// live is how a reader hands over the rows so far, in the middle of a step.
type live struct {
	yield    func(*Table, error) bool
	finished int // the sequences that were, at the last hand-over
	stopped  bool
}

var errStopped = errors.New("no more rows are wanted")

// handOver reports whether more rows are wanted.
func (r *reader) handOver() bool {
	if !r.live.stopped && (r.grouping.rows > 0 || r.grouping.finished > r.live.finished) {
		r.live.finished = r.grouping.finished
		t, err := r.take()
		if r.live.stopped = !r.live.yield(t, err) || err != nil; r.format != nil {
			r.noteOrigin()
		}
	}
	return !r.live.stopped
}

// A pausing input hands over the rows so far before each read, which may have to wait. Every format reads
// all of a row before it adds any of it.
type pausing struct {
	io.Reader
	of *reader
}

func (p pausing) Read(buffer []byte) (int, error) {
	if !p.of.handOver() {
		return 0, errStopped
	}
	return p.Reader.Read(buffer)
}

// awaitHead takes what has come, and waits for more only until a first row can be told from what stands
// above it. It returns how many bytes may be looked at.
func (r *reader) awaitHead(text *bufio.Reader, hasMore func() bool) int {
	for {
		if _, err := text.Peek(text.Buffered() + 1); err != nil {
			break // which a full buffer, or the end, will give again
		}
		start, _ := text.Peek(text.Buffered())
		lines := start[:bytes.LastIndexByte(start, '\n')+1]
		if !hasMore() && (r.Text != "" || has(start, 0) || r.showsRow(lines)) {
			r.arrived = append([]byte{}, lines...)
			return len(start)
		}
	}
	if start, _ := text.Peek(text.Buffered()); len(start) == bufferSize && r.showsRow(start) {
		r.arrived = bytes.Clone(start[:bytes.LastIndexByte(start, '\n')+1])
	}
	return bufferSize
}

func (r *reader) showsRow(lines []byte) bool {
	const surelyRows = 10 // even if no line is a header for the fields, or all numbers
	switch {
	case r.Delimiter != 0:
	case isFASTA(lines) || isCoNLLU(lines):
		return true
	case isJSON(lines): // whose first objects may leave out what is missing
		keys := keysIn(lines)
		lacks := func(f hmm.Field) bool { return !keys.has(f.Column) }
		return !slices.ContainsFunc(r.Fields, lacks) || bytes.Count(lines, []byte("\n")) >= surelyRows
	}
	l := r.findLayout(lines)
	return l != nil && (l.hasFields && len(l.rows) > 0 || len(l.rows) >= surelyRows || slices.ContainsFunc(l.rows, r.isData) || r.Header == NoHeader)
}

// keysIn returns those of the lines that are JSON objects.
func keysIn(lines []byte) *header {
	keys := newHeader(nil)
	for line := range bytes.Lines(lines) {
		var members map[string]jsontext.Value
		_ = json.Unmarshal(withoutNonFinite(line), &members) // a fault is told when the line is read
		for key := range members {
			keys.add(key)
		}
	}
	return keys
}

// headRows returns how many rows a format may look at before it reads any.
func (r *reader) headRows(isRow func(line []byte) bool) (rows int) {
	if r.arrived == nil {
		return headLines
	}
	for line := range bytes.Lines(r.arrived) {
		if isRow(line[:len(line)-1]) {
			rows++
		}
	}
	return min(max(rows, 1), headLines)
}
