package main

import (
	"math"

	"github.com/mmcloughlin/avo/reg"
)

func elementwise(op func(a, b vec) vec) {
	m, a, b := matrix("m"), matrix("a"), matrix("b")
	eachRow(func() {
		eachStrip(func(col reg.Register) {
			store(element(m.row, col), op(load(element(a.row, col)), load(element(b.row, col))))
		})
	}, m, a, b)
}

func multiply() {
	least, instead, zero := splatParameter("least"), splatParameter("instead"), constant(0)
	elementwise(func(a, b vec) vec {
		x := mul(a, b)
		replacement := only(differs(x, zero), instead)
		return choose(less(x, least), replacement, x)
	})
}

func measure() {
	zero, infinity := splatParameter("zero"), constant(math.Inf(1))
	eachStrip(func(col reg.Register) {
		sum, top, least := variable(constant(0)), variable(zero), variable(infinity)
		m := matrix("m")
		eachRow(func() {
			x := load(element(m.row, col))
			addTo(sum, x)
			raiseTo(top, x)
			lowerTo(least, choose(less(zero, x), x, infinity))
		}, m)
		store(element(parameter("sum"), col), sum)
		store(element(parameter("top"), col), top)
		store(element(parameter("least"), col), least)
	})
}

func exp() {
	logFloor, logZero := splatParameter("logFloor"), constant(math.Inf(-1))
	eachStrip(func(col reg.Register) {
		top := variable(constant(-math.MaxFloat64))
		m := matrix("m")
		eachRow(func() { raiseTo(top, load(element(m.row, col))) }, m)
		store(element(parameter("offsets"), col), top)

		m = matrix("m")
		eachRow(func() {
			x := load(element(m.row, col))
			possible := differs(x, logZero)
			store(element(m.row, col), only(possible, exponential(atLeast(sub(x, top), logFloor))))
		}, m)
	})
}

// exponential is e^x = 2^k·e^r, for x = k·ln 2 + r and |r| ≤ ln 2 / 2. It changes x, which must lie
// between -700 and 0.
func exponential(x vec) vec {
	const (
		// Adding this rounds to an integer, and leaves k plus the exponent's bias in the lowest bits.
		rounder = 3<<51 + 1023
		ln2High = 0x1.62e42fefa39efp-1
	)
	shifted := variable(constant(rounder))
	addProduct(shifted, x, constant(math.Log2E))
	k := sub(shifted, constant(rounder))
	subtractProduct(x, k, constant(ln2High))
	subtractProduct(x, k, constant(math.Ln2-ln2High))

	taylor := []float64{1}
	for n := 1; n <= 12; n++ { // the remainder is below 2e-16
		taylor = append(taylor, taylor[n-1]/float64(n))
	}
	return mul(polynomial(x, taylor), asExponent(shifted))
}
