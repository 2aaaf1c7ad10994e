package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/trellis-go/hmm/table/internal/frame"
)

var (
	errTooLarge   = errors.New("is a whole number above 9223372036854775807; convert the array with astype(float) or astype(str)")
	errNotUnicode = errors.New("is not Unicode text; save the array again")

	hostIsBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1
)

type number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | float32 | float64
}

// wideValues returns the memory of a column's numbers if the file holds them just as it does.
func (d *dtype) wideValues(c *frame.Column) []byte {
	switch {
	case d.size != 8 || d.Form == frame.Cells || d.bigEndian != hostIsBigEndian:
		return nil
	case d.Form == frame.Floats:
		return bytesOf(c.Floats)
	}
	return bytesOf(c.Wholes)
}

// decode fills a column from values that start a stride apart in raw, which it may change.
func (d *dtype) decode(c *frame.Column, raw []byte, stride, rows int) (row int, err error) {
	if d.Form == frame.Cells {
		return d.decodeText(c, raw, stride, rows)
	}
	if d.bigEndian != hostIsBigEndian {
		for row := range rows {
			slices.Reverse(raw[row*stride:][:d.size])
		}
	}
	switch signed := d.kind == 'i'; {
	case d.Form == frame.Floats && d.size == 8:
		gather[float64](c.Floats, raw, stride)
	case d.Form == frame.Floats && d.size == 4:
		gather[float32](c.Floats, raw, stride)
	case d.Form == frame.Floats:
		for row := range c.Floats {
			c.Floats[row] = fromHalf(binary.NativeEndian.Uint16(raw[row*stride:]))
		}
	case d.size == 8:
		gather[int64](c.Wholes, raw, stride)
	case d.size == 4 && signed:
		gather[int32](c.Wholes, raw, stride)
	case d.size == 4:
		gather[uint32](c.Wholes, raw, stride)
	case d.size == 2 && signed:
		gather[int16](c.Wholes, raw, stride)
	case d.size == 2:
		gather[uint16](c.Wholes, raw, stride)
	case signed:
		gather[int8](c.Wholes, raw, stride)
	default:
		gather[uint8](c.Wholes, raw, stride)
	}
	return d.finish(c)
}

// finish turns stored whole numbers into what they stand for.
func (d *dtype) finish(c *frame.Column) (row int, err error) {
	switch {
	case d.Form == frame.Times:
		return d.unit.toTicks(c)
	case d.Form == frame.Bools:
		for row, value := range c.Wholes {
			c.Wholes[row] = min(value, 1)
		}
	case d.kind == 'u' && d.size == 8:
		if row := slices.IndexFunc(c.Wholes, func(value int64) bool { return value < 0 }); row >= 0 {
			return row, errTooLarge
		}
	}
	return 0, nil
}

func (d *dtype) decodeText(c *frame.Column, raw []byte, stride, rows int) (row int, err error) {
	for row := range rows {
		stored, start := raw[row*stride:][:d.size], len(c.Text)
		if d.kind == 'S' {
			c.Text = append(c.Text, stored...)
		}
		for ; d.kind == 'U' && len(stored) > 0; stored = stored[4:] {
			char := rune(binary.LittleEndian.Uint32(stored))
			if d.bigEndian {
				char = rune(binary.BigEndian.Uint32(stored))
			}
			if !utf8.ValidRune(char) {
				return row, errNotUnicode
			}
			c.Text = utf8.AppendRune(c.Text, char)
		}
		c.Text = c.Text[:start+len(bytes.TrimRight(c.Text[start:], "\x00"))]
		c.Add(frame.Text, nil)
	}
	return 0, nil
}

func gather[Stored number, Wide int64 | float64](values []Wide, raw []byte, stride int) {
	var stored Stored
	size := int(unsafe.Sizeof(stored))
	if stride == size {
		adjacent := unsafe.Slice((*Stored)(unsafe.Pointer(&raw[0])), len(raw)/size)[:len(values)]
		if same, ok := any(values).([]Stored); ok {
			copy(same, adjacent)
			return
		}
		for row, value := range adjacent {
			values[row] = Wide(value)
		}
		return
	}
	for row := range values {
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&stored)), size), raw[row*stride:row*stride+size]) // fields need not be aligned
		values[row] = Wide(stored)
	}
}

// fromHalf widens a float16. That of npyio gets subnormal numbers wrong.
func fromHalf(bits uint16) float64 {
	sign, rest := uint64(bits>>15)<<63, uint64(bits&0x7fff)<<42
	if bits&0x7c00 == 0x7c00 { // an infinity or NaN
		return math.Float64frombits(sign | 0x7ff<<52 | rest)
	}
	return math.Float64frombits(sign|rest) * 0x1p1008 // the difference between the exponents' biases
}

func bytesOf[Wide int64 | float64](values []Wide) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 8*len(values))
}

func resize[T any](values []T, length int) []T { return slices.Grow(values[:0], length)[:length] }
