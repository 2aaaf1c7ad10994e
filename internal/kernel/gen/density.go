package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// The fields of kernel.Normal.
const (
	normalMean = iota
	normalScale
	normalPeak
	normalFields
)

// The fields of kernel.Rate.
const (
	rateValue = iota
	rateLog
	rateFields
)

func standardized(x vec, state cursor) vec {
	return mul(sub(x, splat(state.field(normalMean))), splat(state.field(normalScale)))
}

func gaussian() {
	eachStrip(func(col reg.Register) {
		x := load(element(parameter("x"), col))
		known := present(x)
		m, states := matrix("m"), records("states", normalFields)
		eachRow(func() {
			z, density := standardized(x, states), variable(splat(states.field(normalPeak)))
			subtractProduct(density, z, z)
			store(element(m.row, col), only(known, density))
		}, m, states)
	})
}

func moments() {
	m, states, sums := matrix("m"), records("states", normalFields), records("sums", 3)
	values, zero := parameter("x"), constant(0)
	unrolled(2, func() {
		eachRow(func() {
			moment := variables(3, 0)
			eachStrip(func(col reg.Register) {
				x := load(element(values, col))
				weight := only(present(x), load(element(m.row, col)))
				z := only(less(zero, weight), standardized(x, states))
				weighted := mul(weight, z)
				addTo(moment[0], weight)
				addTo(moment[1], weighted)
				addProduct(moment[2], weighted, z)
			})
			for k, sum := range moment {
				addTotal(sums.field(k), sum)
			}
		}, m, states, sums)
	})
}

func poisson() {
	var series []float64 // 2/3, 2/5, ...
	for k := range 8 {
		series = append(series, 2/float64(2*k+3))
	}
	unrolled(target.unroll/2, func() {
		eachStrip(func(col reg.Register) {
			x, logX := load(element(parameter("x"), col)), load(element(parameter("logX"), col))
			peak := load(element(parameter("peak"), col))
			m, states := matrix("m"), records("states", rateFields)
			eachRow(func() {
				rate := splat(states.field(rateValue))
				gap := sub(x, rate)
				far := sub(only(less(constant(0), x), mul(x, sub(logX, splat(states.field(rateLog))))), gap)
				u := div(gap, add(x, rate))
				square := mul(u, u)
				addProduct(gap, mul(x, square), polynomial(square, series))
				deviance := choose(less(square, constant(0.01)), mul(u, gap), far)
				store(element(m.row, col), only(present(x), sub(peak, deviance)))
			}, m, states)
		})
	})
}

func largeCounts() {
	unrolled(target.unroll/2, func() {
		eachStrip(func(col reg.Register) {
			x := load(element(parameter("x"), col))
			log, inverse := logarithm(x), div(constant(1), x)
			peak := mul(add(log, constant(math.Log(2*math.Pi))), constant(-0.5))
			subtractProduct(peak, inverse, polynomial(mul(inverse, inverse), []float64{1. / 12, -1. / 360, 1. / 1260, -1. / 1680}))
			large, logs, peaks := atMost(constant(32), x), element(parameter("logs"), col), element(parameter("peaks"), col)
			store(logs, choose(large, log, load(logs)))
			store(peaks, choose(large, peak, load(peaks)))
		})
	})
}

func lookup() {
	whenPermuting("size", lookupBy)
	lookupBy(gatherer)
}

func lookupBy(newPicker func(codes vec) picker) {
	limit := XMM()
	VXORPD(limit, limit, limit)
	VCVTSI2SDQ(inMemory("size"), limit, limit)
	size, missing, none := splat(limit), splatParameter("missing"), constant(-1)
	unrolled(2, func() {
		eachStrip(func(col reg.Register) {
			codes := load(element(parameter("codes"), col))
			codes = choose(less(codes, size), codes, none)
			known := less(none, codes)
			pick := newPicker(only(known, codes))
			m, table := matrix("m"), matrix("table")
			eachRow(func() { store(element(m.row, col), choose(known, pick(table.row), missing)) }, m, table)
		})
	})
}

// kernel.Student has one field more than kernel.Normal.
const studentPower, studentFields = normalFields, normalFields + 1

func onePlusSquare(z vec) vec {
	sum := variable(constant(1))
	addProduct(sum, z, z)
	return sum
}

func student() {
	unrolled(target.unroll/2, func() {
		eachStrip(func(col reg.Register) {
			x := load(element(parameter("x"), col))
			m, states := matrix("m"), records("states", studentFields)
			eachRow(func() {
				density := variable(splat(states.field(normalPeak)))
				subtractProduct(density, splat(states.field(studentPower)), finiteLogarithm(onePlusSquare(standardized(x, states))))
				store(element(m.row, col), only(present(x), density))
			}, m, states)
		})
	})
}

func studentMoments() {
	m, states, sums := matrix("m"), records("states", studentFields), records("sums", 6)
	unrolled(target.unroll/2, func() {
		eachRow(func() {
			moment := variables(6, 0)
			eachStrip(func(col reg.Register) {
				x := load(element(parameter("x"), col))
				weight := only(present(x), load(element(m.row, col)))
				z := only(less(constant(0), weight), standardized(x, states))
				spread := onePlusSquare(z)
				addTo(moment[0], weight)
				addProduct(moment[5], weight, logarithm(spread))
				u := div(constant(1), spread)
				addProduct(moment[1], weight, u)
				uz := mul(u, z)
				addProduct(moment[2], weight, uz)
				v := mul(uz, z)
				addProduct(moment[3], weight, v)
				addProduct(moment[4], weight, mul(v, v))
			})
			for k, sum := range moment {
				addTotal(sums.field(k), sum)
			}
		}, m, states, sums)
	})
}

func standardize() {
	center, scale := splatParameter("center"), splatParameter("scale")
	eachStrip(func(col reg.Register) {
		x := load(element(parameter("x"), col))
		store(element(parameter("z"), col), only(present(x), mul(sub(x, center), scale)))
	})
}

// lessSquares takes the rows below the first.
func lessSquares() {
	peak := splatParameter("peak")
	eachStrip(func(col reg.Register) {
		m := matrix("m")
		log := mul(load(element(m.row, col)), peak)
		ADDQ(m.stride, m.row)
		eachRow(func() {
			z := load(element(m.row, col))
			subtractProduct(log, z, z)
		}, m)
		store(element(parameter("logs"), col), log)
	})
}
