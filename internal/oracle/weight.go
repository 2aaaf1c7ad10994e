package oracle

import (
	"math"
	"math/big"
	"slices"
)

const (
	precision = 128              // bits in a mantissa
	wide      = 1100 + precision // enough to reduce the largest float64 modulo ln 2
)

// A weight is the non-negative number mantissa × 2^exponent. The exponent of a big.Float has only
// 32 bits, too few for exp(-5e19). Weights are immutable.
type weight struct {
	mantissa *big.Float // 0, or in [0.5, 1)
	exponent *big.Int
}

var (
	zero = exactly(0)
	one  = exactly(1)
)

func newFloat(bits uint) *big.Float { return new(big.Float).SetPrec(bits) }

// normalise takes over both of its arguments.
func normalise(mantissa *big.Float, exponent *big.Int) weight {
	shift := mantissa.MantExp(mantissa)
	return weight{mantissa, exponent.Add(exponent, big.NewInt(int64(shift)))}
}

func exactly(x float64) weight { return normalise(newFloat(precision).SetFloat64(x), new(big.Int)) }

func (a weight) isZero() bool { return a.mantissa.Sign() == 0 }

func (a weight) times(b weight) weight {
	return normalise(newFloat(precision).Mul(a.mantissa, b.mantissa), new(big.Int).Add(a.exponent, b.exponent))
}

func (a weight) over(b weight) weight {
	return normalise(newFloat(precision).Quo(a.mantissa, b.mantissa), new(big.Int).Sub(a.exponent, b.exponent))
}

func (a weight) plus(b weight) weight {
	if a.isZero() || !b.isZero() && a.exponent.Cmp(b.exponent) < 0 {
		a, b = b, a
	}
	gap := new(big.Int).Sub(b.exponent, a.exponent)
	if b.isZero() || gap.Cmp(big.NewInt(-2*precision)) < 0 {
		return a
	}
	aligned := new(big.Float).SetMantExp(b.mantissa, int(gap.Int64()))
	return normalise(newFloat(precision).Add(a.mantissa, aligned), new(big.Int).Set(a.exponent))
}

// tieMargin is far above the rounding of a mantissa, and far below that of a float64.
var tieMargin = one.plus(exactly(1e-30))

// beats reports whether a exceeds b by more than rounding can explain.
func (a weight) beats(b weight) bool {
	if a.isZero() || b.isZero() {
		return !a.isZero()
	}
	b = b.times(tieMargin)
	if order := a.exponent.Cmp(b.exponent); order != 0 {
		return order > 0
	}
	return a.mantissa.Cmp(b.mantissa) > 0
}

// float rounds a weight that is not too large for a float64.
func (a weight) float() float64 {
	if a.isZero() || a.exponent.Cmp(big.NewInt(-1100)) < 0 {
		return 0
	}
	p, _ := new(big.Float).SetMantExp(a.mantissa, int(a.exponent.Int64())).Float64()
	return p
}

// log is right to a float64's last digit or so, also where a is next to 1.
func (a weight) log() float64 {
	if a.isZero() {
		return math.Inf(-1)
	}
	nearOne, twos := new(big.Float).Set(a.mantissa), newFloat(wide).SetInt(a.exponent)
	if nearOne.Cmp(big.NewFloat(math.Sqrt2/2)) < 0 {
		nearOne.SetMantExp(nearOne, 1)
		twos.Sub(twos, big.NewFloat(1))
	}
	excess, _ := nearOne.Sub(nearOne, big.NewFloat(1)).Float64()
	sum, _ := twos.Add(twos.Mul(twos, ln2), big.NewFloat(math.Log1p(excess))).Float64()
	return sum
}

// exp writes x as k ln 2 + r with |r| < ln 2, and sums the Taylor series of exp(r).
func exp(x float64) weight {
	if math.IsInf(x, -1) {
		return zero
	}
	_, wholeBits := math.Frexp(x)
	bits := uint(max(wholeBits, 0)) + precision
	k, _ := newFloat(bits).Quo(big.NewFloat(x), newFloat(bits).Set(ln2)).Int(nil)
	multiple := newFloat(bits).Mul(new(big.Float).SetInt(k), ln2)
	r := newFloat(precision).Sub(big.NewFloat(x), multiple)

	sum, product := newFloat(precision), newFloat(precision)
	for _, inverseFactorial := range slices.Backward(inverseFactorials) {
		sum.Add(product.Mul(sum, r), inverseFactorial)
	}
	return normalise(sum, k)
}

// ln2 is the sum of 1/(n 2^n), which gains a bit with each term.
var ln2 = func() *big.Float {
	sum := newFloat(wide)
	for n := wide; n > 0; n-- {
		term := newFloat(wide).Quo(big.NewFloat(1), big.NewFloat(float64(n)))
		sum.Add(sum, term.SetMantExp(term, -n))
	}
	return sum
}()

// inverseFactorials stops where (ln 2)^n / n! falls below 2^-precision.
var inverseFactorials = func() []*big.Float {
	terms := []*big.Float{big.NewFloat(1)}
	for n := 1; n <= 31; n++ {
		terms = append(terms, newFloat(precision).Quo(terms[n-1], big.NewFloat(float64(n))))
	}
	return terms
}()
