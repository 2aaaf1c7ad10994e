package parquet

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/trellis-go/hmm/table/internal/frame"
)

// addCell spells a value for which a frame has no form.
func addCell(to *frame.Column, v *parquet.Value, logical any) error {
	switch logical := logical.(type) {
	case *format.IntType:
		to.Add(frame.Number, strconv.AppendUint(make([]byte, 0, 20), v.Uint64(), 10))
	case *format.DecimalType:
		x := big.NewInt(wholeOf(v, nil))
		if isArray(v.Kind()) {
			if x.SetBytes(v.ByteArray()); v.ByteArray()[0] >= 0x80 {
				x.Sub(x, power(256, len(v.ByteArray()))) // two's complement
			}
		}
		to.Add(frame.Number, []byte(new(big.Rat).SetFrac(x, power(10, int(logical.Scale))).FloatString(int(logical.Scale))))
	case *format.UUIDType:
		id := v.ByteArray()
		to.Add(frame.Text, fmt.Appendf(nil, "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]))
	case *format.TimeType:
		ticks, tick := wholeOf(v, nil), logical.Unit.Value.Duration()
		if ticks < 0 || ticks > int64(frame.Day/tick) {
			return fmt.Errorf("%w: a time of day is outside the day", errDamaged)
		}
		since := time.Duration(ticks) * tick // its hour may be 24
		to.Add(frame.Text, time.Time{}.Add(since).AppendFormat(fmt.Appendf(nil, "%02d", since/time.Hour), ":04:05.999999999"))
	default:
		to.Add(frame.Text, v.ByteArray())
	}
	return nil
}

// parse undoes [addCell]. The value may refer to text.
func parse(v *parquet.Value, text []byte, stored parquet.Type, logical any) (ok bool) {
	switch logical := logical.(type) {
	case *format.StringType, *format.JsonType:
		*v, ok = parquet.ByteArrayValue(text), utf8.Valid(text)
	case *format.IntType:
		x, err := strconv.ParseUint(string(text), 10, 64)
		*v, ok = parquet.Int64Value(int64(x)), err == nil
	case *format.DecimalType:
		_, fraction, _ := strings.Cut(string(text), ".")
		x, isNumber := new(big.Int).SetString(strings.Replace(string(text), ".", "", 1), 10)
		if !isNumber || len(fraction) != int(logical.Scale) {
			return false
		} else if *v, ok = parquet.Int64Value(x.Int64()), true; isArray(stored.Kind()) {
			size := cmp.Or(stored.Length(), x.BitLen()/8+1)
			*v = parquet.ByteArrayValue(x.Mod(x, power(256, size)).FillBytes(make([]byte, size)))
		}
	case *format.UUIDType:
		id, err := hex.AppendDecode(nil, bytes.ReplaceAll(text, []byte("-"), nil))
		*v, ok = parquet.FixedLenByteArrayValue(id), err == nil && len(id) == 16
	case *format.TimeType:
		since, err := time.ParseDuration(strings.Replace(strings.Replace(string(text), ":", "h", 1), ":", "m", 1) + "s")
		*v, ok = parquet.Int64Value(int64(since/logical.Unit.Value.Duration())), err == nil
	default:
		*v, ok = parquet.ByteArrayValue(text), stored.Length() == 0 || len(text) == stored.Length()
	}
	return ok
}

func isArray(k parquet.Kind) bool { return k == parquet.ByteArray || k == parquet.FixedLenByteArray }

func power(base int64, exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(base), big.NewInt(int64(exponent)), nil)
}
