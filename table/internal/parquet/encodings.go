package parquet

import (
	"bytes"
	"encoding/binary"

	"github.com/parquet-go/bitpack"
)

// An input is the rest of a page. Its methods fill just what they are given, where the decoders of
// parquet-go allocate as many values as the bytes claim to be.
type input []byte

func (in *input) take(n int) input {
	expect(0 <= n && n <= len(*in), "a page ends too soon")
	taken := (*in)[:n]
	*in = (*in)[n:]
	return taken
}

// sized takes bytes that follow their length.
func (in *input) sized() input { return in.take(int(binary.LittleEndian.Uint32(in.take(4)))) }

func (in *input) uvarint() uint64 {
	x, n := binary.Uvarint(*in)
	expect(n > 0, "a page has a broken number")
	in.take(n)
	return x
}

func (in *input) varint() int64 {
	zigzag := in.uvarint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

func (in *input) count() int {
	n := in.uvarint()
	expect(n < 1<<32, "a page has a count that is too large")
	return int(n)
}

// unpack takes a group of that size, of which out is the start. Some writers cut the last one short.
func unpack[T int32 | int64](in *input, out []T, group, width int) {
	packed := in.take(max((len(out)*width+7)/8, min(group*width/8, len(*in))))
	if width == 0 {
		clear(out)
	} else {
		bitpack.Unpack(out, packed[:len(packed)+bitpack.PaddingInt64], uint(width)) // it reads whole words
	}
}

// runs decodes the hybrid of repeated and bit-packed values that Parquet calls RLE.
func (in input) runs(out []int32, width int) {
	expect(width <= 32, "a page has codes that are too wide")
	for len(out) > 0 {
		header := in.count()
		n := header >> 1
		if packed := header&1 == 1; packed {
			n *= 8
			unpack(&in, out[:min(n, len(out))], n, width)
		} else {
			var value [4]byte
			copy(value[:], in.take((width+7)/8))
			fill(out[:min(n, len(out))], int32(binary.LittleEndian.Uint32(value[:])))
		}
		out = out[min(n, len(out)):]
	}
}

// startsWithRun reports whether runs would begin with n of one small value, as the levels of most pages do.
func (in input) startsWithRun(n int, value int32) bool {
	return value < 256 && bytes.HasPrefix(in, append(binary.AppendUvarint(nil, uint64(n)<<1), byte(value)))
}

// deltas decodes DELTA_BINARY_PACKED. Numbers of 32 bits are right only in those bits.
func (in *input) deltas(out []int64) {
	blockSize, groups, total, last := in.count(), in.count(), in.count(), in.varint()
	expect(total == len(out) && groups > 0 && blockSize > 0 && blockSize%(8*groups) == 0, "a page has a broken header")
	groupSize := blockSize / groups
	for out = out[copy(out, []int64{last}):]; len(out) > 0; {
		least := in.varint()
		for _, width := range in.take(groups) {
			group := out[:min(groupSize, len(out))]
			if len(group) == 0 {
				break
			}
			expect(width <= 64, "a page has numbers that are too wide")
			unpack(in, group, groupSize, int(width))
			for k, delta := range group {
				last += least + delta
				group[k] = last
			}
			out = out[len(group):]
		}
	}
}

func fill[T any](out []T, value T) {
	for done := copy(out, []T{value}); done < len(out); {
		done += copy(out[done:], out[:done])
	}
}
