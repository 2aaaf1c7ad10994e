package main

import (
	"math"

	"github.com/mmcloughlin/avo/reg"
)

// logarithm is log x for a normal x = 2^k·m, with m between √½ and √2: k·ln 2 + 2·atanh((m-1)/(m+1)).
func logarithm(x vec) vec {
	k := sub(or(exponentBits(x), constant(1<<52)), constant(1<<52+1023))
	m := or(and(x, constant(math.Float64frombits(1<<52-1))), constant(1))
	high := less(constant(math.Sqrt2), m)
	k, m = add(k, only(high, constant(1))), choose(high, mul(m, constant(0.5)), m)
	s := div(sub(m, constant(1)), add(m, constant(1)))
	var series []float64 // the remainder is below 3e-17
	for n := range 10 {
		series = append(series, 2/float64(2*n+1))
	}
	log := mul(s, polynomial(mul(s, s), series))
	addProduct(log, k, constant(math.Ln2))
	return log
}

// finiteLogarithm passes on +Inf and NaN.
func finiteLogarithm(x vec) vec { return choose(less(x, constant(math.Inf(1))), logarithm(x), x) }

func logs() {
	m, a := matrix("m"), matrix("a")
	unrolled(target.unroll/2, func() {
		eachRow(func() {
			eachStrip(func(col reg.Register) {
				x := load(element(a.row, col))
				subnormal := less(x, constant(0x1p-1022))
				log := finiteLogarithm(choose(subnormal, mul(x, constant(0x1p64)), x))
				store(element(m.row, col), choose(differs(x, constant(0)), sub(log, only(subnormal, constant(64*math.Ln2))), constant(math.Inf(-1))))
			})
		}, m, a)
	})
}

// stirling is log Γ(z) for z from 8 on.
func stirling(z vec) vec {
	series := []float64{1. / 12, -1. / 360, 1. / 1260, -1. / 1680, 1. / 1188, -691. / 360360, 1. / 156}
	inverse, log := div(constant(1), z), sub(constant(math.Log(2*math.Pi)/2), z)
	addProduct(log, inverse, polynomial(mul(inverse, inverse), series))
	addProduct(log, sub(z, constant(0.5)), logarithm(z))
	return log
}

// eachShifted sets logs to f(x + shift).
func eachShifted(unroll int, f func(x vec) vec) {
	shift := splatParameter("shift")
	unrolled(unroll, func() {
		eachStrip(func(col reg.Register) {
			store(element(parameter("logs"), col), f(add(load(element(parameter("x"), col)), shift)))
		})
	})
}

func logGammaOfLarge() { eachShifted(target.unroll, stirling) }

// logGamma uses Γ(x + 8) = x(x+1)···(x+7)·Γ(x).
func logGamma() {
	eachShifted(target.unroll/2, func(x vec) vec {
		pair := mul(x, add(x, constant(7))) // (x+k)(x+7-k) is this plus k(7-k)
		product := logarithm(mul(mul(pair, add(pair, constant(6))), mul(add(pair, constant(10)), add(pair, constant(12)))))
		return sub(stirling(add(x, constant(8))), product)
	})
}

// digammas follows the plain version.
func digammas() {
	digammasAfter(func(sums []vec, x, weight vec) vec {
		q := mul(x, add(x, constant(7)))
		inverse := div(constant(1), mul(q, polynomial(q, []float64{720, 252, 28, 1})))
		share, rise := mul(polynomial(q, []float64{720, 504, 84, 4}), inverse), add(add(x, x), constant(7))
		first, second := mul(share, rise), mul(mul(polynomial(q, []float64{504, 168, 12}), inverse), mul(rise, rise))
		addProduct(second, share, constant(2))
		subtractProduct(second, first, first)
		subtractProduct(sums[0], weight, first)
		subtractProduct(sums[1], weight, second)
		return add(x, constant(8))
	})
}

func digammasOfLarge() { digammasAfter(func(_ []vec, x, _ vec) vec { return x }) }

// digammasAfter adds the series at what raise makes of each value, which must be 8 or more.
func digammasAfter(raise func(sums []vec, x, weight vec) vec) {
	shift := splatParameter("shift")
	unrolled(target.unroll/2, func() {
		sums := variables(2, 0)
		eachStrip(func(col reg.Register) {
			weight := load(element(parameter("weights"), col))
			z := raise(sums, add(load(element(parameter("x"), col)), shift), weight)
			addProduct(sums[0], weight, logarithm(z))
			r := div(constant(1), z)
			square := mul(r, r)
			weight = mul(weight, r)
			tail := mul(r, polynomial(square, []float64{1. / 12, -1. / 120, 1. / 252, -1. / 240, 1. / 132, -691. / 32760, 1. / 12}))
			subtractProduct(sums[0], weight, add(tail, constant(0.5)))
			tail = mul(r, polynomial(square, []float64{1. / 6, -1. / 30, 1. / 42, -1. / 30, 5. / 66, -691. / 2730, 7. / 6}))
			addTo(sums[1], weight)
			addProduct(sums[1], mul(weight, r), add(tail, constant(0.5)))
		})
		for k, sum := range sums {
			addTotal(at(parameter("sums")).Offset(8*k), sum)
		}
	})
}

// sinCos takes Taylor's series of half the angle, once whole turns are removed.
func sinCos() {
	const rounder, turnHigh = 3 << 51, 0x1.921fb54442d18p2
	var sine, cosine []float64
	for n, term := 0, 1.0; n < 11; n++ { // the remainder is below 2e-17
		cosine, sine = append(cosine, term), append(sine, term/float64(2*n+1))
		term /= -float64((2*n + 1) * (2*n + 2))
	}
	unrolled(target.unroll/2, func() {
		eachStrip(func(col reg.Register) {
			x := load(element(parameter("x"), col))
			turns := sub(add(mul(x, constant(0.5/math.Pi)), constant(rounder)), constant(rounder))
			subtractProduct(x, turns, constant(turnHigh))
			subtractProduct(x, turns, constant(2*math.Pi-turnHigh))
			half := mul(x, constant(0.5))
			square := mul(half, half)
			s, c := mul(half, polynomial(square, sine)), polynomial(square, cosine)
			store(element(parameter("sines"), col), mul(add(s, s), c))
			store(element(parameter("cosines"), col), mul(sub(c, s), add(c, s)))
		})
	})
}
