package table

import (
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
	var digits uint64
	count, decimals := len(cell), 0
	for at := 0; at < len(cell); at += 8 {
		n := min(len(cell)-at, 8)
		word := (firstWord(cell[at:]) ^ '0'*eachByte) << (8 * (8 - n) & 63) // zeros lead a short one
		if flag := flagAbove(word, 9); flag != 0 {
			place := bits.TrailingZeros64(flag) - 7
			after := len(cell) - at - n + 7 - place/8
			if flag&(flag-1) != 0 || byte(word>>(place&63))^'0' != mark || mark == 0 || decimals > 0 || after == 0 {
				return 0, false
			}
			before := flag>>7 - 1 // these digits move up into the mark's place
			word = word&before<<8 | word&(^before<<8)
			n, count, decimals = n-1, count-1, after
		}
		digits = digits*(powersOfFive[n]<<(n&63)) + eightDigits(word)
	}
	if count == 0 || decimals >= len(powersOfFive) || count > maxDigits && count-leadingZeros(cell, mark) > maxDigits {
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

// eightDigits returns the number whose digits are the bytes of word.
func eightDigits(word uint64) uint64 {
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return (word*1e4 + word>>32) & 0xffffffff
}

// shiftPoint returns digits / 10^decimals, correctly rounded. It divides whole numbers by
// 5^decimals to 62 bits or more, and sets the last bit if there is a remainder, so that the one
// rounding cannot take it for a tie. The powers of two are exact.
func shiftPoint(digits uint64, decimals int) float64 {
	divisor := powersOfFive[decimals]
	if digits < 1e15 && decimals < maxDigits {
		return float64(int64(digits)) / float64(int64(divisor<<decimals)) // both are exact (Clinger, 1990)
	}
	up, down := bits.LeadingZeros64(digits), bits.LeadingZeros64(divisor)
	digits, divisor = digits<<up, divisor<<down
	quotient, remainder := bits.Div64(digits>>2, digits<<62, divisor)
	const bias, fractionBits = 1023, 52
	scale := math.Float64frombits(uint64(bias+down-up-62-decimals) << fractionBits)
	return float64(int64(quotient|min(remainder, 1))) * scale
}
