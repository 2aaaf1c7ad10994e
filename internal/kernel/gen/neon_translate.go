package main

import (
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
)

// A translator turns one function's x86 instructions into arm64's.
type translator struct {
	function          *ir.Function
	current, previous *ir.Instruction
	body              strings.Builder
	pool              *constantPool
	usesPool          bool
	homes             map[string]string // the arm64 register of an x86 register or of a parameter
	sum, product      Mem               // what sumRegister and productRegister hold
}

func translate(f *ir.Function, pool *constantPool) string {
	t := &translator{function: f, pool: pool}
	t.assignRegisters()
	for nodes := f.Nodes; len(nodes) > 0; nodes = nodes[1:] {
		switch node := nodes[0].(type) {
		case ir.Label:
			fmt.Fprintf(&t.body, "%s:\n", node)
			t.previous, t.sum, t.product = nil, Mem{}, Mem{}
		case *ir.Instruction:
			t.current = node
			if len(nodes) > 1 && t.movePair(node, nodes[1]) {
				nodes = nodes[1:]
			} else {
				t.apply(node)
			}
			t.forgetAddressesFrom(node.Outputs)
			t.previous = node
		}
	}
	head := fmt.Sprintf("\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", f.Name, f.ArgumentBytes())
	if t.usesPool {
		head += "\tMOVD $constants<>(SB), " + poolRegister + "\n"
	}
	return head + t.body.String()
}

func (t *translator) apply(i *ir.Instruction) {
	rule, ok := neonRules[formOf(i)]
	if !ok {
		t.refuse("neonRules has no such form")
	}
	rule(t, i.Operands)
}

func (t *translator) refuse(why string) {
	log.Fatalf("%s for NEON: %q: %s", t.function.Name, formOf(t.current), why)
}

func (t *translator) line(format string, args ...any) {
	fmt.Fprintf(&t.body, "\t"+format+"\n", args...)
}

// formOf is an opcode with the kinds of its operands, such as "VMOVUPD m,y".
func formOf(i *ir.Instruction) string {
	kinds := make([]string, len(i.Operands))
	for k, op := range i.Operands {
		kinds[k] = kindOf(op)
	}
	return strings.TrimSpace(i.OpcodeWithSuffixes() + " " + strings.Join(kinds, ","))
}

func kindOf(op Op) string {
	switch op.(type) {
	case Mem:
		return "m"
	case Constant:
		return "i"
	case LabelRef:
		return "l"
	}
	switch {
	case IsR64(op):
		return "r"
	case IsXMM(op):
		return "x"
	case IsYMM(op):
		return "y"
	}
	return op.Asm()
}

// movePair loads or stores two registers at once, if the two instructions move adjacent values.
func (t *translator) movePair(first *ir.Instruction, next ir.Node) bool {
	second, ok := next.(*ir.Instruction)
	if !ok || first.Opcode != "VMOVUPD" || formOf(first) != formOf(second) {
		return false
	}
	m := slices.IndexFunc(first.Operands, IsMem)
	if m < 0 || !IsYMM(first.Operands[1-m]) || second.Operands[m].Asm() != first.Operands[m].(Mem).Offset(16).Asm() {
		return false
	}
	switch a, b := t.vector(first.Operands[1-m]), t.vector(second.Operands[1-m]); {
	case m == 1:
		t.line("FSTPQ (F%d, F%d), %s", a, b, t.address(first.Operands[m]))
	case a != b:
		t.line("FLDPQ %s, (F%d, F%d)", t.address(first.Operands[m]), a, b)
	default:
		return false
	}
	return true
}
