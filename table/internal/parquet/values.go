package parquet

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/plain"
	"github.com/parquet-go/parquet-go/format"

	"github.com/trellis-go/hmm/table/internal/frame"
)

var (
	plainEncoding plain.Encoding
	splitEncoding bytestreamsplit.Encoding
)

// width returns the bytes of each value, or 0 if they are no fixed number.
func (s storage) width() int {
	switch s.physical {
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return 12
	}
	return int(s.length)
}

// decode sets out to n values, none of which is null.
func (l *leaf) decode(out *frame.Column, n int, encoding format.Encoding, data input) {
	out.Reset(l.typ)
	if encoding == format.ByteStreamSplit && l.width() > 0 {
		expect(len(data) == n*l.width(), "a page does not have the values that it says")
		l.joined = must(splitEncoding.DecodeFixedLenByteArray(l.padded(l.joined, len(data)), data, l.width()))
		encoding, data = format.Plain, l.joined
	}
	switch {
	case l.isArray() || l.physical == format.Int96:
		l.decodeArrays(n, encoding, data, func(value []byte) { l.addArray(out, value) })
	case l.isWhole() || l.physical == format.Boolean:
		out.Wholes = resize(&l.memory, out.Wholes, n)
		l.decodeWholes(out.Wholes, encoding, data)
		l.interpretWholes(out)
	case l.physical == format.Double && encoding == format.Plain:
		out.Floats = must(plainEncoding.DecodeDouble(grow(&l.memory, out.Floats, n), data.take(8*n)))
	case l.physical == format.Float && encoding == format.Plain:
		out.Floats, data = resize(&l.memory, out.Floats, n), data.take(4*n)
		for k := range out.Floats {
			out.Floats[k] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*k:])))
		}
	default:
		l.refuse(encoding)
	}
}

func (l *leaf) refuse(encoding format.Encoding) {
	fail(errUnsupported, "%v in encoding number %d (%v)", l.physical, encoding, encoding)
}

func must[T any](decoded T, err error) T {
	if err != nil {
		fail(errDamaged, "%w", err)
	}
	return decoded
}

func (l *leaf) decodeWholes(out []int64, encoding format.Encoding, data input) {
	switch {
	case l.physical == format.Int64 && encoding == format.Plain:
		must(plainEncoding.DecodeInt64(out, data.take(8*len(out))))
	case l.physical == format.Int32 && encoding == format.Plain:
		data = data.take(4 * len(out))
		for k := range out {
			out[k] = int64(binary.LittleEndian.Uint32(data[4*k:]))
		}
	case l.isWhole() && encoding == format.DeltaBinaryPacked:
		data.deltas(out)
	case l.physical == format.Boolean && encoding == format.Plain:
		unpack(&data, out, len(out), 1)
	case l.physical == format.Boolean && encoding == format.RLE:
		l.codes = resize(&l.memory, l.codes, len(out))
		data.sized().runs(l.codes, 1)
		for k, bit := range l.codes {
			out[k] = int64(bit & 1)
		}
	default:
		l.refuse(encoding)
	}
}

// interpretWholes turns the bits that were stored into what they mean.
func (l *leaf) interpretWholes(out *frame.Column) {
	if l.physical == format.Int32 {
		for k, x := range out.Wholes {
			if out.Wholes[k] = int64(int32(x)); l.unsigned {
				out.Wholes[k] = int64(uint32(x))
			}
		}
	}
	if out.Form == frame.Cells {
		for _, x := range out.Wholes {
			l.text = l.spellWhole(l.text[:0], x)
			l.memory.add(out, l.cellKind(), l.text)
		}
	} else if l.isUint64() {
		expect(!slices.ContainsFunc(out.Wholes, func(x int64) bool { return x < 0 }), "a value is larger than its statistics allow")
	}
}

func (l *leaf) decodeArrays(n int, encoding format.Encoding, data input, add func([]byte)) {
	deltas := func(out []int64) []int64 {
		out = resize(&l.memory, out, n)
		data.deltas(out)
		return out
	}
	switch {
	case encoding == format.Plain && l.physical == format.ByteArray:
		for range n {
			add(data.sized())
		}
	case encoding == format.Plain:
		for range n {
			add(data.take(l.width()))
		}
	case encoding == format.DeltaLengthByteArray:
		l.lengths = deltas(l.lengths)
		for _, length := range l.lengths {
			add(data.take(int(int32(length))))
		}
	case encoding == format.DeltaByteArray:
		l.prefixes, l.lengths, l.joined = deltas(l.prefixes), deltas(l.lengths), l.joined[:0]
		for k, length := range l.lengths {
			last := input(l.joined)
			prefix, suffix := last.take(int(int32(l.prefixes[k]))), data.take(int(int32(length)))
			l.joined = append(grow(&l.memory, prefix, len(prefix)+len(suffix)), suffix...)
			add(l.joined)
		}
	default:
		l.refuse(encoding)
	}
}

func (l *leaf) addArray(out *frame.Column, value []byte) {
	expect(l.physical == format.ByteArray || len(value) == l.width(), "a value is not of its column's length")
	switch out.Form {
	case frame.Floats:
		out.Floats = append(grow(&l.memory, out.Floats, len(out.Floats)+1), float16(binary.LittleEndian.Uint16(value)))
	case frame.Times:
		out.Wholes = append(grow(&l.memory, out.Wholes, len(out.Wholes)+1), int96Ticks(value, out.Tick))
	default:
		l.memory.add(out, l.cellKind(), l.spellArray(&l.text, value))
	}
}

func float16(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

// int96Ticks converts the nanoseconds of a day, and then its Julian number.
func int96Ticks(value []byte, tick time.Duration) int64 {
	const julian1970 = 2440588
	days, perDay := int64(int32(binary.LittleEndian.Uint32(value[8:])))-julian1970, int64(frame.Day/tick)
	if max(days, -days) >= math.MaxInt64/perDay {
		fail(errUnsupported, "an INT96 time that is %d days from 1970", days)
	}
	return days*perDay + int64(binary.LittleEndian.Uint64(value))/int64(tick)
}
