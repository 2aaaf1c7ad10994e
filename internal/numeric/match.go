package numeric

import (
	"math"
	"slices"
)

// Match gives each row of a matrix a column of its own, so that their sum is the greatest. There must be at least
// as many columns as rows. It is the Hungarian method, which adds each row by a shortest path of exchanges.
func Match(gains [][]float64) (columnOf []int) {
	width := len(gains[0])
	rowPrice, price := make([]float64, len(gains)), make([]float64, width+1)
	rowOf, before := slices.Repeat([]int{-1}, width+1), make([]int, width) // the last column holds the new row
	for row := range gains {
		slack, reached := slices.Repeat([]float64{math.Inf(1)}, width), make([]bool, width+1)
		at := width
		for rowOf[at] = row; rowOf[at] >= 0; {
			reached[at] = true
			i, next := rowOf[at], -1
			for j := range slack {
				if loss := -gains[i][j] - rowPrice[i] - price[j]; !reached[j] && loss < slack[j] {
					slack[j], before[j] = loss, at
				}
				if !reached[j] && (next < 0 || slack[j] < slack[next] || slack[j] == slack[next] && rowOf[j] < 0 && rowOf[next] >= 0) {
					next = j
				}
			}
			step := slack[next]
			for j := range reached {
				if reached[j] {
					rowPrice[rowOf[j]], price[j] = rowPrice[rowOf[j]]+step, price[j]-step
				} else {
					slack[j] -= step
				}
			}
			at = next
		}
		for ; at != width; at = before[at] {
			rowOf[at] = rowOf[before[at]]
		}
	}
	columnOf = make([]int, len(gains))
	for j, i := range rowOf[:width] {
		if i >= 0 {
			columnOf[i] = j
		}
	}
	return columnOf
}
