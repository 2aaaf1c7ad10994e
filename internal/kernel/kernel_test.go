package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// inputs makes a kernel's arguments. Each ends, or starts, at a page that cannot be touched.
type inputs struct {
	*rand.Rand
	t          *testing.T
	rows, cols int
	atEnd      bool
}

func (in inputs) values(n int, draw func() float64) []float64 {
	values := guarded[float64](in.t, n, in.atEnd)
	for k := range values {
		values[k] = draw()
	}
	return values
}

// matrix has gaps between its rows, which a kernel must leave alone.
func (in inputs) matrix(rows, cols int, draw func() float64) Matrix {
	stride := cols + in.IntN(3)
	return Matrix{in.values((rows-1)*stride+cols, draw), rows, cols, stride}
}

// orElse draws one of the special values a fifth of the time.
func (in inputs) orElse(draw func() float64, special ...float64) func() float64 {
	return func() float64 {
		if in.IntN(5) == 0 {
			return special[in.IntN(len(special))]
		}
		return draw()
	}
}

func (in inputs) below(n int) func() float64 { return func() float64 { return float64(in.IntN(n)) } }

func (in inputs) entries(draw func() float64) (entries []Entry) {
	density, diagonals := []float64{0.05, 0.5, 1}[in.IntN(3)], []int{0, 1, in.IntN(in.rows), in.rows - 1}
	hub := in.IntN(2 * in.rows)
	for source := range in.rows {
		for row := range in.rows {
			if in.Float64() < density && (in.rows <= 2*Lanes || row == hub || source == hub/2 || slices.Contains(diagonals, (row-source+in.rows)%in.rows)) {
				entries = append(entries, Entry{row, source, draw()})
			}
		}
	}
	return entries
}

func (in inputs) weights(draw func() float64, zero float64) (*Weights, []Entry) {
	entries := in.entries(draw)
	w := NewWeights(in.rows, entries, zero)
	w.ends, w.sources, w.labels, w.values = guardedCopy(in, w.ends), guardedCopy(in, w.sources), guardedCopy(in, w.labels), guardedCopy(in, w.values)
	if w.lone.values != nil {
		w.lone.values = guardedCopy(in, w.lone.values)
	}
	return w, entries
}

func (in inputs) arcs() *Arcs {
	a := NewArcs(in.rows, in.entries(in.orElse(in.Float64, 1e-300, 5e-324)))
	a.ends, a.arcs = guardedCopy(in, a.ends), guardedCopy(in, a.arcs)
	return a
}

// wides has numbers that are alike, far apart, enormously far apart, and 0.
func (in inputs) wides(cols int) Matrix {
	m := in.matrix(WideRows*in.rows, cols, in.Float64)
	near, far, farLow := in.orElse(in.below(8), -70, -990, -1e9), in.orElse(in.below(1), -1e20), in.orElse(in.below(1), 3)
	for r := range in.rows {
		for c := range cols {
			if m.SetWide(r, c, Wide{1 + in.Float64(), near(), far(), farLow()}); in.IntN(5) == 0 {
				m.SetWide(r, c, Zero)
			}
		}
	}
	return m
}

// canonical returns the values of a matrix of wides, in which a 0 may have had any exponents.
func canonical(m Matrix) []float64 {
	for r := range m.Rows / WideRows {
		for c := range m.Cols {
			m.SetWide(r, c, m.Wide(r, c).Normalized())
		}
	}
	return slices.Clone(m.Values)
}

func guardedCopy[T any](in inputs, values []T) []T {
	copied := guarded[T](in.t, len(values), in.atEnd)
	copy(copied, values)
	return copied
}

