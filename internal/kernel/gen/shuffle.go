package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file has the operations that move values between a register's lanes.

// pairs returns the even and the odd float64s of a and b, interleaved.
func pairs(a, b vec) (even, odd vec) { return binary(VUNPCKLPD, a, b), binary(VUNPCKHPD, a, b) }

// halves returns the even and the odd 128-bit parts of a, followed by those of b.
func halves(a, b vec) (even, odd vec) {
	pick := func(avx512, avx2 uint64) vec {
		return build(1, func(_ int, dst Op) {
			if wide() {
				VSHUFF64X2(Imm(avx512), b[0], a[0], dst)
			} else {
				VPERM2F128(Imm(avx2), b[0], a[0], dst)
			}
		})
	}
	return pick(0x88, 0x20), pick(0xdd, 0x31)
}

// transposed returns the transpose of a square of one register a row.
func transposed(rows []vec) []vec {
	for distance, split := 1, pairs; distance < len(rows); distance, split = 2*distance, halves {
		for r := range rows {
			if r&distance == 0 {
				rows[r], rows[r+distance] = split(rows[r], rows[r+distance])
			}
		}
	}
	return rows
}

// totals returns a register whose kth lane is the sum of all lanes of rows[k].
func totals(rows []vec) vec {
	for split := pairs; len(rows) > 1; split = halves {
		for r := range len(rows) / 2 {
			rows[r] = add(split(rows[2*r], rows[2*r+1]))
		}
		rows = rows[:len(rows)/2]
	}
	return rows[0]
}

// across returns a register whose every lane has all of v's values combined.
func across(v vec, combine func(a, b vec) vec) vec {
	all := v[:1]
	for k := 1; k < len(v); k++ {
		all = combine(all, v[k:k+1])
	}
	for lanes, split := target.lanes, pairs; lanes > 1; lanes, split = lanes/2, halves {
		all = combine(split(all, all))
	}
	return all
}

func storeFirst(to Mem, v vec) { VMOVSD(v[0].(reg.VecVirtual).AsX(), to) }

// addTotal adds all of v's values to one float64 in memory.
func addTotal(to Mem, v vec) {
	low := across(v, add)[0].(reg.VecVirtual).AsX()
	VADDSD(to, low, low)
	VMOVSD(low, to)
}

// A picker returns table[index] for the indices that it was made from.
type picker func(table reg.Register) vec

// whenPermuting emits body for each table that fits in registers, up to the named size, and returns after it.
func whenPermuting(size string, body func(newPicker func(indices vec) picker)) {
	if !wide() {
		return
	}
	for k, permuter := range []func(vec) picker{among16, among32} {
		whenAtMost(inMemory(size), U32(16<<k), func() {
			body(permuter)
			finish()
		})
	}
}

func among16(indices vec) picker {
	indices = toInt64(indices)
	return func(table reg.Register) vec { return permute(at(table), indices) }
}

func among32(indices vec) picker {
	low, indices := less(indices, constant(16)), toInt64(indices)
	return func(table reg.Register) vec {
		return choose(low, permute(at(table), indices), permute(at(table).Offset(128), indices))
	}
}

// gatherer picks from a table of any size.
func gatherer(indices vec) picker {
	if onNEON() {
		return laneGatherer(indices)
	}
	narrowed := make(vec, len(indices))
	for k, r := range indices {
		narrowed[k] = toInt32(r)
	}
	return func(table reg.Register) vec {
		return build(len(indices), func(k int, dst Op) {
			from := Mem{Base: table, Index: narrowed[k].(reg.Register), Scale: 8}
			all := present(indices[k : k+1])[0]
			VMOVAPD(indices[k], dst) // a gather merges into dst, and must not wait for its last value
			if wide() {
				VGATHERDPD(from, all, dst)
			} else {
				VGATHERDPD(all, from, dst)
			}
		})
	}
}

func toInt64(v vec) vec { return build(len(v), func(k int, dst Op) { VCVTTPD2QQ(v[k], dst) }) }

// permute picks from a table of 16 values, by the lowest four bits of each index. It needs AVX-512.
func permute(table Mem, indices vec) vec {
	var halves vec
	unrolled(2, func() { halves = load(table) })
	return build(len(indices), func(k int, dst Op) {
		VMOVAPD(indices[k], dst)
		VPERMI2PD(halves[1], halves[0], dst)
	})
}
