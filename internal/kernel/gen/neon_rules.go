package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A neonRule emits the arm64 for an x86 instruction, given its operands in Go's order.
type neonRule func(t *translator, o []Op)

// neonRules has a rule for each form that a description may emit. The operands are: r a general
// register, y a whole vector, x its low half, m memory, i an immediate and l a label.
var neonRules = map[string]neonRule{
	"MOVQ i,r":     moveInteger,
	"MOVQ r,r":     moveInteger,
	"MOVQ m,r":     moveInteger,
	"MOVQ r,m":     moveInteger,
	"ADDQ i,r":     onIntegers("ADD"),
	"ADDQ r,r":     onIntegers("ADD"),
	"ADDQ m,r":     onIntegers("ADD"),
	"SUBQ i,r":     onIntegers("SUB"),
	"SUBQ r,r":     onIntegers("SUB"),
	"SUBQ m,r":     onIntegers("SUB"),
	"IMULQ r,r":    onIntegers("MUL"),
	"IMULQ m,r":    onIntegers("MUL"),
	"SHLQ i,r":     onIntegers("LSL"),
	"INCQ r":       func(t *translator, o []Op) { t.line("ADD $1, %s", t.place(o[0])) },
	"IMUL3Q i,r,r": multiplyByImmediate,
	"IMUL3Q i,m,r": multiplyByImmediate,
	"LEAQ m,r":     loadAddress,

	"CMPQ r,i":   compareIntegers,
	"CMPQ r,r":   compareIntegers,
	"CMPQ r,m":   compareIntegers,
	"CMPQ m,i":   compareIntegers,
	"CMPQ m,r":   compareIntegers,
	"JEQ l":      branchOn("EQ"),
	"JNE l":      branchOn("NE"),
	"JL l":       branchOn("LT"),
	"JLE l":      branchOn("LE"),
	"JG l":       branchOn("GT"),
	"JGE l":      branchOn("GE"),
	"JMP l":      func(t *translator, o []Op) { t.line("B %s", o[0].Asm()) },
	"RET":        func(t *translator, _ []Op) { t.line("RET") },
	"VZEROUPPER": func(*translator, []Op) {},

	"VMOVUPD m,y":      loadWhole,
	"VMOVUPD y,m":      func(t *translator, o []Op) { t.line("FMOVQ F%d, %s", t.vector(o[0]), t.address(o[1])) },
	"VMOVAPD y,y":      func(t *translator, o []Op) { t.move(t.vector(o[1]), t.vector(o[0])) },
	"VMOVDQU m,x":      loadHalf,
	"loadLowLane m,y":  loadHalf,
	"VMOVSD x,m":       storeHalf,
	"VMOVUPS x,m":      storeHalf,
	"VBROADCASTSD m,y": broadcastMemory,
	"VBROADCASTSD x,y": func(t *translator, o []Op) { t.line("VDUP V%d.D[0], V%d.D2", t.vector(o[0]), t.vector(o[1])) },
	"PREFETCHT0 m":     func(t *translator, o []Op) { t.line("PRFM %s, PLDL1KEEP", t.address(o[0])) },
	"PREFETCHT1 m":     func(t *translator, o []Op) { t.line("PRFM %s, PLDL2KEEP", t.address(o[0])) },
	"loadLanes m,m,y": func(t *translator, o []Op) {
		d := t.vector(o[2])
		t.line("FMOVD %s, F%d", t.scalarAddress(o[0]), d)
		t.line("FMOVD %s, F%d", t.scalarAddress(o[1]), spareVector)
		t.op(vZIP1, d, d, spareVector)
	},

	"VADDPD y,y,y":               onVectors(vFADD),
	"VSUBPD y,y,y":               onVectors(vFSUB),
	"VMULPD y,y,y":               onVectors(vFMUL),
	"VDIVPD y,y,y":               onVectors(vFDIV),
	"VFMADD231PD y,y,y":          onVectors(vFMLA),
	"VFNMADD231PD y,y,y":         onVectors(vFMLS),
	"VMULPDbyLowLane y,y,y":      onVectors(vFMULLane),
	"VFMADD231PDbyLowLane y,y,y": onVectors(vFMLALane),
	"VANDPD y,y,y":               onVectors(vAND),
	"VANDPDinverted y,y,y":       onVectors(vBIC),
	"VORPD y,y,y":                onVectors(vORR),
	"VXORPD x,x,x":               onVectors(vEOR),
	"VUNPCKLPD y,y,y":            onVectors(vZIP1),
	"VUNPCKHPD y,y,y":            onVectors(vZIP2),
	"VPSLLQ i,y,y":               shiftLanes("VSHL"),
	"VPSRLQ i,y,y":               shiftLanes("VUSHR"),
	"VADDSD m,x,x": func(t *translator, o []Op) {
		t.line("FMOVD %s, F%d", t.scalarAddress(o[0]), spareVector)
		t.line("FADDD F%d, F%d, F%d", spareVector, t.vector(o[1]), t.vector(o[2]))
	},

	"VCMPPD i,y,y,y":            compareLanes,
	"VBLENDVPD y,y,y,y":         func(t *translator, o []Op) { t.blend(o[3], t.vector(o[0]), o[1], o[2]) },
	"VBLENDVPDinverted y,y,y,y": func(t *translator, o []Op) { t.blend(o[3], t.vector(o[0]), o[2], o[1]) },
	"VMAXPD y,y,y":              func(t *translator, o []Op) { t.extreme(o, o[1], o[0]) },
	"VMINPD y,y,y":              func(t *translator, o []Op) { t.extreme(o, o[0], o[1]) },

	"VCVTSI2SDQ m,x,x": func(t *translator, o []Op) { t.line("SCVTFD %s, F%d", t.value(o[0]), t.vector(o[2])) },
	"VCVTDQ2PD x,y":    convertLanes(vSXTL, vSCVTF),
	// These two saturate and turn NaN into 0, where x86 gives the lowest integer: mask such values first.
	"VCVTTPD2DQY y,x": convertLanes(vFCVTZS, vSQXTN),
	"truncateLane i,y,r": func(t *translator, o []Op) {
		t.op(vFCVTZS, spareVector, t.vector(o[1]), 0)
		t.line("VMOV V%d.D[%d], %s", spareVector, t.immediate(o[0]), t.place(o[2]))
	},
}

