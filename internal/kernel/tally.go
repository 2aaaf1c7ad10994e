package kernel

import "slices"

// fewCodes is the most codes for which products with their indicators beat scattered additions.
const fewCodes = 8

var indicators = func() Matrix {
	identity := NewTable(fewCodes, fewCodes)
	for k := range fewCodes {
		identity.Row(k)[k] = 1
	}
	return identity
}()

// Tally adds weights[r][c] to counts[codes[c]][r]. The last row of counts means nothing: columns whose
// code is NaN may go there. It may ask for scratch memory.
func Tally(counts, weights Matrix, codes []float64, scratch func(n int) []float64) {
	missing := counts.Rows - 1
	if vectorized(weights.Cols) && missing <= fewCodes {
		stride := Stride(weights.Cols)
		hits := Matrix{scratch(missing * stride), missing, weights.Cols, stride}
		Lookup(hits, codes, indicators, 0)
		counts.Rows = missing
		AddDots(counts, hits, weights)
		return
	}
	var places [Lanes]int
	for left := 0; left < weights.Cols; left += Lanes {
		to := places[:min(Lanes, weights.Cols-left)]
		for c, code := range codes[left:][:len(to)] {
			if to[c] = missing * counts.Stride; code >= 0 {
				to[c] = int(code) * counts.Stride
			}
		}
		addColumns(counts.Values, to, weights.Columns(left, len(to)))
	}
}

// addColumns adds column c of m to the values from dst[dstAt[c]] on.
func addColumns(dst []float64, dstAt []int, m Matrix) {
	done := 0
	if vectorized(m.Cols) && m.Rows >= square {
		done = m.Rows &^ (square - 1)
		addColumnsVector(m.base(), m.Stride, done, m.Cols, first(dst, slices.Max(dstAt)+done), &dstAt[0])
	}
	for r := done; r < m.Rows; r++ {
		for c, x := range m.Row(r)[:len(dstAt)] {
			dst[dstAt[c]+r] += x
		}
	}
}
