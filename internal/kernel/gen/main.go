// Gen writes the kernels' assembly. Each kernel is described once, in the operations of vector.go,
// and emitted for AVX-512, AVX2 and NEON.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// Strides, steps and column counts are in float64s. Column counts are multiples of 32, and no count is 0.
var kernels = []struct {
	name, parameters string
	describe         func()
}{
	{"addVector", binaryParameters, func() { elementwise(add) }},
	{"normalizeVector", matrixParameters, normalize},
	{"multiplyVector", binaryParameters + ", least, instead float64", multiply},
	{"measureVector", matrixParameters + ", zero float64, sum, top, least *float64", measure},
	{"sumVisibleVector", matrixParameters + ", a *float64, aStride int, share float64, sums *float64", sumVisible},
	{"expVector", matrixParameters + ", logFloor float64, offsets *float64", exp},
	{"mixVector", mixParameters + ", floor float64", inBands.mix},
	{"mixMaxVector", mixParameters, inBands.mixMax},
	{"mixBestVector", bestParameters, inBands.mixBest},
	{"mixDiagonalsVector", mixParameters + ", floor float64", inDiagonals.mix},
	{"mixMaxDiagonalsVector", mixParameters, inDiagonals.mixMax},
	{"mixBestDiagonalsVector", bestParameters, inDiagonals.mixBest},
	{"retreatVector", matrixParameters + ", ahead int, table *float64, tableStride int, tie float64, trail *int32", retreat},
	{"forwardRowVector", rowParameters + "prior, logs, next *float64, logFloor, flush float64, out *float64", forwardRow},
	{"bestRowVector", rowParameters + "scores, logs *float64, tie float64, from *int32, out *float64", bestRow},
	{"mixWideVector", "rows, cols, steps int, ends *int, arcs *arc, " + stepping("m", "src", "tile"), mixWide},
	{"weighWideVector", matrixParameters + ", a *float64, aStride int", weighWide},
	{"expWideVector", matrixParameters + ", a *float64, aStride, again int, skipped *float64", expWide},
	{"overlapVector", binaryParameters, overlap},
	{"sharesVector", matrixParameters + ", a *float64, aStride int, src *float64, srcStride int, ends *int, arcs *arc, sums *float64", shares},
	{"productsVector", "sums *[16]float64, a, b *[4]*float64, cols int", products},
	{"gaussianVector", matrixParameters + ", x *float64, states *Normal", gaussian},
	{"momentsVector", matrixParameters + ", x *float64, states *Normal, sums *float64", moments},
	{"poissonVector", matrixParameters + ", x, logX, peak *float64, states *Rate", poisson},
	{"studentVector", matrixParameters + ", x *float64, states *Student", student},
	{"studentMomentsVector", matrixParameters + ", x *float64, states *Student, sums *float64", studentMoments},
	{"standardizeVector", "z, x *float64, cols int, center, scale float64", standardize},
	{"lessSquaresVector", matrixParameters + ", peak float64, logs *float64", lessSquares},
	{"logVector", matrixParameters + ", a *float64, aStride int", logs},
	{"logGammaVector", "logs, x *float64, cols int, shift float64", logGamma},
	{"sinCosVector", "sines, cosines, x *float64, cols int", sinCos},
	{"lookupVector", matrixParameters + ", codes, table *float64, tableStride, size int, missing float64", lookup},
	{"addColumnsVector", matrixParameters + ", dst *float64, dstAt *int", addColumns},
	{"transposeVector", transposeParameters + "dst, src *float64", func() { transpose(floats, floats) }},
	{"transposeCodesVector", transposeParameters + "dst *float64, src *int32", func() { transpose(floats, codes) }},
	{"transposeWholesVector", transposeParameters + "dst, src *int32", func() { transpose(wholes, wholes) }},
	{"outsideVector", "x *float64, cols int, least, most, rounder float64, all, known *float64", outside},
	{"siftVector", "marks, kept, x *float64, cols int, least, most, rounder float64, others *float64", sift},
	{"splitZerosVector", "others, zeros, x *float64, cols int", splitZeros},
	{"largeCountsVector", "logs, peaks, x *float64, cols int", largeCounts},
	{"digammasVector", "sums, weights, x *float64, cols int, shift float64", digammas},
	{"largeDigammasVector", "sums, weights, x *float64, cols int, shift float64", digammasOfLarge},
	{"stirlingVector", "logs, x *float64, cols int, shift float64", logGammaOfLarge},
	{"rangeVector", "values *int32, cols int, least, most *float64", wholeRange},
}

const (
	matrixParameters    = "m *float64, mStride, rows, cols int"
	binaryParameters    = matrixParameters + ", a *float64, aStride int, b *float64, bStride int"
	rowParameters       = "rows int, weights *float64, weightsStride int, places *float64, "
	transposeParameters = "dstAt, srcAt *int, rows, cols int, "
)

var mixParameters = "rows, cols, steps, ahead int, ends, sources *int, " + stepping("m", "src", "weights", "tile")

var bestParameters = mixParameters + ", tie float64, labels, places *float64, from *int32, fromStride, fromStep int"

// stepping declares matrices that move on at each step.
func stepping(names ...string) string {
	var declared []string
	for _, name := range names {
		declared = append(declared, fmt.Sprintf("%s *float64, %[1]sStride, %[1]sStep int", name))
	}
	return strings.Join(declared, ", ")
}

func main() {
	ConstraintExpr("!purego")
	var declared, absent strings.Builder
	for _, k := range kernels {
		TEXT(k.name, NOSPLIT, signature(k.parameters))
		tier := GP64()
		LEAQ(NewDataAddr(Symbol{Name: "·tier"}, 0), tier)
		CMPB(Mem{Base: tier}, Imm(tierAVX512))
		JNE(LabelRef("avx2"))
		emit(avx512, k.describe)
		Label("avx2")
		emit(avx2, k.describe)

		fmt.Fprintf(&declared, "\n//go:noescape\nfunc %s(%s)\n", k.name, k.parameters)
		fmt.Fprintf(&absent, "\nfunc %s(%s) {\n\tpanic(\"unreachable\")\n}\n", k.name, k.parameters)
	}
	addNEON("../vector_arm64.s")
	Generate()
	writeGo("vector_asm.go", "(amd64 || arm64) && !purego", declared.String())
	writeGo("vector_other.go", "!(amd64 || arm64) || purego", absent.String())
}

// avo needs only the size of a parameter, and does not know the package's own types.
func signature(parameters string) string {
	return "func(" + strings.NewReplacer("*Normal", "*float64", "*Rate", "*float64", "*Student", "*float64", "*arc", "*float64").Replace(parameters) + ")"
}

// tierAVX512 is the value of kernel.AVX512.
const tierAVX512 = 2

func emit(set instructionSet, describe func()) {
	target = set
	describe()
	finish()
}

func finish() {
	VZEROUPPER()
	RET()
}

func writeGo(name, constraint, body string) {
	text := "// Code generated by gen. DO NOT EDIT.\n\n//go:build " + constraint + "\n\npackage kernel\n" + body
	if err := os.WriteFile("../"+name, []byte(text), 0o644); err != nil {
		log.Fatal(err)
	}
}
