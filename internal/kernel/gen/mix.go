package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const bandHeight = 4

// A band is up to four rows of the result, which stay in registers while their sources pass by.
type band struct {
	height int
	first  reg.Register // the index of its first row
	start  reg.Register // the index of its first source
	end    Mem          // the index after its last source
}

// eachBand emits body once for each height that a band can have.
func eachBand(body func(b band)) {
	ends, start := parameter("ends"), copyOf(U32(0))
	count(inMemory("rows"), bandHeight, func(first reg.Register) {
		left, done := copyOf(inMemory("rows")), newLabel()
		SUBQ(first, left)
		for height := 1; height < bandHeight; height++ {
			whenAtMost(left, U32(height), func() {
				body(band{height, first, start, at(ends)})
				JMP(LabelRef(done))
			})
		}
		body(band{bandHeight, first, start, at(ends)})
		Label(done)
		MOVQ(at(ends), start)
		ADDQ(U32(8), ends)
	})
}

// eachSource emits body for each source of the band, with its values and its weights in the rows.
func (b band) eachSource(col reg.Register, body func(k reg.Register, x vec, weights cursor)) {
	k, sources, top := copyOf(b.start), parameter("sources"), newLabel()
	src, weights := parameter("src"), matrix("weights")
	LEAQ(element(src, col), src)
	skipped := copyOf(k)
	IMULQ(weights.stride, skipped)
	ADDQ(skipped, weights.row)

	Label(top)
	offset := copyOf(element(sources, k))
	IMULQ(inMemory("srcStride"), offset)
	body(k, load(element(src, offset)), weights)
	ADDQ(weights.stride, weights.row)
	INCQ(k)
	CMPQ(k, b.end)
	JL(LabelRef(top))
}

// write stores the band's rows in the named matrix, whose values have size bytes.
func (b band) write(name string, size uint8, col reg.Register, rows []vec, store func(Mem, vec)) {
	offset, base := copyOf(b.first), parameter(name)
	IMULQ(inMemory(name+"Stride"), offset)
	ADDQ(col, offset)
	for _, row := range rows {
		store(Mem{Base: base, Index: offset, Scale: size}, row)
		ADDQ(inMemory(name+"Stride"), offset)
	}
}

func variables(n int, value float64) []vec {
	rows, initial := make([]vec, n), constant(value)
	for r := range rows {
		rows[r] = variable(initial)
	}
	return rows
}

func mix() {
	eachBand(func(b band) {
		eachStrip(func(col reg.Register) {
			sums := variables(b.height, 0)
			b.eachSource(col, func(_ reg.Register, x vec, weights cursor) {
				for r, sum := range sums {
					addProduct(sum, x, splat(weights.field(r)))
				}
			})
			b.write("m", 8, col, sums, store)
		})
	})
}

func mixBest() {
	tie := splatParameter("tie")
	eachBand(func(b band) {
		unroll := target.unroll
		if b.height > 1 { // each row needs two vecs
			unroll /= 2
		}
		unrolled(unroll, func() {
			eachStrip(func(col reg.Register) {
				// A bar is the best so far plus the tie margin: what a later source has to beat.
				bars, from := variables(b.height, math.Inf(-1)), variables(b.height, 0)
				labels := parameter("labels")
				b.eachSource(col, func(k reg.Register, x vec, weights cursor) {
					label := splat(element(labels, k))
					for r, bar := range bars {
						score := add(x, splat(weights.field(r)))
						better := less(bar, score)
						setSumWhere(better, bar, score, tie)
						setWhere(better, from[r], label)
					}
				})
				b.write("from", 4, col, from, storeInt32)
				b.write("m", 8, col, bars, func(to Mem, bar vec) { store(to, sub(bar, tie)) })
			})
		})
	})
}

// products takes as many rows of a at a time as leave room for their sums in the registers.
func products() {
	together := target.unroll
	unrolled(1, func() {
		for first := 0; first < 4; first += together {
			a, b := pointers("a", first, together), pointers("b", 0, 4)
			sums := variables(4*together, 0)
			eachStrip(func(col reg.Register) {
				var y [4]vec
				for j := range y {
					y[j] = load(element(b[j], col))
				}
				for i := range a {
					x := load(element(a[i], col))
					for j := range y {
						addProduct(sums[4*i+j], x, y[j])
					}
				}
			})
			to := at(parameter("sums")).Offset(8 * 4 * first)
			for k := 0; k < len(sums); k += target.lanes {
				store(to.Offset(8*k), add(totals(sums[k:k+target.lanes]), load(to.Offset(8*k))))
			}
		}
	})
}

func pointers(name string, first, n int) []reg.Register {
	array, rows := parameter(name), make([]reg.Register, n)
	for r := range rows {
		rows[r] = copyOf(at(array).Offset(8 * (first + r)))
	}
	return rows
}
