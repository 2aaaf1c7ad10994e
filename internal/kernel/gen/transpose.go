package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A storage is a way to hold values in memory, in size bytes each.
type storage struct {
	size  uint8
	load  func(Mem) vec
	store func(Mem, vec)
}

var floats, wholes, codes = storage{8, load, store}, storage{4, loadInt32, storeInt32}, storage{4, loadCodes, nil}

func (s storage) at(base, index reg.Register) Mem {
	return Mem{Base: base, Index: index, Scale: s.size}
}

// transpose moves squares of one register a row.
func transpose(out, in storage) {
	// The processor follows too few streams to fetch for 32 lanes by itself.
	const prefetchBytes = 256

	srcAt, dstAt := parameter("srcAt"), parameter("dstAt")
	unrolled(1, func() {
		count(inMemory("cols"), target.lanes, func(col reg.Register) {
			src := parameter("src")
			LEAQ(in.at(src, col), src)
			count(inMemory("rows"), target.lanes, func(row reg.Register) {
				square := make([]vec, target.lanes)
				for k := range square {
					from := in.at(src, copyOf(element(srcAt, row).Offset(8*k)))
					square[k] = in.load(from)
					PREFETCHT0(from.Offset(prefetchBytes))
				}
				dst := parameter("dst")
				LEAQ(out.at(dst, row), dst)
				for k, v := range transposed(square) {
					out.store(out.at(dst, copyOf(element(dstAt, col).Offset(8*k))), v)
				}
			})
		})
	})
}

func loadCodes(from Mem) vec {
	codes := loadInt32(from)
	return choose(differs(codes, constant(-1)), codes, constant(math.NaN()))
}

func addColumns() {
	dstAt := parameter("dstAt")
	unrolled(1, func() {
		count(inMemory("cols"), target.lanes, func(col reg.Register) {
			m := matrix("m")
			count(inMemory("rows"), target.lanes, func(row reg.Register) {
				square := make([]vec, target.lanes)
				for k := range square {
					square[k] = load(element(m.row, col))
					ADDQ(m.stride, m.row)
				}
				dst := parameter("dst")
				LEAQ(element(dst, row), dst)
				for k, v := range transposed(square) {
					to := element(dst, copyOf(element(dstAt, col).Offset(8*k)))
					store(to, add(load(to), v))
				}
			})
		})
	})
}
