package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
	"golang.org/x/text/encoding/charmap"
)

const maxHeaderBytes = 16 << 20 // room for the names of the most columns

var (
	errHeader      = errors.New("has a damaged header; save it again with numpy.save")
	errShortHeader = errors.New("is cut short: it ends within its header; copy or save it again")
)

// A header describes the array that follows it.
type header struct {
	dtype   string // as Python spells it: a string, or a list of fields
	fortran bool
	shape   []int
	bytes   int64
}

func readHeader(file *io.SectionReader) (header, error) {
	start := make([]byte, 12)
	n, err := file.ReadAt(start, 0)
	version, dictStart, dictBytes := start[6], int64(12), int64(binary.LittleEndian.Uint32(start[8:]))
	if version == 1 {
		dictStart, dictBytes = 10, dictBytes&0xffff
	}
	switch {
	case err != nil && err != io.EOF:
		return header{}, readFailure(err)
	case bytes.HasPrefix(start, []byte("PK")):
		return header{}, errors.New("is a zip archive, such as numpy.savez writes; save one array with numpy.save")
	case !bytes.HasPrefix(npy.Magic[:], start[:min(n, len(npy.Magic))]):
		return header{}, errors.New("is not a NumPy array; write it with numpy.save")
	case n < len(start):
		return header{}, errShortHeader
	case version < 1 || version > 3 || start[7] != 0:
		return header{}, fmt.Errorf("is in version %d.%d of NumPy's format; save it in version 1, 2 or 3", version, start[7])
	case dictBytes > maxHeaderBytes:
		return header{}, errHeader
	case dictStart+dictBytes > file.Size():
		return header{}, errShortHeader
	}
	dict := make([]byte, dictBytes)
	if err := readAt(file, dict, dictStart); err != nil {
		return header{}, err
	}
	if version < 3 {
		dict, _ = charmap.ISO8859_1.NewDecoder().Bytes(dict) // every byte is a character
	}
	h, err := parseDict(string(dict))
	h.bytes = dictStart + dictBytes
	return h, err
}

// parseDict suits a header to npyio, which knows no version 3, takes the first brace for the end,
// counts on a comma before it, and panics at much else.
func parseDict(dict string) (h header, err error) {
	defer func() {
		if recover() != nil {
			err = errHeader
		}
	}()
	dict, closed := strings.CutSuffix(strings.TrimSpace(dict), "}")
	dict = strings.ReplaceAll(strings.TrimRight(dict, ", "), "}", `\x7d`) + ", }\n"
	start := binary.LittleEndian.AppendUint32(append(npy.Magic[:], 2, 0), uint32(len(dict)))
	parsed, err := npy.NewReader(strings.NewReader(string(start) + dict))
	if err != nil || !closed {
		return h, errHeader
	}
	array := parsed.Header.Descr
	if slices.ContainsFunc(array.Shape, func(length int) bool { return length < 0 }) {
		return h, errHeader
	}
	return header{dtype: array.Type, fortran: array.Fortran, shape: array.Shape}, nil
}

// table returns the array's shape as a table's, in which a record counts as one column.
func (h header) table() (rows int64, columns int, err error) {
	shape := h.shape
	if len(shape) == 0 {
		return 0, 0, errors.New("holds a single value; save an array with a row for each step")
	}
	columns = 1
	for _, length := range shape[1:] {
		if length != 1 && columns != 1 {
			return 0, 0, fmt.Errorf("has %d dimensions, of lengths %v; reshape it to rows by columns", len(shape), shape)
		}
		columns *= length
	}
	return int64(shape[0]), columns, nil
}

func readAt(file *io.SectionReader, into []byte, offset int64) error {
	if n, err := file.ReadAt(into, offset); n < len(into) {
		return readFailure(err)
	}
	return nil
}

func readFailure(err error) error {
	if err == io.EOF {
		return errors.New("is cut short: it shrank while it was being read")
	}
	return fmt.Errorf("cannot be read: %w", err)
}