func moveInteger(t *translator, o []Op) {
	if from, to := t.place(o[0]), t.place(o[1]); from != to {
		t.line("MOVD %s, %s", from, to)
	}
}

func onIntegers(opcode string) neonRule {
	return func(t *translator, o []Op) { t.line("%s %s, %s", opcode, t.value(o[0]), t.place(o[1])) }
}

func multiplyByImmediate(t *translator, o []Op) {
	factor := t.immediate(o[0])
	if factor <= 0 || factor&(factor-1) != 0 {
		t.line("MOVD $%d, %s", factor, productRegister)
		t.line("MUL %s, %s, %s", productRegister, t.value(o[1]), t.place(o[2]))
		t.product = Mem{}
		return
	}
	t.line("LSL $%d, %s, %s", bits.TrailingZeros64(uint64(factor)), t.value(o[1]), t.place(o[2]))
}

func loadAddress(t *translator, o []Op) {
	m, to := o[0].(Mem), t.place(o[1])
	base, index := t.parts(m)
	if index != "" {
		t.line("ADD %s, %s, %s", index, base, to)
		base = to
	}
	if m.Disp != 0 || base != to {
		t.line("ADD $%d, %s, %s", m.Disp, base, to)
	}
}

func compareIntegers(t *translator, o []Op) { t.line("CMP %s, %s", t.value(o[1]), t.value(o[0])) }

func branchOn(condition string) neonRule {
	return func(t *translator, o []Op) {
		if t.previous == nil || t.previous.Opcode != "CMPQ" {
			t.refuse("it must follow CMPQ, the only instruction whose flags are translated")
		}
		t.line("B%s %s", condition, o[0].Asm())
	}
}