// recur runs a recursion over one tile, and returns its priors, its latests and its back pointers.
func (in inputs) recur(r Recursion, weight, density func() float64, zero float64) (out []float64) {
	if in.IntN(3) == 0 {
		in.rows += 4 * Lanes // enough for diagonals
	}
	steps := 1 + in.IntN(Lanes)
	r.Lanes, r.Backward = []int{1, Lanes}[in.IntN(2)], in.IntN(2) == 0
	r.Weights, _ = in.weights(weight, zero)
	if r.Tie != 0 {
		r.From = guarded[int32](in.t, steps*r.plane(), in.atEnd)
	}
	cols := Padded(steps * r.Lanes)
	newTile := func() Matrix { return Matrix{in.values(TileRows(in.rows, r.Lanes)*cols, density), in.rows, cols, cols} }
	tile, latest := newTile(), in.matrix(in.rows, r.Lanes, density)
	prior := Matrix{in.values(r.plane(), density), in.rows, r.Lanes, r.Lanes}
	r.Mix(&prior, &latest)
	out = append(out, prior.Values[:in.rows*r.Lanes]...)
	if in.IntN(2) == 0 {
		prior = newTile()
	}
	r.Advance(&tile, &prior, steps)
	for i := range in.rows {
		out = slices.Concat(out, tile.Row(i), prior.Row(i))
	}
	for step := range len(r.From) / r.plane() {
		out = append(out, asFloats(r.From[step*r.plane():][:in.rows*r.Lanes])...)
	}
	return out
}

func asFloats(wholes []int32) (floats []float64) {
	for _, x := range wholes {
		floats = append(floats, float64(x))
	}
	return floats
}

func (in inputs) normals() []Normal {
	states := guarded[Normal](in.t, in.rows, in.atEnd)
	for i := range states {
		states[i] = Normal{in.NormFloat64(), in.ExpFloat64(), in.NormFloat64() - 9}
	}
	return states
}

func (in inputs) students() []Student {
	states := guarded[Student](in.t, in.rows, in.atEnd)
	for i, normal := range in.normals() {
		states[i] = Student{normal, 1 + in.ExpFloat64()}
	}
	return states
}

// raised is for results whose error is not relative to them.
func raised(values []float64, by float64) []float64 {
	for k := range values {
		values[k] += by
	}
	return values
}

var nan, infinity = math.NaN(), math.Inf(1)

