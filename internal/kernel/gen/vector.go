package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An instructionSet says how wide a register is, and how many of them one vec has: enough to hide
// an operation's latency, and few enough to leave room for a kernel's other values.
type instructionSet struct {
	lanes, unroll int
}

var (
	avx512 = instructionSet{lanes: 8, unroll: 4}
	avx2   = instructionSet{lanes: 4, unroll: 2}
	target instructionSet
)

func wide() bool { return target.lanes == avx512.lanes }

// span is the number of float64s in a vec.
func span() int { return target.lanes * target.unroll }

// unrolled emits body with vecs of n registers.
func unrolled(n int, body func()) {
	defer func(outer instructionSet) { target = outer }(target)
	target.unroll = n
	body()
}

// A vec is adjacent values in one or more registers. A vec of one register stands for that
// register repeated. The result of a comparison is a vec too.
type vec []Op

func (v vec) at(k int) Op { return v[k%len(v)] }

func register() reg.VecVirtual {
	if wide() {
		return ZMM()
	}
	return YMM()
}

// build makes a vec whose kth register is filled by fill.
func build(n int, fill func(k int, dst Op)) vec {
	v := make(vec, n)
	for k := range v {
		v[k] = register()
		fill(k, v[k])
	}
	return v
}

func load(from Mem) vec {
	return build(target.unroll, func(k int, dst Op) { VMOVUPD(from.Offset(8*k*target.lanes), dst) })
}

func loadInt32(from Mem) vec {
	return build(target.unroll, func(k int, dst Op) {
		if wide() {
			VCVTDQ2PD(from.Offset(4*k*target.lanes), dst)
			return
		}
		half := XMM()
		VMOVDQU(from.Offset(4*k*target.lanes), half)
		VCVTDQ2PD(half, dst)
	})
}

func store(to Mem, v vec) {
	for k := range target.unroll {
		VMOVUPD(v.at(k), to.Offset(8*k*target.lanes))
	}
}

func toInt32(r Op) reg.VecVirtual {
	if wide() {
		half := YMM()
		VCVTTPD2DQ(r, half)
		return half
	}
	half := XMM()
	VCVTTPD2DQY(r, half)
	return half
}

func storeInt32(to Mem, v vec) {
	for k, r := range v {
		VMOVUPS(toInt32(r), to.Offset(4*k*target.lanes))
	}
}

func splat(from Op) vec { return build(1, func(_ int, dst Op) { VBROADCASTSD(from, dst) }) }

// splatParameter avoids avo's Load, whose SSE instruction costs hundreds of cycles amid AVX ones on many processors.
func splatParameter(name string) vec { return splat(inMemory(name)) }

var constants = map[uint64]Mem{}

func constant(x float64) vec {
	bits := math.Float64bits(x)
	if _, ok := constants[bits]; !ok {
		constants[bits] = ConstData(fmt.Sprintf("c%016x", bits), U64(bits))
	}
	return splat(constants[bits])
}

// variable returns a full vec that starts as v, for the operations that change their first operand.
func variable(v vec) vec {
	return build(target.unroll, func(k int, dst Op) { VMOVAPD(v.at(k), dst) })
}

type instruction func(...Op)

func binary(op instruction, a, b vec) vec {
	return build(max(len(a), len(b)), func(k int, dst Op) { op(b.at(k), a.at(k), dst) })
}

func add(a, b vec) vec { return binary(VADDPD, a, b) }
func sub(a, b vec) vec { return binary(VSUBPD, a, b) }
func mul(a, b vec) vec { return binary(VMULPD, a, b) }
func div(a, b vec) vec { return binary(VDIVPD, a, b) }
func and(a, b vec) vec { return binary(VANDPD, a, b) }
func or(a, b vec) vec  { return binary(VORPD, a, b) }

func higher(a, b vec) vec { return binary(VMAXPD, a, b) }
func lower(a, b vec) vec  { return binary(VMINPD, a, b) }

