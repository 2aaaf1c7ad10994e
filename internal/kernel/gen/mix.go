package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const bandHeight = 4

// A layout says how weights are stored. In bands, each source has one weight for each of four rows.
// In diagonals, it has a vec's worth for one row, and sources are places in src and not its rows.
type layout bool

const (
	inBands     layout = false
	inDiagonals layout = true
)

// A band is up to four rows of the result, which stay in registers while their sources pass by.
type band struct {
	layout layout
	height int
	first  reg.Register // the index of its first row
	start  reg.Register // the index of its first source
	end    Mem          // the index after its last source
}

// eachBand emits body once for each height that a band can have.
func (l layout) eachBand(body func(b band)) {
	ends, start, full := parameter("ends"), copyOf(U32(0)), bandHeight
	if l == inDiagonals {
		full = 1
	}
	count(inMemory("rows"), full, func(first reg.Register) {
		left, done := copyOf(inMemory("rows")), newLabel()
		SUBQ(first, left)
		for height := 1; height < full; height++ {
			whenAtMost(left, U32(height), func() {
				body(band{l, height, first, start, at(ends)})
				JMP(LabelRef(done))
			})
		}
		body(band{l, full, first, start, at(ends)})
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

// weight loads a source's weight in one of the band's rows.
func (b band) weight(weights cursor, r int, col reg.Register) vec {
	if b.layout == inDiagonals {
		return load(element(weights.row, col))
	}
	return splat(weights.field(r))
}

// in calls f with the place of each of the band's rows in the named matrix, whose values have size bytes.
func (b band) in(name string, size uint8, col reg.Register, f func(r int, place Mem)) {
	offset, base := copyOf(b.first), parameter(name)
	IMULQ(inMemory(name+"Stride"), offset)
	ADDQ(col, offset)
	for r := range b.height {
		f(r, Mem{Base: base, Index: offset, Scale: size})
		ADDQ(inMemory(name+"Stride"), offset)
	}
}

// finish stores the band's priors, and weighs the tile by them unless it is nil.
func (b band) finish(col reg.Register, priors []vec, weigh func(prior, density vec) vec) {
	unlessZero("tile", func() {
		b.in("tile", 8, col, func(r int, place Mem) { store(place, weigh(priors[r], load(place))) })
	})
	unlessZero("ahead", func() {
		b.in("tile", 8, col, func(_ int, place Mem) { fetchAhead(place) })
	})
	unlessZero("m", func() { b.in("m", 8, col, func(r int, place Mem) { store(place, priors[r]) }) })
}

// fetchAhead brings a vec into the cache, from as many bytes after a place as the parameter says.
func fetchAhead(place Mem) {
	line := GP64()
	LEAQ(place, line)
	ADDQ(inMemory("ahead"), line)
	for offset := 0; offset < 8*span(); offset += 64 {
		PREFETCHT1(at(line).Offset(offset))
	}
}

var mixTracks = []string{"m", "src", "weights", "tile"}

func variables(n int, value float64) []vec {
	rows, initial := make([]vec, n), constant(value)
	for r := range rows {
		rows[r] = variable(initial)
	}
	return rows
}

// mixWith mixes by an operation that starts from zero, and adds a source times its weight.
func (l layout) mixWith(zero float64, accumulate func(sum, x, weight vec), weigh func(prior, density vec) vec) {
	eachStep(mixTracks, func() {
		l.eachBand(func(b band) {
			eachStrip(func(col reg.Register) {
				sums := variables(b.height, zero)
				b.eachSource(col, func(_ reg.Register, x vec, weights cursor) {
					for r, sum := range sums {
						accumulate(sum, x, b.weight(weights, r, col))
					}
				})
				b.finish(col, sums, weigh)
			})
		})
	})
}

func (l layout) mix() {
	floor := splatParameter("floor")
	l.mixWith(0, addProduct, func(prior, density vec) vec { return raiseSmall(mul(prior, density), floor) })
}

func (l layout) mixMax() {
	one := constant(1)
	l.mixWith(math.Inf(-1), func(top, x, weight vec) {
		// Max keeps some processors' adders busy, so the multipliers do the adding.
		score := variable(weight)
		addProduct(score, x, one)
		inPlace(VMAXPD, top, top, score)
	}, add)
}

// raiseSmall is replaceSmall(x, floor, floor), in fewer steps.
func raiseSmall(x, floor vec) vec { return only(differs(x, constant(0)), atLeast(x, floor)) }

func (l layout) mixBest() {
	tie := splatParameter("tie")
	eachStep(mixTracks, func() {
		l.eachBand(func(b band) {
			unroll := target.unroll
			if b.height > 1 { // each row needs two vecs
				unroll /= 2
			}
			unrolled(unroll, func() { eachStrip(func(col reg.Register) { b.best(col, tie) }) })
		})
		stepOn("from", 4)
	})
}

func (b band) best(col reg.Register, tie vec) {
	bars, from := variables(b.height, math.Inf(-1)), variables(b.height, 0)
	labels := parameter("labels")
	b.eachSource(col, func(k reg.Register, x vec, weights cursor) {
		label := splat(element(labels, k))
		for r, bar := range bars {
			challenge(bar, from[r], add(x, b.weight(weights, r, col)), label, tie)
		}
	})
	if b.layout == inDiagonals { // a label is that of the diagonal's first source
		addTo(from[0], only(differs(bars[0], constant(math.Inf(-1))), load(element(parameter("places"), col))))
	}
	b.in("from", 4, col, func(r int, place Mem) { storeInt32(place, from[r]) })
	for r, bar := range bars {
		bars[r] = sub(bar, tie)
	}
	b.finish(col, bars, add)
}

// retreat goes from the right, where each node's source is written 32 columns to its left.
func retreat() {
	whenPermuting("rows", func(newPicker func(indices vec) picker) {
		tie := splatParameter("tie")
		eachStrip(func(done reg.Register) {
			col := copyOf(inMemory("cols"))
			SUBQ(done, col)
			SUBQ(U32(span()), col)
			place := wholes.at(parameter("trail"), col)
			pick := newPicker(loadInt32(place.Offset(4 * 32)))
			bar, best, source := variable(constant(math.Inf(-1))), variable(constant(0)), constant(0)
			m, table := matrix("m"), matrix("table")
			eachRow(func() {
				challenge(bar, best, add(load(element(m.row, col)), pick(table.row)), source, tie)
				addTo(source, constant(1))
				fetchAhead(element(m.row, col))
			}, m, table)
			storeInt32(place, best)
		})
	})
}

// challenge makes source the best where its score beats the bar: the best so far plus the tie margin.
func challenge(bar, best, score, source, tie vec) {
	for k := range bar { // a register at a time, as masks are few
		better := less(bar[k:k+1], score[k:k+1])
		setSumWhere(better, bar[k:k+1], score[k:k+1], tie)
		setWhere(better, best[k:k+1], source)
	}
}
