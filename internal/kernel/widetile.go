package kernel

import "math"

// ExpWide sets the fields M and Near of a matrix of wides to e^logs or, if again, multiplies them by
// it. It takes 1 for a log that is neither ordinary nor -Inf, and reports whether there was one.
func ExpWide(m, logs Matrix, again bool) (skipped bool) {
	if vectorized(logs.Cols) {
		var count float64
		times := 0
		if again {
			times = 1
		}
		expWideVector(base(m.Values, m.Stride, WideRows*logs.Rows, logs.Cols), m.Stride, logs.Rows, logs.Cols,
			logs.base(), logs.Stride, times, &count)
		return count > 0
	}
	for r := range logs.Rows {
		mantissas, exponents := m.Row(WideRows*r), m.Row(WideRows*r+1)
		for c, log := range logs.Row(r) {
			if IsEnormous(log) {
				log, skipped = 0, true
			}
			x := WideExp(log)
			if again {
				x = Wide{M: x.M * mantissas[c], Near: x.Near + exponents[c]}.Normalized()
			}
			mantissas[c], exponents[c] = x.M, x.Near
		}
	}
	return skipped
}

// IsEnormous reports whether [ExpWide] skips a log.
func IsEnormous(log float64) bool { return !(math.Abs(log) <= OrdinaryLog) && !math.IsInf(log, -1) }

// Overlap sets m to the products of the wides a and b, each divided by the sum of its column.
// A column whose products are all 0 stays 0.
func Overlap(m, a, b Matrix) {
	if vectorized(m.Cols) {
		overlapVector(m.base(), m.Stride, m.Rows, m.Cols,
			base(a.Values, a.Stride, WideRows*m.Rows, m.Cols), a.Stride, base(b.Values, b.Stride, WideRows*m.Rows, m.Cols), b.Stride)
		return
	}
	for c := range m.Cols {
		total := Zero
		for r := range m.Rows {
			total = total.Plus(a.Wide(r, c).Times(b.Wide(r, c)))
		}
		for r := range m.Rows {
			m.Values[r*m.Stride+c] = a.Wide(r, c).Times(b.Wide(r, c)).Over(total)
		}
	}
}

// AddShares splits each value of m among the arcs of its row, as they contribute to the wide priors
// that they mixed from the wide sources. It adds each arc's shares to the sum of its entry.
func AddShares(sums []float64, arcs *Arcs, m, priors, sources Matrix) {
	if vectorized(m.Cols) {
		sharesVector(m.base(), m.Stride, len(arcs.ends), m.Cols,
			base(priors.Values, priors.Stride, WideRows*m.Rows, m.Cols), priors.Stride,
			base(sources.Values, sources.Stride, WideRows*m.Rows, m.Cols), sources.Stride,
			&arcs.ends[0], &arcs.arcs[0], first(sums, arcs.entries))
		return
	}
	for r := range m.Rows {
		for _, arc := range arcs.row(r) {
			sum := 0.0
			for c, x := range m.Row(r) {
				sum += x * arc.carry(sources.Values, c, sources.Stride).Over(priors.Wide(r, c))
			}
			sums[arc.entry] += sum
		}
	}
}