// atLeast is max(v, bound), and NaN where v is.
func atLeast(v, bound vec) vec { return binary(VMAXPD, bound, v) }

func inPlace(op instruction, dst, a, b vec) {
	for k := range dst {
		op(b.at(k), a.at(k), dst[k])
	}
}

func addTo(dst, v vec)              { inPlace(VADDPD, dst, dst, v) }
func raiseTo(dst, v vec)            { inPlace(VMAXPD, dst, v, dst) }
func lowerTo(dst, v vec)            { inPlace(VMINPD, dst, v, dst) }
func addProduct(dst, a, b vec)      { inPlace(VFMADD231PD, dst, a, b) }
func subtractProduct(dst, a, b vec) { inPlace(VFNMADD231PD, dst, a, b) }

// polynomial is Σ coefficients[k]·x^k, by Horner's rule.
func polynomial(x vec, coefficients []float64) vec {
	last := len(coefficients) - 1
	p := variable(constant(coefficients[last]))
	for k := last - 1; k >= 0; k-- {
		p = hornerStep(p, x, constant(coefficients[k]))
	}
	return p
}

// inHalves is polynomial, with the even and the odd terms side by side. A long one then waits half as long for itself.
func inHalves(x vec, coefficients []float64) vec {
	if target.unroll > 2 { // which has enough to do meanwhile, and no registers to spare
		return polynomial(x, coefficients)
	}
	var halves [2][]float64
	for k, c := range coefficients[1:] {
		halves[k%2] = append(halves[k%2], c)
	}
	square := mul(x, x)
	odd, even := polynomial(square, halves[0]), polynomial(square, halves[1])
	addProduct(odd, x, even)
	return hornerStep(odd, x, constant(coefficients[0]))
}

// asExponent moves each value's lowest 12 bits into its sign and exponent.
func asExponent(v vec) vec {
	return build(len(v), func(k int, dst Op) { VPSLLQ(Imm(52), v[k], dst) })
}

// exponentBits is the reverse of asExponent.
func exponentBits(v vec) vec {
	return build(len(v), func(k int, dst Op) { VPSRLQ(Imm(52), v[k], dst) })
}

func compare(predicate uint64, a, b vec) vec {
	mask := make(vec, max(len(a), len(b)))
	for k := range mask {
		if mask[k] = YMM(); wide() {
			mask[k] = K()
		}
		VCMPPD(Imm(predicate), b.at(k), a.at(k), mask[k])
	}
	return mask
}

func less(a, b vec) vec    { return compare(0x11, a, b) } // false for NaN
func atMost(a, b vec) vec  { return compare(0x12, a, b) } // false for NaN
func differs(a, b vec) vec { return compare(0x04, a, b) } // true for NaN
func present(x vec) vec    { return compare(0x07, x, x) }

// choose is yes where the mask holds, and no elsewhere.
func choose(mask, yes, no vec) vec {
	return build(len(mask), func(k int, dst Op) { blend(mask[k], yes.at(k), no.at(k), dst) })
}

// only is v where the mask holds, and 0 elsewhere.
func only(mask, v vec) vec {
	return build(len(mask), func(k int, dst Op) {
		if wide() {
			VMOVAPD_Z(v.at(k), mask[k], dst)
		} else {
			VANDPD(mask[k], v.at(k), dst)
		}
	})
}

func setWhere(mask, dst, v vec) {
	for k := range dst {
		blend(mask[k], v.at(k), dst[k], dst[k])
	}
}

func setSumWhere(mask, dst, a, b vec) {
	if !wide() {
		setWhere(mask, dst, add(a, b))
		return
	}
	for k := range dst {
		VADDPD(b.at(k), a.at(k), mask[k], dst[k])
	}
}

func blend(mask, yes, no, dst Op) {
	if wide() {
		VBLENDMPD(yes, no, mask, dst)
	} else {
		VBLENDVPD(mask, yes, no, dst)
	}
}