// Each function runs a kernel on random arguments, and returns all that the kernel may have written.
var kernels = map[string]func(in inputs) []float64{
	"Add": func(in inputs) []float64 {
		m := in.matrix(in.rows, in.cols, in.Float64)
		Add(m, in.matrix(in.rows, in.cols, in.orElse(in.Float64, -infinity)), Repeated(in.values(in.cols, in.Float64), in.rows))
		return m.Values
	},
	"Range": func(in inputs) []float64 {
		marks, kept, r := in.values(in.cols, in.Float64), in.values(in.cols, in.Float64), Range{0, 8, in.IntN(2) == 0}
		x := in.values(in.cols, in.orElse(in.below(9), 2.5, -1, 9, nan, infinity))
		others := r.Sift(marks, kept, x)
		all, known := r.Outside(x)
		return slices.Concat(marks, kept, []float64{others, all, known})
	},
	"SplitZeros": func(in inputs) []float64 {
		others, zeros := in.values(in.cols, in.Float64), in.values(in.cols, in.Float64)
		SplitZeros(others, zeros, in.values(in.cols, in.orElse(in.NormFloat64, 0, nan, 5e-324)))
		return slices.Concat(others, zeros)
	},
	"LargeCounts": func(in inputs) []float64 {
		logs, peaks := in.values(in.cols, in.Float64), in.values(in.cols, in.Float64)
		LargeCounts(logs, peaks, in.values(in.cols, in.orElse(in.below(100), 0, 31, 32, nan, 1<<53)))
		return slices.Concat(logs, peaks)
	},
	"Log": func(in inputs) []float64 {
		m, anySize := in.matrix(in.rows, in.cols, in.Float64), func() float64 { return math.Ldexp(1+in.Float64(), in.IntN(2000)-1000) }
		Log(m, in.matrix(in.rows, in.cols, in.orElse(in.orElse(anySize, 0, 1, 1+1e-15, 1-1e-9, 5e-324, infinity, nan), in.Float64())))
		return m.Values
	},
	"LogGamma": func(in inputs) []float64 {
		m, anySize := in.matrix(in.rows, in.cols, in.Float64), func() float64 { return math.Exp(30 * in.NormFloat64() / 4) }
		shifts := in.values(in.rows, in.orElse(func() float64 { return 8 + in.Float64() }, 1e-200, 1, 2.5))
		LogGamma(m, in.values(in.cols, in.orElse(anySize, 0, 1, 1e15)), shifts...)
		return raised(m.Values, 4)
	},
	"AddDigammas": func(in inputs) []float64 {
		sums, shift := in.values(2, in.Float64), []float64{1e-6, 2.5, 8, 1e8}[in.IntN(4)]
		AddDigammas(sums, in.values(in.cols, in.orElse(in.Float64, 0)), in.values(in.cols, in.orElse(in.below(30), 0, 1e9)), shift)
		return raised(sums, 4)
	},
	"SinCos": func(in inputs) []float64 {
		sines, cosines := in.values(in.cols, in.Float64), in.values(in.cols, in.Float64)
		SinCos(sines, cosines, in.values(in.cols, in.orElse(func() float64 { return 5 * in.NormFloat64() }, 0, math.Pi, -2*math.Pi)))
		return raised(slices.Concat(sines, cosines), 1.2)
	},
	"Linear": func(in inputs) []float64 {
		sources := 1 + in.IntN(9)
		m, weights := in.matrix(in.rows, in.cols, in.Float64), in.values(in.rows*sources, in.orElse(in.Float64, 0))
		NewLinear(slices.Collect(slices.Chunk(weights, sources))).Apply(m, in.matrix(sources, in.cols, in.Float64))
		return m.Values
	},
	"Standardize": func(in inputs) []float64 {
		z := in.values(in.cols, in.Float64)
		Standardize(z, in.values(in.cols, in.orElse(in.NormFloat64, nan)), in.Float64(), in.Float64())
		return z
	},
	"LessSquares": func(in inputs) []float64 {
		logs := in.values(in.cols, in.Float64)
		LessSquares(logs, in.matrix(1+in.rows, in.cols, in.Float64), -in.Float64())
		return logs
	},
	"AddGram": func(in inputs) (lower []float64) {
		sums := in.values(in.rows*in.rows, in.Float64)
		AddGram(sums, in.matrix(in.rows, in.cols, in.Float64), in.matrix(in.rows, in.cols, in.Float64), in.values(in.cols, in.Float64))
		for i := range in.rows {
			lower = append(lower, sums[i*in.rows:][:i+1]...)
		}
		return lower
	},
	"StudentLogs": func(in inputs) []float64 {
		m := in.matrix(in.rows, in.cols, in.Float64)
		StudentLogs(m, in.values(in.cols, in.orElse(in.NormFloat64, nan, 1e100, infinity)), in.students())
		return m.Values
	},
	"AddStudentMoments": func(in inputs) []float64 {
		sums := in.values(StudentSums*in.rows, in.Float64)
		AddStudentMoments(sums, in.matrix(in.rows, in.cols, in.orElse(in.Float64, 0)), in.values(in.cols, in.orElse(in.NormFloat64, nan, 1e100)), in.students())
		return raised(sums, 100)
	},
	"Normalize": func(in inputs) []float64 {
		m := in.matrix(in.rows, in.cols, in.Float64)
		Normalize(m)
		return m.Values
	},
	"Multiply": func(in inputs) []float64 {
		m := in.matrix(in.rows, in.cols, in.Float64)
		Multiply(m, in.matrix(in.rows, in.cols, in.orElse(in.Float64, 0, nan)), in.matrix(in.rows, in.cols, in.Float64), 0.1, 7)
		return m.Values
	},
	"Measure": func(in inputs) []float64 {
		var out Measures
		zero := []float64{0, -infinity}[in.IntN(2)]
		Measure(&out, in.matrix(in.rows, Lanes, in.orElse(in.Float64, zero)), zero)
		return slices.Concat(out.Sum[:], out.Top[:], out.Least[:])
	},
	"SumVisible": func(in inputs) []float64 {
		var sums [Lanes]float64
		SumVisible(&sums, in.matrix(in.rows, Lanes, in.orElse(in.Float64, 0)), in.matrix(in.rows, Lanes, in.Float64), 0.5)
		return sums[:]
	},
	"Exp": func(in inputs) []float64 {
		logs := in.orElse(func() float64 { return -100 * in.ExpFloat64() }, -infinity, 0, -1e300, 3)
		m, offsets := in.matrix(in.rows, in.cols, logs), in.values(in.cols, in.Float64)
		Exp(m, offsets, -340)
		return slices.Concat(m.Values, offsets)
	},
	"Recursion": func(in inputs) []float64 {
		return in.recur(Recursion{Floor: 0.01}, in.Float64, in.orElse(in.Float64, 0, 1e-9), 0)
	},
	"RecursionWithLogs": func(in inputs) []float64 {
		return in.recur(Recursion{Logs: true}, in.Float64, in.orElse(in.Float64, -infinity), -infinity)
	},
	"RecursionWithFrom": func(in inputs) []float64 {
		return in.recur(Recursion{Logs: true, Tie: 0.25}, in.below(3), in.orElse(in.below(3), -infinity, 1.125, 1.5), -infinity)
	},
	"ForwardRow": func(in inputs) []float64 {
		r, found := Recursion{Lanes: 1}, Extremes{}
		r.Weights, _ = in.weights(in.Float64, 0)
		prior, logs := in.values(in.rows, in.orElse(in.Float64, 0)), in.values(r.plane(), in.orElse(in.NormFloat64, -infinity, -400))
		prior[0], logs[0] = 1, 0
		next := in.values(r.plane(), in.Float64)
		r.ForwardRow(&found, prior, logs, next, -340, 1e-3)
		return slices.Concat(next[:in.rows], logs[:in.rows], []float64{found.Top, found.Total, found.Least})
	},
	"BestRow": func(in inputs) []float64 {
		r, found := Recursion{Lanes: 1, Logs: true, Tie: 0.25}, Extremes{}
		r.Weights, _ = in.weights(in.below(3), -infinity)
		r.From = guarded[int32](in.t, r.plane(), in.atEnd)
		score := in.orElse(in.below(3), -infinity, 1.125, 1.5)
		logs := in.values(r.plane(), in.orElse(score, nan))
		r.BestRow(&found, in.values(in.rows, score), logs, in.values(r.plane(), score))
		return slices.Concat(logs[:in.rows], asFloats(r.From[:in.rows]), []float64{found.Top, found.Least})
	},
	"RecursionWithArcs": func(in inputs) []float64 {
		r, steps := Recursion{Arcs: in.arcs(), Lanes: Lanes, Backward: in.IntN(2) == 0}, 1+in.IntN(8)
		prior, latest, tile := in.wides(Lanes), in.wides(Lanes), in.wides(steps*Lanes)
		r.Mix(&prior, &latest)
		r.Weigh(&latest, &prior)
		out := slices.Concat(canonical(prior), canonical(latest))
		if in.IntN(2) == 0 {
			prior = in.wides(steps * Lanes)
		}
		r.Advance(&tile, &prior, steps)
		return slices.Concat(out, canonical(tile), canonical(prior))
	},
	"ExpWide": func(in inputs) (out []float64) {
		special := [][]float64{{0, -infinity, -1e11}, {-1e13, 1e300, nan}}[in.IntN(2)]
		m, logs := in.wides(in.cols), in.matrix(in.rows, in.cols, in.orElse(func() float64 { return 900 * in.NormFloat64() }, special...))
		if ExpWide(m, logs, in.IntN(2) == 0) {
			out = append(out, 1)
		}
		return append(out, canonical(m)...)
	},
	"Overlap": func(in inputs) []float64 {
		m := in.matrix(in.rows, in.cols, in.Float64)
		Overlap(m, in.wides(in.cols), in.wides(in.cols))
		return m.Values
	},
	"AddShares": func(in inputs) []float64 {
		r := Recursion{Arcs: in.arcs(), Lanes: Lanes}
		sums, priors, sources := in.values(r.Arcs.entries, in.Float64), in.wides(in.cols), in.wides(in.cols)
		for c := 0; c < in.cols; c += Lanes {
			prior, latest := priors.Columns(c, Lanes), sources.Columns(c, Lanes)
			r.Mix(&prior, &latest)
		}
		AddShares(sums, r.Arcs, in.matrix(in.rows, in.cols, in.Float64), priors, sources)
		return sums
	},
	"AddProducts": func(in inputs) (out []float64) {
		w, entries := in.weights(in.Float64, 0)
		slots := in.values(w.Slots(), in.Float64)
		AddProducts(slots, w, in.matrix(in.rows, in.cols, in.Float64), in.matrix(in.rows, in.cols, in.Float64))
		for e := range entries {
			out = append(out, slots[w.Slot(e)])
		}
		return out
	},
	"Gaussian": func(in inputs) []float64 {
		m := in.matrix(in.rows, in.cols, in.Float64)
		Gaussian(m, in.values(in.cols, in.orElse(in.NormFloat64, nan, 1e200, -infinity)), in.normals())
		return m.Values
	},
	"AddMoments": func(in inputs) []float64 {
		sums, states := in.values(3*in.rows, in.Float64), in.normals()
		weights, x := in.matrix(in.rows, in.cols, in.orElse(in.Float64, 0)), in.values(in.cols, in.orElse(in.Float64, nan))
		x[1] = infinity // which must not count where it has no weight
		for i := range states {
			weights.Row(i)[1], states[i].Mean = 0, -1
		}
		AddMoments(sums, weights, x, states)
		return sums
	},
	"Poisson": func(in inputs) []float64 {
		m, x := in.matrix(in.rows, in.cols, in.Float64), in.values(in.cols, in.orElse(in.below(40), nan, 0, 1e12))
		logs, states := in.values(in.cols, in.Float64), guarded[Rate](in.t, in.rows, in.atEnd)
		for c := range x {
			logs[c] = math.Log(max(x[c], 1))
		}
		for i := range states {
			rate := in.orElse(func() float64 { return 30 * in.Float64() }, 0, 1e12+5e5)()
			states[i] = Rate{rate, math.Log(rate)}
		}
		Poisson(m, x, logs, in.values(in.cols, func() float64 { return -10 - in.Float64() }), states)
		return m.Values
	},
	"Lookup": func(in inputs) []float64 {
		size := []int{0, 1, 15, 16, 17, 31, 32, 33, 64, 500}[in.IntN(10)]
		m, table := in.matrix(in.rows, in.cols, in.Float64), NewTable(in.rows, size)
		table.Values = in.values(len(table.Values), in.Float64)
		Lookup(m, in.values(in.cols, in.orElse(in.below(size+1), nan, -1, 1e18)), table, 7)
		return m.Values
	},
	"Tally": func(in inputs) []float64 {
		codes := 1 + in.IntN(20)
		counts := in.matrix(codes+1, in.rows, in.Float64)
		Tally(counts, in.matrix(in.rows, in.cols, in.Float64), in.values(in.cols, in.orElse(in.below(codes), nan)),
			func(n int) []float64 { return guarded[float64](in.t, n, in.atEnd) })
		return counts.Values[:codes*counts.Stride]
	},
	"Transpose": func(in inputs) []float64 {
		rows, cols := 1+in.IntN(40), 1+in.IntN(40)
		dst, src, codes := in.matrix(cols, rows, in.Float64), in.matrix(rows, cols, in.below(1000)), []int32{}
		for _, x := range src.Values {
			codes = append(codes, int32(x)-1)
		}
		starts := func(m Matrix) []int {
			at := guardedCopy(in, in.Perm(m.Rows))
			for k := range at {
				at[k] *= m.Stride
			}
			return at
		}
		Transpose(dst.Values, starts(dst), src.Values, starts(src))
		out := slices.Clone(dst.Values)
		Transpose(dst.Values, starts(dst), guardedCopy(in, codes), starts(src))
		turned := guarded[int32](in.t, len(dst.Values), in.atEnd)
		Transpose(turned, starts(dst), guardedCopy(in, codes), starts(src))
		return slices.Concat(out, dst.Values, asFloats(turned))
	},
	"Retreat": func(in inputs) []float64 {
		r, trail := Recursion{Lanes: Lanes, Tie: 0.25}, guarded[int32](in.t, in.cols+Lanes, in.atEnd)
		r.Weights, _ = in.weights(in.below(3), -infinity)
		for c := range trail {
			trail[c] = int32(in.IntN(in.rows))
		}
		r.Retreat(trail, in.matrix(in.rows, in.cols, in.orElse(in.below(3), -infinity, 1.125, 1.5)))
		return asFloats(trail)
	},
	"Within": func(in inputs) []float64 {
		values := guarded[int32](in.t, in.cols+4*in.rows, in.atEnd)
		if values[in.IntN(len(values))] = int32(in.IntN(6) - 2); Within(values, -1, 2) {
			return []float64{1}
		}
		return nil
	},
}

