package table

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// maxDigits is how many decimal digits a uint64 always holds.
const maxDigits = 19

var powersOfFive = func() (powers [28]uint64) {
	powers[0] = 1
	for k := 1; k < len(powers); k++ {
		powers[k] = 5 * powers[k-1]
	}
	return powers
}()

// parseDecimal reads a plain number, such as -12.5, of up to 19 significant digits. It gives the
// same bits as strconv.ParseFloat, faster. A mark of 0 allows only whole numbers.
func parseDecimal(cell []byte, mark byte) (float64, bool) {
	if len(cell) == 0 {
		return 0, false
	}
	var minus uint64 // a number and not a branch, since signs are often random
	if cell[0] == '-' {
		minus = 1
	}
	cell = cell[minus:]
	digits, rest := appendDigits(0, cell)
	count, decimals := len(cell)-len(rest), 0
	if len(rest) > 1 && rest[0] == mark && mark != 0 {
		decimals = len(rest) - 1
		count += decimals
		digits, rest = appendDigits(digits, rest[1:])
	}
	if len(rest) > 0 || count == 0 || decimals >= len(powersOfFive) || count > maxDigits && count-leadingZeros(cell, mark) > maxDigits {
		return 0, false
	}
	return math.Float64frombits(math.Float64bits(shiftPoint(digits, decimals)) | minus<<63), true
}

func leadingZeros(cell []byte, mark byte) (zeros int) {
	for _, c := range cell {
		if c == '0' {
			zeros++
		} else if c != mark {
			break
		}
	}
	return zeros
}

// appendDigits continues n with the digits that start text, eight at a time where it can.
func appendDigits(n uint64, text []byte) (_ uint64, rest []byte) {
	const ones = 0x0101010101010101
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text) - '0'*ones
		if (word|(word+(0x7f-9)*ones))&(0x80*ones) != 0 {
			break // some byte is not from 0 to 9
		}
		word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
		word = (word*100 + word>>16) & 0x0000ffff0000ffff
		n = n*1e8 + (word*1e4+word>>32)&0xffffffff
	}
	for ; len(text) > 0 && text[0]-'0' <= 9; text = text[1:] {
		n = n*10 + uint64(text[0]-'0')
	}
	return n, text
}

// shiftPoint returns digits / 10^decimals, correctly rounded. It divides whole numbers by
// 5^decimals to 62 bits or more, and sets the last bit if there is a remainder, so that the one
// rounding cannot take it for a tie. The powers of two are exact.
func shiftPoint(digits uint64, decimals int) float64 {
	divisor := powersOfFive[decimals]
	if digits < 1e15 && decimals <= 22 {
		return float64(int64(digits)) / math.Pow10(decimals) // both are exact (Clinger, 1990)
	}
	up, down := bits.LeadingZeros64(digits), bits.LeadingZeros64(divisor)
	digits, divisor = digits<<up, divisor<<down
	quotient, remainder := bits.Div64(digits>>2, digits<<62, divisor)
	const bias, fractionBits = 1023, 52
	scale := math.Float64frombits(uint64(bias+down-up-62-decimals) << fractionBits)
	return float64(int64(quotient|min(remainder, 1))) * scale
}
