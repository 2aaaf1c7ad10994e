package kernel

// fewCodes is the most codes for which products with their indicators beat scattered additions.
const fewCodes = 16

var indicators = func() Matrix {
	identity := NewTable(fewCodes, fewCodes)
	for k := range fewCodes {
		identity.Row(k)[k] = 1
	}
	return identity
}()

// Tally adds weights[r][c] to counts[r][codes[c]], unless that code is NaN. It may ask for scratch memory.
func Tally(counts, weights Matrix, codes []float64, scratch func(n int) []float64) {
	if vectorized(weights.Cols) && counts.Cols <= fewCodes {
		stride := Stride(weights.Cols)
		hits := Matrix{scratch(counts.Cols * stride), counts.Cols, weights.Cols, stride}
		Lookup(hits, codes, indicators, 0)
		addDots(counts, weights, hits)
		return
	}
	for r := range counts.Rows {
		row := counts.Row(r)
		for c, weight := range weights.Row(r) {
			if code := codes[c]; code >= 0 {
				row[int(code)] += weight
			}
		}
	}
}
