package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A wideVec is kernel.Wide, and its methods are those of that type.
type wideVec struct {
	m, near, far, farLow vec
}

const (
	wideRows     = 4
	zeroExponent = -1e300
	leastPower   = -1000
	ordinaryLog  = 1 << 40
)

// The fields of kernel.arc.
const (
	arcM = iota
	arcNear
	arcSource
	arcEntry
	arcFields
)

func (a wideVec) fields() []vec { return []vec{a.m, a.near, a.far, a.farLow} }

// eachField calls f with the place of a column in each of the first n rows of a row of wides.
func eachField(name string, row, col reg.Register, n int, f func(field int, place Mem)) {
	offset, base := GP64(), parameter(name)
	IMUL3Q(Imm(wideRows), row, offset)
	IMULQ(inMemory(name+"Stride"), offset)
	ADDQ(col, offset)
	for field := range n {
		if field > 0 {
			ADDQ(inMemory(name+"Stride"), offset)
		}
		f(field, element(base, offset))
	}
}

func loadFields(name string, row, col reg.Register, n int) wideVec {
	var v [wideRows]vec
	eachField(name, row, col, n, func(field int, place Mem) { v[field] = load(place) })
	return wideVec{v[0], v[1], v[2], v[3]}
}

func loadWide(name string, row, col reg.Register) wideVec {
	return loadFields(name, row, col, wideRows)
}

func (a wideVec) store(name string, row, col reg.Register, fields int) {
	eachField(name, row, col, fields, func(field int, place Mem) { store(place, a.fields()[field]) })
}

func (a wideVec) normalized() wideVec {
	nonzero := differs(a.m, constant(0))
	exponent := sub(or(exponentBits(a.m), constant(1<<52)), constant(1<<52+1023))
	a.near = choose(nonzero, add(a.near, exponent), constant(zeroExponent))
	a.m = only(nonzero, or(and(a.m, constant(math.Float64frombits(1<<52-1))), constant(1)))
	return a
}

// scaledBy is the product with a number that has no far exponent.
func (a wideVec) scaledBy(m, near vec) wideVec {
	return wideVec{mul(a.m, m), add(a.near, near), a.far, a.farLow}
}

func (a wideVec) times(b wideVec) wideVec {
	product := a.scaledBy(b.m, b.near)
	low := add(a.farLow, b.farLow)
	product.far = add(a.far, b.far)
	part := sub(product.far, a.far)
	product.farLow = add(low, add(sub(a.far, sub(product.far, part)), sub(b.far, part)))
	return product
}

func (a wideVec) lead(b wideVec) vec {
	return add(add(sub(a.far, b.far), sub(a.farLow, b.farLow)), sub(a.near, b.near))
}

// power is 2^k, for a whole k that is at most 0.
func power(k vec) vec {
	return only(less(constant(leastPower), k), asExponent(add(k, constant(3<<51+1023))))
}

func (a wideVec) add(b wideVec) {
	lead := b.lead(a)
	ahead := less(constant(0), lead)
	for field := 1; field < wideRows; field++ {
		setWhere(ahead, a.fields()[field], b.fields()[field])
	}
	smaller := choose(ahead, a.m, b.m)
	setWhere(ahead, a.m, b.m)
	addProduct(a.m, smaller, power(or(lead, constant(math.Copysign(0, -1)))))
}

func (a wideVec) over(b wideVec) vec {
	lead := a.lead(b)
	lowerTo(lead, constant(0))
	return div(mul(a.m, power(lead)), atLeast(b.m, constant(1)))
}

// carry is the weight of the arc at this address times its source in the matrix src.
func carry(arc, col reg.Register) wideVec {
	weight := cursor{row: arc}
	return loadWide("src", copyOf(weight.field(arcSource)), col).scaledBy(splat(weight.field(arcM)), splat(weight.field(arcNear)))
}

