package kernel

import "unsafe"

// AddProducts adds the dot product of sources[s] and rows[r] to the slot of each entry (r, s) of w.
func AddProducts(slots []float64, w *Weights, sources, rows Matrix) {
	for row := 0; row < w.size; row += bandHeight {
		var b [4]*float64
		for r := range b {
			b[r] = first(rows.Values[min(row+r, w.size-1)*rows.Stride:], rows.Cols)
		}
		start, end := w.band(row)
		for k := start; k < end; k += 4 {
			var a [4]*float64
			for s := range a {
				a[s] = first(sources.Values[w.sources[min(k+s, end-1)]*sources.Stride:], rows.Cols)
			}
			if k+4 <= end {
				products((*[16]float64)(slots[bandHeight*k:]), &a, &b, rows.Cols)
				continue
			}
			var sums [16]float64
			products(&sums, &a, &b, rows.Cols)
			for s, sum := range sums[:bandHeight*(end-k)] {
				slots[bandHeight*k+s] += sum
			}
		}
	}
}

// AddDots adds the dot product of a[i] and b[j] to m[i][j].
func AddDots(m, a, b Matrix) {
	for i := 0; i < m.Rows; i += 4 {
		for j := 0; j < m.Cols; j += 4 {
			var sums [16]float64
			var x, y [4]*float64
			for k := range 4 {
				x[k], y[k] = first(a.Row(min(i+k, m.Rows-1)), a.Cols), first(b.Row(min(j+k, m.Cols-1)), a.Cols)
			}
			products(&sums, &x, &y, a.Cols)
			for r := range min(4, m.Rows-i) {
				for c := range min(4, m.Cols-j) {
					m.Values[(i+r)*m.Stride+j+c] += sums[4*r+c]
				}
			}
		}
	}
}

// products adds the dot product of the n values at a[i] and those at b[j] to sums[4i+j].
func products(sums *[16]float64, a, b *[4]*float64, n int) {
	if vectorized(n) {
		productsVector(sums, a, b, n)
		return
	}
	y0, y1, y2, y3 := unsafe.Slice(b[0], n), unsafe.Slice(b[1], n), unsafe.Slice(b[2], n), unsafe.Slice(b[3], n)
	for i, row := range a {
		if i > 0 && row == a[i-1] { // the callers pad with copies of the last row, and ignore their sums
			break
		}
		var s0, s1, s2, s3 float64
		for c, x := range unsafe.Slice(row, n) {
			s0, s1, s2, s3 = s0+x*y0[c], s1+x*y1[c], s2+x*y2[c], s3+x*y3[c]
		}
		for j, sum := range [...]float64{s0, s1, s2, s3} {
			sums[4*i+j] += sum
		}
	}
}
