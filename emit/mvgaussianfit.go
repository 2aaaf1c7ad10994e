package emit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/numeric"
	"github.com/trellis-go/hmm/internal/simplex"
)

// The sums of a state are the gram of 1 and z.

func (g *mvGaussian) Statistics() int {
	return len(g.states) * (len(g.columns) + 1) * (len(g.columns) + 1)
}

func (g *mvGaussian) gram(sums []float64, state int) gram {
	return gramOf(sums, state, len(g.columns)+1)
}

func (g *mvGaussian) Accumulate(sums []float64, b *hmm.Block) {
	g.eachStrip(b, func(state, first int, z, spare kernel.Matrix, gaps *gaps) {
		own, weights := g.gram(sums, state), b.State(state)[first:][:z.Cols]
		gaps.fill(z, &g.states[state], func(t int, missing []int, covariance []float64) {
			for k, x := range covariance {
				own.sums[(1+missing[k/len(missing)])*own.size+1+missing[k%len(missing)]] += weights[t] * x
			}
		})
		kernel.AddGram(own.sums, z, spare, weights)
	})
}

// about returns the gram of 1 and of the values in other units from other means.
func (g *mvGaussian) about(sums []float64, state int, mean, sd []float64) gram {
	e := g.states[state]
	return g.gram(sums, state).transformed(func(row int, weights []float64) {
		if c := row - 1; c >= 0 {
			weights[0], weights[row] = (e.mean[c]-mean[c])/sd[c], e.sd[c]/sd[c]
		}
	})
}

func (g *mvGaussian) Recenter(sums []float64, from hmm.Density) {
	for i, e := range g.states {
		copy(g.gram(sums, i).sums, from.(*mvGaussian).about(sums, i, e.mean, e.sd).sums)
	}
}

func (g *mvGaussian) Maximize(sums []float64, p []hmm.Parameter) []hmm.Warning {
	rows := byState(len(g.states), func(i int) float64 { return g.gram(sums, i).at(0, 0) })
	seen := func(first, end int) bool { return floats.Sum(rows[first:end]) > simplex.NoWeight }
	eachGroup(p[0], func(first, end int) {
		if seen(first, end) {
			copy(p[0].Values[first:end], slices.Repeat([][]float64{g.bestMean(sums, first, end)}, end-first))
		}
	})
	n, floored := len(g.columns), make([]int, len(g.states))
	spreads := simplex.Zeros(n, len(g.states)) // by column
	eachGroup(p[1], func(first, end int) {
		covariance, column := simplex.InRows(p[1].Values[first], n), -1
		if seen(first, end) {
			covariance = g.scatter(sums, first, end, p[0].Values)
			column = g.raiseToFloors(covariance, p[0].Values[first])
		}
		for c, row := range numeric.Factor(covariance, func(int) float64 { return scales.least }) {
			kernel.Fill(spreads[c][first:end], row[c])
		}
		for i := first; i < end; i++ {
			p[1].Values[i], floored[i] = slices.Concat(covariance...), column
		}
	})
	warnings := unseen(g.columns[0], rows)
	for c := 0; c < n && !p[1].Frozen; c++ {
		for _, w := range collapsed(g.columns[c], rows, spreads[c], Gaussian{Floor: g.floors[c]}.step, func(i int) bool { return floored[i] == c }) {
			if !slices.ContainsFunc(warnings, func(earlier hmm.Warning) bool { return earlier.State == w.State }) {
				warnings = append(warnings, w)
			}
		}
	}
	return warnings
}

// bestMean weighs states that share it by their precisions, in the units of the first.
func (g *mvGaussian) bestMean(sums []float64, first, end int) []float64 {
	n, unit := len(g.columns), g.states[first].sd
	shift := byState(n, func(c int) float64 { return g.gram(sums, first).at(1+c, 0) / g.gram(sums, first).at(0, 0) })
	if end > first+1 {
		bends, slopes := make([]float64, n*n), make([]float64, n)
		for i, e := range g.states[first:end] {
			own := g.gram(sums, first+i)
			for k := range bends {
				a, b := k/n, k%n
				weight := e.precision[a][b] * unit[a] / e.sd[a]
				bends[k] += weight * unit[b] / e.sd[b] * own.at(0, 0)
				slopes[a] += weight * own.at(1+b, 0)
			}
		}
		shift = numeric.Solve(bends, slopes)
	}
	return byState(n, func(c int) float64 { return g.states[first].mean[c] + shift[c]*unit[c] })
}

// scatter returns the covariance of some states' rows about new means.
func (g *mvGaussian) scatter(sums []float64, first, end int, means [][]float64) [][]float64 {
	n, unit := len(g.columns), g.states[first].sd
	total := gram{make([]float64, (n+1)*(n+1)), n + 1}
	for i := first; i < end; i++ {
		floats.Add(total.sums, g.about(sums, i, means[i], unit).sums)
	}
	covariance := simplex.Zeros(n, n)
	for a, row := range covariance {
		for b := range row {
			row[b] = total.at(1+a, 1+b) / total.at(0, 0) * (unit[a] * unit[b])
		}
	}
	return covariance
}

// raiseToFloors returns the first column whose spread, beyond what those before it explain, is below its floor,
// or -1. It then adds to all variances, until the matrix is safely positive definite.
func (g *mvGaussian) raiseToFloors(covariance [][]float64, mean []float64) (column int) {
	const leastShare = 1e-4 // of the column's whole spread
	floors := byState(len(mean), func(c int) float64 {
		return max(g.floors[c], leastShare*math.Sqrt(math.Abs(covariance[c][c])), 0x1p-52*math.Abs(mean[c]), 10*scales.least)
	})
	low := func(share float64) int {
		for c, row := range numeric.Factor(covariance, func(c int) float64 { return share * floors[c] }) {
			if row[c] <= share*floors[c] {
				return c
			}
		}
		return -1
	}
	column = low(1)
	for ridge := 1.0; column >= 0 && ridge < 1e300 && (ridge == 1 || low(0.5) >= 0); ridge *= 100 {
		for c, row := range covariance {
			row[c] += ridge * floors[c] * floors[c]
		}
	}
	return column
}

// Bounded is [Gaussian.Bounded].
func (g MVGaussian) Bounded(d *hmm.Data) (hmm.Emission, error) {
	one, err := g.typical(d)
	g.Floors = one.Floors
	return g, err
}

// Typical implements fit.Family.
func (g MVGaussian) Typical(d *hmm.Data) (hmm.Emission, error) { return g.typical(d) }

func (g MVGaussian) typical(d *hmm.Data) (MVGaussian, error) {
	n := len(g.Columns)
	surveys, err := surveyIndependent(d, g.Columns, "mvgaussian")
	if err != nil {
		return g, err
	}
	one := MVGaussian{g.Columns, [][]float64{make([]float64, n)}, [][][]float64{simplex.InRows(make([]float64, n*n), max(n, 1))}, make([]float64, n)}
	copy(one.Floors, g.Floors)
	for c, s := range surveys {
		alone := Gaussian{Floor: one.Floors[c]}.typicalOf(s)
		one.Mean[0][c], one.Covariance[0][c][c], one.Floors[c] = alone.Mean[0], alone.SD[0]*alone.SD[0], alone.Floor
	}
	return one, nil
}

// Means implements fit.Family, by the first column.
func (g MVGaussian) Means() []float64 {
	return byState(len(g.Mean), func(i int) float64 { return g.Mean[i][0] })
}
