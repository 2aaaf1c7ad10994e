package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// outsideTest finds the values that change when they are rounded and brought within bounds.
func outsideTest() func(x vec) (mask vec) {
	least, most, rounder := splatParameter("least"), splatParameter("most"), splatParameter("rounder")
	return func(x vec) vec {
		return differs(binary(VMINPD, binary(VMAXPD, sub(add(x, rounder), rounder), least), most), x)
	}
}

func outside() {
	unrolled(target.unroll/2, func() {
		isOutside, all, known := outsideTest(), variable(constant(0)), variable(constant(0))
		eachStrip(func(col reg.Register) {
			x := load(element(parameter("x"), col))
			mark := only(isOutside(x), constant(1))
			addTo(all, mark)
			addTo(known, only(present(x), mark))
		})
		addTotal(at(parameter("all")), all)
		addTotal(at(parameter("known")), known)
	})
}

func sift() {
	unrolled(target.unroll/2, func() {
		isOutside, instead, others := outsideTest(), splatParameter("most"), variable(constant(0))
		eachStrip(func(col reg.Register) {
			x := load(element(parameter("x"), col))
			dropped := isOutside(x)
			store(element(parameter("kept"), col), choose(dropped, instead, x))
			store(element(parameter("marks"), col), choose(dropped, constant(0), constant(1)))
			addTo(others, only(dropped, constant(1)))
		})
		addTotal(at(parameter("others")), others)
	})
}

func splitZeros() {
	unrolled(target.unroll/2, func() {
		eachStrip(func(col reg.Register) {
			x := load(element(parameter("x"), col))
			other := differs(x, constant(0))
			store(element(parameter("others"), col), choose(other, x, constant(math.NaN())))
			store(element(parameter("zeros"), col), choose(other, mul(x, constant(0)), constant(1)))
		})
	})
}
