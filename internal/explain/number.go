package explain

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
)

const (
	digits = 6

	// nudge is above the noise of a value that has been through logs. So a final 5 rounds up, as it
	// does by hand, on whichever side the noise has left it.
	nudge = 1 + 1e-11

	// vastLog is where the rounding of a log reaches the digits that are shown.
	vastLog = 1e8
)

// A value is a number of any size that is not negative, held as its log.
type value float64

var zero, one = value(math.Inf(-1)), value(0)

func valueOf(x float64) value {
	fraction, exponent := math.Frexp(x) // math.Log is wrong for subnormals on amd64
	return value(math.Log(fraction) + float64(exponent)*math.Ln2)
}

func (v value) plain() float64 { return math.Exp(float64(v)) }

func (v value) vast() bool { return v != zero && math.Abs(float64(v)) > vastLog }

// near reports whether two values differ by no more than this share, or than their logs' rounding.
func (v value) near(other value, share float64) bool {
	return v == other || math.Abs(float64(v-other)) <= share+1e-15*math.Abs(float64(max(v, other)))
}

func (v value) String() string {
	switch {
	case v == zero || math.Abs(float64(v)) < 700:
		return decimal(v.plain())
	case v.vast():
		return "exp(" + decimal(float64(v)) + ")"
	}
	exponent := math.Floor(float64(v) / math.Ln10)
	mantissa := decimal(math.Exp(float64(v) - exponent*math.Ln10))
	if mantissa == "10" {
		mantissa, exponent = "1", exponent+1
	}
	return fmt.Sprintf("%se%+.0f", mantissa, exponent)
}

func decimal(x float64) string { return strconv.FormatFloat(x*nudge, 'g', digits, 64) }

// denoised returns 0 for what rounding has left of a difference between numbers of this scale.
func denoised(x, scale float64) float64 {
	if math.Abs(x) < 1e-14*math.Abs(scale) {
		return 0
	}
	return x
}

// located has more digits where a spread would be lost in the usual ones, as at 1e9 ± 1.
func located(x, spread float64) string {
	if more := display.Exponent(x) - display.Exponent(spread) - 2; more > 0 {
		return strconv.FormatFloat(x, 'g', min(digits+more, 15), 64)
	}
	return decimal(x)
}

// exact writes a number from the data with all of its digits.
func exact(x float64) string {
	if size := math.Abs(x); size >= 1 && size < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// A product is the factors of one term.
type product []value

func (p product) value() (v value) {
	for _, factor := range p {
		v += factor
	}
	return v
}

func (p product) String() string {
	if len(p) > 6 {
		return join(p, " × ") // a line may break at a space
	}
	return join(p, "×")
}

func (p product) grouped() string { return bracketed(p.String(), len(p)) }

// A sum is its terms.
type sum []product

func (s sum) value() value {
	largest, total := zero, 0.0
	for _, term := range s {
		largest = max(largest, term.value())
	}
	if largest == zero {
		return zero
	}
	for _, term := range s {
		total += (term.value() - largest).plain()
	}
	return largest + valueOf(total)
}

func (s sum) String() string { return s.joined(" + ") }

func (s sum) joined(separator string) string {
	if len(s) == 0 {
		return "0"
	}
	return join(s, separator)
}

func (s sum) grouped() string { return bracketed(s.String(), len(s)) }

// shares scales values to a sum of 1. The largest comes off first, so that vast ones cancel exactly.
func shares(values []value) []value {
	largest := slices.Max(values)
	total := sum(display.Map(values, func(v value) product { return product{v - largest} })).value()
	return display.Map(values, func(v value) value { return v - largest - total })
}

// bracketed holds text together if it has several parts.
func bracketed(text string, parts int) string {
	if parts > 1 {
		return "(" + text + ")"
	}
	return text
}

func (s sum) withoutZeros() sum {
	return slices.DeleteFunc(slices.Clone(s), func(p product) bool { return p.value() == zero })
}

func join[T fmt.Stringer](parts []T, separator string) string {
	return strings.Join(display.Map(parts, T.String), separator)
}

// tabulate returns f of 0, 1 and so on, up to but without n.
func tabulate[T any](n int, f func(k int) T) []T {
	results := make([]T, n)
	for k := range results {
		results[k] = f(k)
	}
	return results
}

func valuesOf(t hmm.Table, columns int) [][]value {
	return tabulate(t.Len(), func(row int) []value {
		return tabulate(columns, func(column int) value { return value(t.Log(row, column)) })
	})
}
