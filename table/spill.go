package table

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"unsafe"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/message"
)

// A spill is a temporary file of tables, with their values as memory has them.
type spill struct {
	file    *os.File
	size    int64
	largest int64       // of the tables' values, in bytes
	rooms   [][]float64 // to read them into
}

// spilled says where a table is. Its values come first, and then what only errors need.
type spilled struct {
	start, valuesEnd, end int64
	sequences             int
	columns               []hmm.Column // without their rows
}

// whereabouts is what [Table.Explain] needs.
type whereabouts struct {
	Sequences []Sequence
	Order     []int32
	Origins   []origin
}

func newSpill() (*spill, error) {
	file, err := os.CreateTemp("", "hmm-")
	if err != nil {
		return nil, spillError(err)
	}
	os.Remove(file.Name()) // where the system allows it, so that nothing can leave it behind
	return &spill{file: file}, nil
}

func (s *spill) close() error {
	if s == nil {
		return nil
	}
	defer os.Remove(s.file.Name())
	return s.file.Close()
}

func spillError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the data does not fit in memory, and cannot be kept in a temporary file in %s: %w", os.TempDir(), message.WithoutPath(err))
}

func (s *spill) write(t *Table) (spilled, error) {
	at := spilled{start: s.size, sequences: t.Data.Len()}
	err := s.append(bytesOf(t.Data.Lengths()))
	for _, c := range t.Data.Columns() {
		symbols, codes := c.Codes()
		if at.columns = append(at.columns, hmm.Numbers(c.Name())); c.Symbolic() {
			at.columns[len(at.columns)-1] = hmm.Coded(c.Name(), symbols, nil)
		}
		err = errors.Join(err, s.append(bytesOf(c.Numbers())), s.append(bytesOf(codes)))
	}
	at.valuesEnd, s.largest = s.size, max(s.largest, s.size-at.start)
	var rest bytes.Buffer
	err = errors.Join(err, gob.NewEncoder(&rest).Encode(whereabouts{t.Sequences, t.order, t.origins}), s.append(rest.Bytes()))
	at.end = s.size
	return at, spillError(err)
}

// append keeps to whole words, so that all values are aligned when they are read.
func (s *spill) append(data []byte) error {
	_, err := s.file.WriteAt(data, s.size)
	s.size += int64(words(len(data))) * 8
	return err
}

func words(bytes int) int { return (bytes + 7) / 8 }

func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// makeRooms returns how many tables may be in memory at once, up to most.
func (s *spill) makeRooms(memory int64, most int) int {
	rooms := int(max(min(memory/2/s.largest, int64(most)), 1))
	for len(s.rooms) < rooms {
		s.rooms = append(s.rooms, inHugePages[float64](int(s.largest/8)))
	}
	return rooms
}

// read returns data that lasts until the room is used again.
func (s *spill) read(at spilled, room int) (*hmm.Data, error) {
	rest := s.rooms[room][:(at.valuesEnd-at.start)/8]
	if _, err := s.file.ReadAt(bytesOf(rest), at.start); err != nil {
		return nil, spillError(err)
	}
	lengths, rows, columns := nextValues[int](&rest, at.sequences), 0, make([]hmm.Column, len(at.columns))
	for _, length := range lengths {
		rows += length
	}
	for k, c := range at.columns {
		if symbols, _ := c.Codes(); c.Symbolic() {
			columns[k] = hmm.Coded(c.Name(), symbols, nextValues[int32](&rest, rows))
		} else {
			columns[k] = hmm.Numbers(c.Name(), nextValues[float64](&rest, rows)...)
		}
	}
	return hmm.Sequences(lengths, columns...), nil
}

func nextValues[T any](rest *[]float64, n int) []T {
	values := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(*rest))), n)
	*rest = (*rest)[words(len(bytesOf(values))):]
	return values
}

func (s *spill) explain(at spilled, d *hmm.Data, cause error) error {
	var w whereabouts
	if err := gob.NewDecoder(io.NewSectionReader(s.file, at.valuesEnd, at.end-at.valuesEnd)).Decode(&w); err != nil {
		return errors.Join(cause, spillError(err))
	}
	return (&Table{Data: d, Sequences: w.Sequences, order: w.Order, origins: w.Origins}).Explain(cause)
}