// eachRowOfArcs emits body for each row, with the addresses of its first arc and after its last.
func eachRowOfArcs(body func(row, first, end reg.Register)) {
	first := parameter("arcs")
	count(inMemory("rows"), 1, func(row reg.Register) {
		end := GP64()
		IMUL3Q(Imm(8*arcFields), element(parameter("ends"), row), end)
		ADDQ(inMemory("arcs"), end)
		body(row, first, end)
		MOVQ(end, first)
	})
}

// eachArc emits body for the arcs from the address arc, which it changes, up to end.
func eachArc(arc, end reg.Register, body func()) {
	top, done := newLabel(), newLabel()
	Label(top)
	CMPQ(arc, end)
	JEQ(LabelRef(done))
	body()
	ADDQ(U32(8*arcFields), arc)
	JMP(LabelRef(top))
	Label(done)
}

// eachWideStrip leaves room in the registers for a wide's four fields.
func eachWideStrip(body func(col reg.Register)) {
	unrolled(target.unroll/2, func() { eachStrip(body) })
}

func (a wideVec) weigh(name string, row, col reg.Register) {
	density := loadFields(name, row, col, 2)
	a.scaledBy(density.m, density.near).normalized().store(name, row, col, wideRows)
}

func mixWide() {
	eachStep([]string{"m", "src", "tile"}, func() {
		eachRowOfArcs(func(row, first, end reg.Register) {
			eachWideStrip(func(col reg.Register) {
				sum, arc := carry(first, col), GP64()
				LEAQ(at(first).Offset(8*arcFields), arc)
				eachArc(arc, end, func() { sum.add(carry(arc, col)) })
				sum.store("m", row, col, wideRows)
				unlessZero("tile", func() { sum.weigh("tile", row, col) })
			})
		})
	})
}

func weighWide() {
	count(inMemory("rows"), 1, func(row reg.Register) {
		eachWideStrip(func(col reg.Register) { loadWide("a", row, col).weigh("m", row, col) })
	})
}

func expWide() {
	unrolled(target.unroll/2, func() {
		skipped, logs := variable(constant(0)), matrix("a")
		count(inMemory("rows"), 1, func(row reg.Register) {
			eachStrip(func(col reg.Register) {
				x := load(element(logs.row, col))
				possible := differs(x, constant(math.Inf(-1)))
				ordinary := atMost(and(x, constant(math.Float64frombits(1<<63-1))), constant(ordinaryLog))
				addTo(skipped, choose(ordinary, constant(0), only(possible, constant(1))))
				x = only(ordinary, x)
				k, _ := reduce(x, 3<<51)
				density := wideVec{m: only(possible, exponential(x)), near: k}
				unlessZero("again", func() {
					before := loadFields("m", row, col, 2)
					inPlace(VMULPD, density.m, density.m, before.m)
					addTo(density.near, before.near)
				})
				density.normalized().store("m", row, col, 2)
			})
			ADDQ(logs.stride, logs.row)
		})
		addTotal(at(parameter("skipped")), skipped)
	})
}

func overlap() {
	eachWideStrip(func(col reg.Register) {
		product := func(row reg.Register) wideVec { return loadWide("a", row, col).times(loadWide("b", row, col)) }
		zeros := variables(3, 0)
		total := wideVec{zeros[0], variable(constant(zeroExponent)), zeros[1], zeros[2]}
		count(inMemory("rows"), 1, func(row reg.Register) { total.add(product(row)) })
		m := matrix("m")
		count(inMemory("rows"), 1, func(row reg.Register) {
			store(element(m.row, col), product(row).over(total))
			ADDQ(m.stride, m.row)
		})
	})
}

func shares() {
	m := matrix("m")
	unrolled(target.unroll/2, func() {
		eachRowOfArcs(func(row, arc, end reg.Register) {
			eachArc(arc, end, func() {
				sum := variable(constant(0))
				eachStrip(func(col reg.Register) {
					addProduct(sum, carry(arc, col).over(loadWide("a", row, col)), load(element(m.row, col)))
				})
				addTotal(element(parameter("sums"), copyOf(cursor{row: arc}.field(arcEntry))), sum)
			})
			ADDQ(m.stride, m.row)
		})
	})
}