func loadWhole(t *translator, o []Op) {
	m, d := o[0].(Mem), t.vector(o[1])
	if m.Index == nil || m.Disp != 0 || t.sum == m {
		t.line("FMOVQ %s, F%d", t.address(m), d)
		return
	}
	index := t.scaledIndex(m)
	t.op(vLDR, d, registerNumber(t.place(m.Base)), registerNumber(index))
}

func loadHalf(t *translator, o []Op)  { t.line("FMOVD %s, F%d", t.scalarAddress(o[0]), t.vector(o[1])) }
func storeHalf(t *translator, o []Op) { t.line("FMOVD F%d, %s", t.vector(o[0]), t.scalarAddress(o[1])) }

func broadcastMemory(t *translator, o []Op) {
	m, d := o[0].(Mem), t.vector(o[1])
	if m == constants[0] {
		t.line("VMOVI $0, V%d.B16", d)
		return
	}
	for value, place := range constants {
		if m == place {
			t.usesPool = true
			t.line("FMOVQ %d(%s), F%d", t.pool.offset(value), poolRegister, d)
			return
		}
	}
	if m.Base == reg.FramePointer {
		loadHalf(t, o)
		t.line("VDUP V%d.D[0], V%[1]d.D2", d)
		return
	}
	from := t.pointer(m)
	if m.Disp != 0 {
		t.line("ADD $%d, %s, %s", m.Disp, from, spareRegister)
		from = spareRegister
	}
	t.line("VLD1R (%s), [V%d.D2]", from, d)
}

func onVectors(op neonOp) neonRule {
	return func(t *translator, o []Op) { t.op(op, t.vector(o[2]), t.vector(o[1]), t.vector(o[0])) }
}

func shiftLanes(opcode string) neonRule {
	return func(t *translator, o []Op) {
		t.line("%s $%d, V%d.D2, V%d.D2", opcode, t.immediate(o[0]), t.vector(o[1]), t.vector(o[2]))
	}
}

func convertLanes(first, second neonOp) neonRule {
	return func(t *translator, o []Op) {
		d := t.vector(o[1])
		t.op(first, d, t.vector(o[0]), 0)
		t.op(second, d, d, 0)
	}
}

// The predicates of VCMPPD.
const (
	predicateEqual   = 0x00
	predicateDiffers = 0x04
	predicateOrdered = 0x07
	predicateLess    = 0x11
	predicateAtMost  = 0x12
)

func compareLanes(t *translator, o []Op) {
	b, a, d := t.vector(o[1]), t.vector(o[2]), t.vector(o[3])
	switch predicate := t.immediate(o[0]); {
	case predicate == predicateLess:
		t.op(vFCMGT, d, b, a)
	case predicate == predicateAtMost:
		t.op(vFCMGE, d, b, a)
	case predicate == predicateEqual, predicate == predicateOrdered && a == b:
		t.op(vFCMEQ, d, a, b)
	case predicate == predicateDiffers:
		t.op(vFCMEQ, d, a, b)
		t.op(vMVN, d, d, 0)
	default:
		t.refuse("compareLanes lacks the predicate " + o[0].Asm())
	}
}

func (t *translator) move(d, n int) {
	if d != n {
		t.line("VMOV V%d.B16, V%d.B16", n, d)
	}
}

// blend needs whole lanes in its mask, as comparisons give them. x86 looks only at the sign.
func (t *translator) blend(dst Op, mask int, yes, no Op) {
	switch d, y, n := t.vector(dst), t.vector(yes), t.vector(no); d {
	case n:
		t.op(vBIT, d, y, mask)
	case y:
		t.op(vBIF, d, n, mask)
	default:
		t.move(d, mask)
		t.op(vBSL, d, y, n)
	}
}

// extreme is o[1] where high > low, and else o[0], also for NaN. Neither FMAX nor FMAXNM does that.
func (t *translator) extreme(o []Op, high, low Op) {
	mask := t.vector(o[2])
	if mask == t.vector(o[0]) || mask == t.vector(o[1]) {
		mask = spareVector
	}
	t.op(vFCMGT, mask, t.vector(high), t.vector(low))
	t.blend(o[2], mask, o[1], o[0])
}
