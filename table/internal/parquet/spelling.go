package parquet

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go/format"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// Values for which a frame has no form travel as text. This file spells them, and reads them back.

// afterHour leaves out the hour, which may be 24.
const afterHour = ":04:05.999999999"

func (s storage) spellWhole(text []byte, x int64) []byte {
	switch s.meaning {
	case asInteger:
		return strconv.AppendUint(text, uint64(x), 10)
	case asDecimal:
		return s.placePoint(strconv.AppendInt(text, x, 10))
	case asTimeOfDay:
		expect(0 <= x && x <= int64(frame.Day/s.tick), "a time of day is outside the day")
		since := time.Duration(x) * s.tick
		hour := byte(since / time.Hour)
		return time.Time{}.Add(since).AppendFormat(append(text, '0'+hour/10, '0'+hour%10), afterHour)
	}
	return nil
}

// spellArray returns value itself, or text in *scratch.
func (s storage) spellArray(scratch *[]byte, value []byte) []byte {
	switch s.meaning {
	case asUUID:
		*scratch = fmt.Appendf((*scratch)[:0], "%x-%x-%x-%x-%x", value[:4], value[4:6], value[6:8], value[8:10], value[10:])
	case asDecimal:
		expect(0 < len(value) && len(value) <= maxDigits, "a decimal has no digits or too many")
		x := new(big.Int).SetBytes(value)
		if value[0] >= 0x80 {
			x.Sub(x, modulus(len(value)))
		}
		*scratch = s.placePoint(x.Append((*scratch)[:0], 10))
	case asNull:
		return nil
	default:
		return value
	}
	return *scratch
}

// modulus is what two's complement in so many bytes adds to a negative number.
func modulus(bytes int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(8*bytes)) }

func (s storage) placePoint(number []byte) []byte {
	scale, sign := int(s.scale), bytes.Count(number[:1], []byte("-"))
	if scale == 0 {
		return number
	}
	for len(number)-sign <= scale {
		number = slices.Insert(number, sign, '0')
	}
	return slices.Insert(number, len(number)-scale, '.')
}

// parseWhole undoes spellWhole.
func (s storage) parseWhole(text string) (x int64, ok bool) {
	switch s.meaning {
	case asInteger:
		u, err := strconv.ParseUint(text, 10, 64)
		return int64(u), err == nil
	case asDecimal:
		if x, ok := s.unscale(text); ok && x.BitLen() < 8*s.width() {
			return x.Int64(), true
		}
	case asTimeOfDay:
		t, err := time.Parse("15"+afterHour, text)
		since := t.Sub(t.Truncate(frame.Day))
		if text == "24:00:00" {
			since, err = frame.Day, nil
		}
		return int64(since / s.tick), err == nil && since%s.tick == 0
	}
	return 0, false
}

// parseArray undoes spellArray.
func (s storage) parseArray(text []byte) (value []byte, ok bool) {
	switch s.meaning {
	case asUUID:
		value, err := hex.AppendDecode(nil, bytes.ReplaceAll(text, []byte("-"), nil))
		return value, err == nil && len(value) == s.width()
	case asDecimal:
		x, ok := s.unscale(string(text))
		if !ok {
			return nil, false
		}
		size := x.BitLen()/8 + 1
		if s.physical == format.FixedLenByteArray {
			size, ok = s.width(), size <= s.width()
		}
		return x.Mod(x, modulus(size)).FillBytes(make([]byte, size)), ok
	}
	return text, s.physical == format.ByteArray || len(text) == s.width()
}

// unscale returns a decimal in units of its last place.
func (s storage) unscale(text string) (*big.Int, bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	if whole == "" || len(fraction) > int(s.scale) {
		return nil, false
	}
	digits := whole + fraction + strings.Repeat("0", int(s.scale)-len(fraction))
	x, ok := new(big.Int).SetString(digits, 10)
	return x, ok && len(strings.TrimLeft(digits, "-0")) <= int(s.precision)
}
