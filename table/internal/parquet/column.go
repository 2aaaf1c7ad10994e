package parquet

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/encoding/plain"
	"github.com/parquet-go/parquet-go/format"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// maxCellBytes keeps a page within the 32 bits that its size has.
const maxCellBytes = 1 << 30

// A column gathers the rows that are being written into pages.
type column struct {
	frame.Heading
	storage
	*pageBuffers
	draft
	hasNulls bool

	// The page has values or codes.
	present []byte // for each row, 1 or 0
	values  []byte // in the plain encoding, but with a byte for each boolean
	codes   []int32
}

// add takes some rows of a batch. With an error it returns the row at fault.
func (c *column) add(from *frame.Column, start, end int) (row int, err error) {
	switch c.Form {
	case frame.Floats:
		c.addFloats(from.Floats[start:end])
	case frame.Cells, frame.Coded:
		row, err = c.addCells(from, start, end)
	default:
		row, err = c.addWholes(from, start, end)
	}
	if len(c.present) >= pageRows {
		c.endPage()
	}
	return row, err
}

// extend adds n rows that are present, and returns their marks.
func (c *column) extend(n int) []byte {
	old := len(c.present)
	c.present, c.values = slices.Grow(c.present, n)[:old+n], slices.Grow(c.values, n*c.width())
	fill(c.present[old:], 1)
	return c.present[old:]
}

func (c *column) addFloats(floats []float64) {
	present := c.extend(len(floats))
	values, single := c.values, c.Single
	for k, x := range floats {
		switch {
		case math.IsNaN(x):
			present[k] = 0
		case single:
			values = binary.LittleEndian.AppendUint32(values, math.Float32bits(float32(x)))
		default:
			values = binary.LittleEndian.AppendUint64(values, math.Float64bits(x))
		}
	}
	c.values = values
}

func (c *column) addWholes(from *frame.Column, start, end int) (int, error) {
	factor := int64(1)
	if c.meaning == asTimestamp {
		factor = int64(c.Tick / c.tick)
	}
	least, most := c.limits()
	least, most = least/factor, most/factor
	present := c.extend(end - start)
	values, physical := c.values, c.physical
	for k, x := range from.Wholes[start:end] {
		switch {
		case len(from.Absent) > 0 && from.Absent[start+k]:
			present[k] = 0
		case x < least || x > most:
			return start + k, c.misfit(from.Cell(start+k, new([]byte)).Text)
		default:
			values = appendWhole(values, physical, x*factor)
		}
	}
	c.values = values
	return 0, nil
}

func (s storage) integerBits() int { return cmp.Or(int(s.bits), 8*s.width(), 8) }

func (s storage) limits() (least, most int64) {
	bits := s.integerBits()
	if s.unsigned {
		return 0, math.MaxInt64 >> max(63-bits, 0)
	}
	return math.MinInt64 >> (64 - bits), math.MaxInt64 >> (64 - bits)
}

func appendWhole(values []byte, physical format.Type, x int64) []byte {
	switch physical {
	case format.Int64:
		return binary.LittleEndian.AppendUint64(values, uint64(x))
	case format.Int32:
		return binary.LittleEndian.AppendUint32(values, uint32(x))
	}
	return append(values, byte(x))
}

func (c *column) addCells(from *frame.Column, start, end int) (int, error) {
	if from.Form == frame.Coded {
		c.dictionary.translateFrom(from.Symbols)
	}
	for row := start; row < end; row++ {
		if from.IsMissing(row) {
			c.present = append(c.present, 0)
			continue
		}
		if c.usesCodes() {
			code, err := c.code(from, row)
			if err != nil {
				return row, err
			}
			c.codes = append(c.codes, code)
		} else if err := c.encode(&c.values, from.Cell(row, &c.text).Text); err != nil {
			return row, err
		}
		c.present = append(c.present, 1)
		if len(c.values) >= pageBytes {
			c.endPage()
		} else if c.usesCodes() && c.dictionary.size() >= dictionaryBytes {
			c.endPage()
			c.dictionary.close()
		}
	}
	return 0, nil
}

// encode appends a cell in the plain encoding.
func (c *column) encode(values *[]byte, text []byte) error {
	ok := true
	switch {
	case len(text) > maxCellBytes:
		return fmt.Errorf("is longer than the limit of %d bytes", maxCellBytes)
	case c.meaning == asString || c.meaning == asJSON:
		if !utf8.Valid(text) {
			return fmt.Errorf("%.40q %w", text, errNotUTF8)
		}
		*values = plain.AppendByteArray(*values, text)
	case c.isWhole():
		var x int64
		x, ok = c.parseWhole(string(text))
		*values = appendWhole(*values, c.physical, x)
	default:
		var value []byte
		if value, ok = c.parseArray(text); c.physical == format.ByteArray {
			*values = plain.AppendByteArrayLength(*values, len(value))
		}
		*values = append(*values, value...)
	}
	if !ok {
		return c.misfit(text)
	}
	return nil
}

func (c *column) misfit(text []byte) error {
	var name fmt.Stringer = c.physical
	if logical := c.element("").LogicalType.Value; logical != nil {
		name = logical
	}
	return fmt.Errorf("%.40q does not fit the column's type, %v", text, name)
}
