package main

import (
	"github.com/mmcloughlin/avo/reg"
)

// products takes as many rows of a at a time as leave room for their sums in the registers.
func products() {
	together := target.unroll
	unrolled(1, func() {
		for first := 0; first < 4; first += together {
			a, b := pointers("a", first, together), pointers("b", 0, 4)
			sums := variables(4*together, 0)
			eachStrip(func(col reg.Register) {
				var y [4]vec
				for j := range y {
					y[j] = load(element(b[j], col))
				}
				for i := range a {
					x := load(element(a[i], col))
					for j := range y {
						addProduct(sums[4*i+j], x, y[j])
					}
				}
			})
			to := at(parameter("sums")).Offset(8 * 4 * first)
			for k := 0; k < len(sums); k += target.lanes {
				store(to.Offset(8*k), add(totals(sums[k:k+target.lanes]), load(to.Offset(8*k))))
			}
		}
	})
}

func pointers(name string, first, n int) []reg.Register {
	array, rows := parameter(name), make([]reg.Register, n)
	for r := range rows {
		rows[r] = copyOf(at(array).Offset(8 * (first + r)))
	}
	return rows
}
