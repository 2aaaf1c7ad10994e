package cli

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
)

// A backlog is the oldest rows of a lineup, when a sequence that pauses holds up more than memory should.
// Those that are answered wait in a temporary file.
type backlog struct {
	start, end int                 // places in the lineup
	open       map[int]*waitingRow // the rows that had no answer when they came here

	files   [2]*os.File // one file, to write and to read
	buffer  *bufio.Writer
	encoder *gob.Encoder
	decoder *gob.Decoder
}

func newBacklog(start int) (b *backlog, err error) {
	b = &backlog{start: start, end: start, open: map[int]*waitingRow{}}
	if b.files[0], err = os.CreateTemp("", "hmm-"); err != nil {
		return nil, backlogError(err)
	}
	b.files[1], err = os.Open(b.files[0].Name())
	os.Remove(b.files[0].Name()) // where the system allows it, so that nothing can leave it behind
	b.buffer = bufio.NewWriter(b.files[0])
	b.encoder, b.decoder = gob.NewEncoder(b.buffer), gob.NewDecoder(bufio.NewReader(b.files[1]))
	return b, backlogError(err)
}

func (b *backlog) push(row *waitingRow) error {
	if b.end++; len(row.Values) > 0 {
		return backlogError(b.encoder.Encode(row))
	}
	b.open[b.end-1] = &waitingRow{row.Name, row.Position, bytes.Clone(row.Line), nil}
	return nil
}

// pop returns nil if the oldest row has no answer yet.
func (b *backlog) pop() (*waitingRow, error) {
	row, inMemory := b.open[b.start]
	if inMemory && len(row.Values) == 0 {
		return nil, nil
	}
	delete(b.open, b.start)
	if b.start++; inMemory {
		return row, nil
	}
	row = new(waitingRow)
	return row, backlogError(errors.Join(b.buffer.Flush(), b.decoder.Decode(row)))
}

func (b *backlog) close() {
	if b != nil {
		b.files[0].Close()
		b.files[1].Close()
		os.Remove(b.files[0].Name())
	}
}

func backlogError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot keep the rows that wait for a paused sequence in a temporary file: %w", err)
}
