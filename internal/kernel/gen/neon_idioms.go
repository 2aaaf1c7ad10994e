package main

import (
	"maps"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file has what NEON does in another way than AVX2. Opcodes in lower case are made up for it.

func madeUp(opcode string, dst Op, inputs ...Op) {
	Instruction(&ir.Instruction{Opcode: opcode, Operands: slices.Concat(inputs, []Op{dst}), Inputs: inputs, Outputs: []Op{dst}})
}

// laneGatherer keeps the indices in general registers, since NEON has no gather.
func laneGatherer(indices vec) picker {
	var lanes []reg.Register
	for _, r := range indices {
		for lane := range neon.lanes {
			index := GP64()
			madeUp("truncateLane", index, U8(lane), r)
			lanes = append(lanes, index)
		}
	}
	return func(table reg.Register) vec {
		return build(len(indices), func(k int, dst Op) {
			madeUp("loadLanes", dst, element(table, lanes[2*k]), element(table, lanes[2*k+1]))
		})
	}
}

// hornerStep is p·x + c. NEON's multiply-add can overwrite only the addend.
func hornerStep(p, x, c vec) vec {
	if !onNEON() {
		inPlace(VFMADD213PD, p, x, c)
		return p
	}
	next := variable(c)
	addProduct(next, p, x)
	return next
}

// absorbIntoUsers makes a value cheaper where all its users can make up for that at no cost.
// It needs virtual registers, which are not reused.
func absorbIntoUsers(f *ir.Function) {
	mentions := map[reg.ID][]*ir.Instruction{}
	for _, i := range f.Instructions() {
		for _, r := range i.Registers() {
			mentions[r.ID()] = append(mentions[r.ID()], i)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(mentions)) {
		source, users := mentions[id][0], mentions[id][1:]
		onlyFirstOperandOf := func(forms ...string) bool {
			return !slices.ContainsFunc(users, func(i *ir.Instruction) bool {
				return !slices.Contains(forms, formOf(i)) || slices.ContainsFunc(i.Operands[1:], isRegister(id))
			})
		}
		switch form := formOf(source); {
		case !slices.ContainsFunc(source.Outputs, isRegister(id)):
		case form == "VBROADCASTSD m,y" && source.Operands[0].(Mem).Symbol.Name == "" &&
			onlyFirstOperandOf("VMULPD y,y,y", "VFMADD231PD y,y,y"):
			source.Opcode = "loadLowLane" // LD1R has no offset, and takes a vector unit on Graviton
			for _, i := range users {
				i.Opcode += "byLowLane"
			}
		case form == "VCMPPD i,y,y,y" && source.Operands[0] == Imm(predicateDiffers) &&
			onlyFirstOperandOf("VANDPD y,y,y", "VBLENDVPD y,y,y,y"):
			source.Operands[0] = Imm(predicateEqual)
			for _, i := range users {
				i.Opcode += "inverted"
			}
		}
	}
}

func isRegister(id reg.ID) func(Op) bool {
	return func(op Op) bool {
		r, ok := op.(reg.Register)
		return ok && r.ID() == id
	}
}