func TestEachKernelEqualsItsTwin(t *testing.T) {
	if Best() == Go {
		t.Skip("this build has only the twins")
	}
	for name, run := range kernels {
		for seed := range 120 {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				var want []float64
				EachTier(func(tier Tier) {
					got := run(inputs{rand.New(rand.NewPCG(uint64(seed), 0)), t, 1 + seed%40, Lanes * (1 + seed%3), seed%7 > 1})
					if tier == Go {
						want = got
					}
					if len(got) != len(want) {
						t.Fatalf("%v: got %d values, want %d", tier, len(got), len(want))
					}
					for k, x := range want {
						same := got[k] == x || math.IsNaN(got[k]) && math.IsNaN(x)
						if !same && !(math.Abs(got[k]/x-1) < 1e-14) {
							t.Fatalf("%v, value %d: got %v, want %v", tier, k, got[k], x)
						}
					}
				})
			})
		}
	}
}

func TestExpIsWithinFourUlps(t *testing.T) {
	const n = 1 << 16
	EachTier(func(tier Tier) {
		logs := make([]float64, n)
		for k := range logs {
			logs[k] = -700 * math.Pow(float64(k)/n, 3)
		}
		m := Matrix{append(slices.Clone(logs), make([]float64, n)...), 2, n, n}
		Exp(m, make([]float64, n), -700)
		for k, x := range logs {
			if got, want := m.Values[k], math.Exp(x); math.Abs(got/want-1) > 0x1p-50 || m.Values[n+k] != 1 {
				t.Fatalf("%v: exp(%v) is %v, want %v; exp(0) is %v", tier, x, got, want, m.Values[n+k])
			}
		}
	})
}

