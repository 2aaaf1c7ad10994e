package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The translator's own registers. Go reserves R18 and R27 to R30.
const (
	poolRegister    = "R23"
	sumRegister     = "R24" // base + index·scale
	productRegister = "R25" // index·scale
	spareRegister   = "R26"
	spareVector     = 31
)

var freeRegisters = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 19, 20, 21, 22}

// assignRegisters gives the registers that x86's leave over to the parameters in the deepest loops.
func (t *translator) assignRegisters() {
	t.homes = map[string]string{}
	assign := func(name string) {
		if t.homes[name] == "" && len(t.homes) < len(freeRegisters) {
			t.homes[name] = fmt.Sprint("R", freeRegisters[len(t.homes)])
		}
	}
	instructions, depths := t.function.Instructions(), loopDepths(t.function)
	deepest := map[string]int{}
	for k, i := range instructions {
		for _, r := range i.Registers() {
			if IsR64(r) {
				assign(r.Asm())
			}
		}
		for _, op := range i.Operands {
			if isParameter(op) && depths[k] > 0 && !slices.ContainsFunc(i.Operands, isVector) {
				deepest[op.Asm()] = max(deepest[op.Asm()], depths[k])
			}
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(deepest), func(a, b string) int {
		return cmp.Or(deepest[b]-deepest[a], cmp.Compare(a, b))
	}) {
		if assign(name); t.homes[name] != "" {
			t.line("MOVD %s, %s", name, t.homes[name])
		}
	}
}

// loopDepths counts the backward jumps over each instruction.
func loopDepths(f *ir.Function) []int {
	instructions := f.Instructions()
	depths := make([]int, len(instructions))
	for end, i := range instructions {
		if label := i.TargetLabel(); label != nil {
			for k := slices.Index(instructions, f.LabelTarget[*label]); k <= end; k++ {
				depths[k]++
			}
		}
	}
	return depths
}

func isParameter(op Op) bool {
	m, ok := op.(Mem)
	return ok && m.Base == reg.FramePointer
}

func isVector(op Op) bool { return IsXMM(op) || IsYMM(op) }

func (t *translator) vector(op Op) int {
	n := int(reg.ToPhysical(op.(reg.Register)).PhysicalIndex())
	if n == spareVector {
		t.refuse("it needs more than 31 vector registers")
	}
	return n
}

func (t *translator) immediate(op Op) int64 {
	n, err := strconv.ParseInt(op.Asm()[1:], 0, 64)
	if err != nil || n > math.MaxInt32 && op.(Constant).Bytes() < 8 {
		t.refuse("its immediate is not a plain integer")
	}
	return n
}

// place is an integer operand as MOVD takes it.
func (t *translator) place(op Op) string {
	if home, ok := t.homes[op.Asm()]; ok {
		return home
	}
	if IsMem(op) {
		return t.scalarAddress(op)
	}
	return fmt.Sprint("$", t.immediate(op))
}

// value is an integer operand as arithmetic takes it. x86 has at most one in memory.
func (t *translator) value(op Op) string {
	if IsMem(op) && t.homes[op.Asm()] == "" {
		t.line("MOVD %s, %s", t.place(op), spareRegister)
		return spareRegister
	}
	return t.place(op)
}

// parts returns a memory operand's base, and its index with the scale as a shift, if it has one.
func (t *translator) parts(m Mem) (base, index string) {
	if m.Symbol.Name != "" || !IsR64(m.Base) || m.Index != nil && !IsR64(m.Index) {
		t.refuse("its address is not in general registers: " + m.Asm())
	}
	if m.Index != nil {
		index = fmt.Sprintf("%s<<%d", t.place(m.Index), bits.TrailingZeros8(m.Scale))
	}
	return t.place(m.Base), index
}

// pointer returns a register with the address, but for its offset.
func (t *translator) pointer(m Mem) string {
	base, index := t.parts(m)
	if index == "" {
		return base
	}
	if m.Disp = 0; t.sum != m {
		t.line("ADD %s, %s, %s", index, base, sumRegister)
		t.sum = m
	}
	return sumRegister
}

func (t *translator) address(op Op) string {
	if isParameter(op) && t.homes[op.Asm()] == "" {
		return op.Asm()
	}
	return fmt.Sprintf("%d(%s)", op.(Mem).Disp, t.pointer(op.(Mem)))
}

// scalarAddress is for 8 bytes, whose loads and stores can scale an index by 8.
func (t *translator) scalarAddress(op Op) string {
	if m := op.(Mem); m.Index != nil && m.Scale == 8 && m.Disp == 0 {
		base, index := t.parts(m)
		return fmt.Sprintf("(%s)(%s)", base, index)
	}
	return t.address(op)
}

// scaledIndex returns a register with index·scale, which several arrays can share.
func (t *translator) scaledIndex(m Mem) string {
	_, index := t.parts(m)
	if m.Base, m.Disp = nil, 0; t.product != m {
		t.line("ADD %s, ZR, %s", index, productRegister)
		t.product = m
	}
	return productRegister
}

func registerNumber(name string) int {
	n, err := strconv.Atoi(name[1:])
	if err != nil {
		panic(err)
	}
	return n
}

func (t *translator) forgetAddressesFrom(changed []Op) {
	for _, held := range []*Mem{&t.sum, &t.product} {
		for _, r := range Registers(*held) {
			if slices.ContainsFunc(changed, isRegister(r.ID())) {
				*held = Mem{}
			}
		}
	}
}
