package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var labels int

func newLabel() string {
	labels++
	return fmt.Sprint("l", labels)
}

func parameter(name string) reg.Register { return Load(Param(name), GP64()) }

// inMemory is a parameter where it lies, for values that are not worth a register.
func inMemory(name string) Mem {
	component, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return component.Addr
}

func copyOf(from Op) reg.Register {
	r := GP64()
	MOVQ(from, r)
	return r
}

func at(base reg.Register) Mem { return Mem{Base: base} }

// element is base[index], in an array of 8-byte values.
func element(base, index reg.Register) Mem { return Mem{Base: base, Index: index, Scale: 8} }

// count emits body for 0, step, 2·step, ... below limit, and at least once.
func count(limit Op, step int, body func(i reg.Register)) {
	i, top := copyOf(U32(0)), newLabel()
	Label(top)
	body(i)
	ADDQ(U32(step), i)
	CMPQ(i, limit)
	JL(LabelRef(top))
}

// whenAtMost emits body under the condition that a ≤ b.
func whenAtMost(a, b Op, body func()) {
	skip := newLabel()
	CMPQ(a, b)
	JG(LabelRef(skip))
	body()
	Label(skip)
}

// A cursor moves down the rows of an array.
type cursor struct {
	row    reg.Register
	stride Op // in bytes
}

// matrix is a cursor on the parameter of this name, whose stride is the parameter after it.
func matrix(name string) cursor {
	stride := parameter(name + "Stride")
	SHLQ(Imm(3), stride)
	return cursor{parameter(name), stride}
}

// records is a cursor on an array of structs of so many float64s.
func records(name string, fields int) cursor { return cursor{parameter(name), U32(8 * fields)} }

func (c cursor) field(k int) Mem { return at(c.row).Offset(8 * k) }

func eachRow(body func(), cursors ...cursor) {
	count(inMemory("rows"), 1, func(reg.Register) {
		body()
		for _, c := range cursors {
			ADDQ(c.stride, c.row)
		}
	})
}

// eachStrip emits body for each group of columns that fills a vec.
func eachStrip(body func(col reg.Register)) { count(inMemory("cols"), span(), body) }

// eachStep emits body for each step, after which the named matrices move on.
func eachStep(names []string, body func()) {
	count(inMemory("steps"), 1, func(reg.Register) {
		body()
		for _, name := range names {
			stepOn(name, 8)
		}
	})
}

func stepOn(name string, size uint8) {
	next := GP64()
	LEAQ(Mem{Base: parameter(name), Index: parameter(name + "Step"), Scale: size}, next)
	MOVQ(next, inMemory(name))
}

// unlessZero emits body under the condition that a parameter is neither 0 nor nil.
func unlessZero(name string, body func()) {
	skip := newLabel()
	CMPQ(inMemory(name), U32(0))
	JEQ(LabelRef(skip))
	body()
	Label(skip)
}