func TestAViewPastItsValuesNeverReachesTheAssembly(t *testing.T) {
	EachTier(func(tier Tier) {
		defer func() {
			if recover() == nil {
				t.Errorf("%v wrote past the end", tier)
			}
		}()
		m := Matrix{make([]float64, 2*Lanes-1), 2, Lanes, Lanes}
		Add(m, m, m)
	})
}

func TestTheSettingOnlyLowersTheTier(t *testing.T) {
	for _, c := range []struct {
		setting    string
		best, want Tier
		ignored    bool
	}{
		{"", AVX512, AVX512, false},
		{"avx2", AVX512, AVX2, false},
		{"go", AVX2, Go, false},
		{"avx512", AVX2, AVX2, false},
		{"", NEON, NEON, false},
		{"go", NEON, Go, false},
		{"avx2", NEON, NEON, false},
		{"neon", AVX512, AVX512, false},
		{"neon", Go, Go, false},
		{"sse", AVX2, AVX2, true},
	} {
		if got, err := choose(c.setting, c.best); got != c.want || (err != nil) != c.ignored {
			t.Errorf("%q on %v: got %v, %v", c.setting, c.best, got, err)
		}
	}
}

func TestQuickLog(t *testing.T) {
	for x := 1e-20; x < 4; x *= 1.0007 {
		if got, want := QuickLog(x), math.Log(x); math.Abs(got-want) > 5e-16*max(1, -want) {
			t.Fatalf("at %v: got %v, want %v", x, got, want)
		}
	}
}

func TestDigammasHaveTheirKnownValues(t *testing.T) {
	const euler, zeta2 = 0.5772156649015329, math.Pi * math.Pi / 6
	for x, want := range map[float64][2]float64{0.5: {-euler - 2*math.Ln2, 3 * zeta2}, 1: {-euler, zeta2}, 3: {1.5 - euler, zeta2 - 1.25}} {
		got := make([]float64, 2)
		if AddDigammas(got, []float64{1}, []float64{0}, x); math.Abs(got[0]-want[0])+math.Abs(got[1]-want[1]) > 1e-13 {
			t.Errorf("at %v: got %v, want %v", x, got, want)
		}
	}
}
