package main

import (
	"math"
	"math/big"
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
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
	least, instead := splatParameter("least"), splatParameter("instead")
	elementwise(func(a, b vec) vec { return replaceSmall(mul(a, b), least, instead) })
}

// replaceSmall is x, but instead where x is below least and not 0.
func replaceSmall(x, least, instead vec) vec {
	replacement := only(differs(x, constant(0)), instead)
	return choose(less(x, least), replacement, x)
}

func normalize() {
	eachStrip(func(col reg.Register) {
		sum := variable(constant(0))
		down(col, func(place Mem) { addTo(sum, load(place)) })
		down(col, func(place Mem) { store(place, div(load(place), sum)) })
	})
}

// down emits body for a strip of each row of the matrix m.
func down(col reg.Register, body func(place Mem)) {
	m := matrix("m")
	eachRow(func() { body(element(m.row, col)) }, m)
}

func measure() {
	zero, infinity := splatParameter("zero"), constant(math.Inf(1))
	eachStrip(func(col reg.Register) {
		sum, top, least := variable(constant(0)), variable(zero), variable(infinity)
		down(col, func(place Mem) {
			x := load(place)
			addTo(sum, x)
			raiseTo(top, x)
			lowerTo(least, choose(less(zero, x), x, infinity))
		})
		store(element(parameter("sum"), col), sum)
		store(element(parameter("top"), col), top)
		store(element(parameter("least"), col), least)
	})
}

func wholeRange() {
	least, most, values := variable(constant(math.MaxInt32)), variable(constant(math.MinInt32)), parameter("values")
	eachStrip(func(col reg.Register) {
		x := loadInt32(wholes.at(values, col))
		lowerTo(least, x)
		raiseTo(most, x)
	})
	for col := 0; col < 32; col += span() {
		store(at(parameter("least")).Offset(8*col), least)
		store(at(parameter("most")).Offset(8*col), most)
	}
}

func sumVisible() {
	share := splatParameter("share")
	eachStrip(func(col reg.Register) {
		sum, m, a := variable(constant(0)), matrix("m"), matrix("a")
		eachRow(func() {
			x, e := load(element(m.row, col)), load(element(a.row, col))
			addTo(sum, only(less(mul(x, share), e), binary(VMINPD, e, x)))
		}, m, a)
		store(element(parameter("sums"), col), sum)
	})
}

func exp() {
	logFloor := splatParameter("logFloor")
	eachStrip(func(col reg.Register) {
		top := variable(constant(-math.MaxFloat64))
		down(col, func(place Mem) { raiseTo(top, load(place)) })
		store(element(parameter("offsets"), col), top)
		down(col, func(place Mem) {
			power := exponentialBy(inHalves, atLeast(sub(load(place), top), logFloor))
			store(place, only(differs(load(place), constant(math.Inf(-1))), power))
		})
	})
}

// exponential is e^x = 2^k·e^r, for x = k·ln 2 + r. It changes x, which must lie between -700 and 1.
// AVX-512 takes k in sixteenths, from a table in two registers, and so needs half the terms for e^r.
func exponential(x vec) vec { return exponentialBy(polynomial, x) }

func exponentialBy(evaluate func(x vec, coefficients []float64) vec, x vec) vec {
	// Adding the rounder leaves k in the lowest bits; for AVX2, with the exponent's bias.
	rounder, terms := float64(3<<51+1023), 12
	if wide() {
		rounder, terms = 3<<47, 6
	}
	k, shifted := reduce(x, rounder)

	taylor := []float64{1}
	for n := 1; n <= terms; n++ { // the remainder is below 5e-16
		taylor = append(taylor, taylor[n-1]/float64(n))
	}
	if !wide() {
		return mul(evaluate(x, taylor), asExponent(shifted))
	}
	return mul(polynomial(x, taylor), binary(VSCALEFPD, permute(sixteenths(), shifted), k))
}

// reduce changes x to x - k·ln 2, where k + rounder is the float64 nearest to x/ln 2 + rounder.
func reduce(x vec, rounder float64) (k, shifted vec) {
	const ln2High = 0x1.62e42fefa39efp-1
	shifted = variable(constant(rounder))
	addProduct(shifted, x, constant(math.Log2E))
	k = sub(shifted, constant(rounder))
	subtractProduct(x, k, constant(ln2High))
	subtractProduct(x, k, constant(math.Ln2-ln2High))
	return k, shifted
}

// sixteenths is the table of 2^(j/16).
var sixteenths = sync.OnceValue(func() Mem {
	table := GLOBL("sixteenths", RODATA|NOPTR)
	for j := range 16 {
		power := new(big.Float).SetPrec(200).SetInt64(1 << j)
		for range 4 {
			power.Sqrt(power)
		}
		rounded, _ := power.Float64()
		DATA(8*j, U64(math.Float64bits(rounded)))
	}
	return table
})
