package kernel

import (
	"math"
	"slices"
)

// Exp turns logs into probabilities relative to the largest in their column, whose log it puts in
// offsets. Only -Inf gives 0: other results are at least e^logFloor, for -700 ≤ logFloor ≤ 0.
func Exp(m Matrix, offsets []float64, logFloor float64) {
	if vectorized(m.Cols) {
		expVector(m.base(), m.Stride, m.Rows, m.Cols, logFloor, first(offsets, m.Cols))
		return
	}
	offsets = Fill(offsets[:m.Cols], -math.MaxFloat64)
	for r := range m.Rows {
		for c, x := range m.Row(r) {
			offsets[c] = max(offsets[c], x)
		}
	}
	for r := range m.Rows {
		exponentiate(m.Row(r), offsets, 1, logFloor)
	}
}

// ExpBelow sets each log to e^(log - top), as [Exp] would beside that top.
func ExpBelow(logs []float64, top float64) {
	var room [3 * 8 * Lanes]float64
	for part := range slices.Chunk(logs, 8*Lanes) {
		m := Matrix{room[:], 2, Padded(len(part)), 8 * Lanes}
		copy(Fill(room[:2*m.Stride], top), part)
		Exp(m, room[2*m.Stride:], -700)
		copy(part, m.Values)
	}
}

// ExpEach is [Exp] for the values of one column, whose largest is top. It has no assembly, which would not pay for a few.
func ExpEach(logs []float64, top, logFloor float64) {
	exponentiate(logs, []float64{top}, 0, logFloor)
}

const powerBits = 8

// powers has 2^(j/256).
var powers = func() (table [1 << powerBits]float64) {
	for j := range table {
		table[j] = math.Exp2(float64(j) / float64(len(table)))
	}
	return table
}()

// exponentiate takes e^x = 2^(k/256)·e^r. In so narrow a range that needs fewer steps than math.Exp.
func exponentiate(logs, offsets []float64, stride int, logFloor float64) {
	const (
		unit     = math.Ln2 / float64(len(powers))
		unitHigh = 0x1.62e42feep-9 // has few enough bits that k times it is exact
		rounder  = 3 << 51         // adding it leaves k in the lowest bits
	)
	for c, log := range logs {
		x := log - offsets[c*stride]
		if x < logFloor {
			if x = logFloor; log < -math.MaxFloat64 {
				logs[c] = 0
				continue
			}
		}
		shifted := float64(x*(1/unit)) + rounder
		k, bits := shifted-rounder, math.Float64bits(shifted)
		r := x - k*unitHigh - k*(math.Ln2/(1<<powerBits)-unitHigh)
		power := math.Float64frombits(math.Float64bits(powers[bits%(1<<powerBits)]) + bits>>powerBits<<mantissaBits)
		logs[c] = power + power*(r+r*r*(1./2+r*(1./6+r*(1./24))))
	}
}
