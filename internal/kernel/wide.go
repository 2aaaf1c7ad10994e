package kernel

import "math"

// A Wide is a number of unlimited range: M·2^(Near + Far + FarLow), with whole exponents. Far and
// FarLow sum the enormous terms, such as the -7e19 that a fill value of 1e10 gives, to 106 bits.
// They stay apart from Near, where they would round away all ordinary evidence.
type Wide struct {
	M, Near, Far, FarLow float64
}

// WideRows is the number of rows that a matrix has for one row of wides: one for each field.
const WideRows = 4

// A zero has this exponent, so that it needs no case of its own in a sum.
const zeroExponent = -1e300

// The wides 0 and 1. Wide{} is not a valid number.
var (
	Zero = Wide{Near: zeroExponent}
	One  = Wide{M: 1}
)

// Widen converts a number that is 0 or more.
func Widen(x float64) Wide {
	if x < 0x1p-1022 {
		return Wide{M: x * 0x1p64, Near: -64}.Normalized()
	}
	return Wide{M: x}.Normalized()
}

// WideExp is e^x. Above ±[OrdinaryLog] it is as accurate as x itself.
func WideExp(x float64) Wide {
	const ln2High = 0x1.62e42fefa39efp-1
	k := math.RoundToEven(x * math.Log2E)
	switch size := math.Abs(x); {
	case size <= OrdinaryLog:
		return Wide{M: math.Exp(math.FMA(-k, ln2High, x) - k*(math.Ln2-ln2High)), Near: k}.Normalized()
	case size <= -LeastLog:
		return Wide{M: 1, Far: k}
	}
	return Zero
}

const (
	// OrdinaryLog is the size of the largest log that is not enormous.
	OrdinaryLog = 1 << 40
	// LeastLog is the lowest log that does not count as -Inf, as NaN and +Inf do. No sum of such overflows.
	LeastLog = -1e290
)

const (
	mantissaBits = 52
	exponentBias = 1023
)

// Normalized is the same number with M from 1 up to 2, or 0. M must not be subnormal.
func (a Wide) Normalized() Wide {
	if a.M == 0 {
		return Zero
	}
	bits := math.Float64bits(a.M)
	a.Near += float64(int(bits>>mantissaBits) - exponentBias)
	a.M = math.Float64frombits(bits&(1<<mantissaBits-1) | exponentBias<<mantissaBits)
	return a
}

// TwoSum returns a+b, and exactly what rounding took from it.
func TwoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	part := sum - a
	return sum, (a - (sum - part)) + (b - part)
}

// Times is the product, not normalized.
func (a Wide) Times(b Wide) Wide {
	far, lost := TwoSum(a.Far, b.Far)
	far, low := TwoSum(far, a.FarLow+b.FarLow+lost)
	return Wide{a.M * b.M, a.Near + b.Near, far, low}
}

// Carried is the same number with a Near of 0.
func (a Wide) Carried() Wide {
	if a.M == 0 {
		return a
	}
	return Wide{M: a.M, Far: a.Far, FarLow: a.FarLow}.Times(Wide{M: 1, Far: a.Near})
}

// Inverse is 1/a, not normalized.
func (a Wide) Inverse() Wide { return Wide{1 / a.M, -a.Near, -a.Far, -a.FarLow} }

// lead is by how much a's exponent is above b's.
func (a Wide) lead(b Wide) float64 {
	return (a.Far - b.Far) + (a.FarLow - b.FarLow) + (a.Near - b.Near)
}

// leastPower is the exponent below which a factor is taken as 0.
const leastPower = -1000

// power is 2^k, for a whole k. Above 0 it is taken as 1.
func power(k float64) float64 {
	if k <= leastPower {
		return 0
	}
	return math.Float64frombits(uint64(min(int(k), 0)+exponentBias) << mantissaBits)
}

// Plus is the sum, not normalized.
func (a Wide) Plus(b Wide) Wide {
	lead := b.lead(a)
	if lead > 0 {
		a, b, lead = b, a, -lead
	}
	a.M += b.M * power(lead)
	return a
}

// Over is a/b as a float64, where a's exponent is not above b's. Below about 1e-300 it is 0.
func (a Wide) Over(b Wide) float64 { return a.M * power(a.lead(b)) / max(b.M, 1) }

// Exceeds reports whether a > b·(1+margin).
func (a Wide) Exceeds(b Wide, margin float64) bool {
	lead := a.lead(b)
	return a.M*power(min(lead, 0)) > b.M*power(min(-lead, 0))*(1+margin)
}

// Log is the natural log.
func (a Wide) Log() float64 { return math.Log(a.M) + math.Ln2*(a.Far+a.FarLow+a.Near) }

// Wide returns a value of a matrix of wides.
func (m *Matrix) Wide(r, c int) Wide { return wideAt(m.Values, WideRows*r*m.Stride+c, m.Stride) }

// SetWide sets a value of a matrix of wides.
func (m *Matrix) SetWide(r, c int, x Wide) { setWideAt(m.Values, WideRows*r*m.Stride+c, m.Stride, x) }

func wideAt(values []float64, at, stride int) Wide {
	return Wide{values[at], values[at+stride], values[at+2*stride], values[at+3*stride]}
}

func setWideAt(values []float64, at, stride int, x Wide) {
	values[at], values[at+stride], values[at+2*stride], values[at+3*stride] = x.M, x.Near, x.Far, x.FarLow
}

// Mantissas views the field M of a matrix of wides.
func (m Matrix) Mantissas() Matrix {
	return Matrix{m.Values, m.Rows / WideRows, m.Cols, WideRows * m.Stride}
}

// Exponents views the field Near of a matrix of wides.
func (m Matrix) Exponents() Matrix { return m.Columns(m.Stride, m.Cols).Mantissas() }
