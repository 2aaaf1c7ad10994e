package display

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

const shownDigits = 4

// Probability rounds p, but never to a certainty that it is not.
func Probability(p float64) string {
	switch {
	case p == 0 || p == 1:
		return fmt.Sprint(p)
	case p < 1e-9: // where EM has left what it drives to 0
		return "<1e-9"
	case p < 0.001:
		return fmt.Sprintf("%.1e", p)
	case p >= 0.99995:
		return ">0.9999"
	}
	return fmt.Sprintf("%.4f", p)
}

// Stay rounds a number of rows.
func Stay(rows float64) string {
	switch {
	case math.IsInf(rows, 1):
		return "forever"
	case rows > 1e9:
		return ">1e9"
	case rows >= 1e7:
		return fmt.Sprintf("%.1e", rows)
	case rows >= 1000:
		return fmt.Sprintf("%.0f", rows)
	}
	return fmt.Sprintf("%.2f", rows)
}

// Rounded gives values one number of decimals: enough for four digits of the smallest scale. So a
// mean of 1e9 with a spread of 1 keeps the digits that matter. Extreme values get exponents.
func Rounded(values, scales []float64) []string {
	smallest := math.Inf(1)
	for _, scale := range scales {
		if scale > 0 {
			smallest = min(smallest, scale)
		}
	}
	decimals := 0
	if !math.IsInf(smallest, 1) {
		decimals = shownDigits - 1 - Exponent(smallest)
	}
	texts := make([]string, len(values))
	for k, x := range values {
		if decimals <= 8 && math.Abs(x) < 1e12 {
			if texts[k] = strconv.FormatFloat(x, 'f', max(decimals, 0), 64); strings.Trim(texts[k], "-0.") == "" {
				texts[k] = strings.TrimPrefix(texts[k], "-")
			}
		} else {
			digits := shownDigits + max(Exponent(x)-Exponent(scales[k]), 0)
			texts[k] = strconv.FormatFloat(x, 'g', min(digits, 17), 64)
		}
	}
	return texts
}

// Percent rounds a share, which is NaN if it is of nothing.
func Percent(share float64) string {
	if math.IsNaN(share) {
		return "-"
	}
	return fmt.Sprintf("%.2f%%", 100*share)
}
