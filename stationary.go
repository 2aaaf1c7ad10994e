package hmm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
)

// A stationaryStep is the M step of a chain that starts from its equilibrium π. It maximizes
//
//	Q(a) = Σ moves[i][j]·log a[i][j] + Σ starts[i]·log π[i]
//
// which has no closed form, since π depends on a. Each round keeps the first sum as it is, replaces
// the second by its tangent, and goes toward the maximum of that for as far as Q rises.
type stationaryStep struct {
	targets [][]int
	starts  []float64
	moves   [][]float64
}

// A stationaryChain is transitions with their equilibrium, and their Q.
type stationaryChain struct {
	rows        [][]float64
	equilibrium []float64
	q           float64
}

func maximizeStationary(p Parameter, targets [][]int, starts []float64, moves [][]float64) {
	const rounds, shortest, settled = 200, 1e-6, 1e-13
	if p.Frozen {
		return
	}
	p.addPrior(moves)
	s := stationaryStep{targets, starts, moves}
	best := s.evaluate(p.Values)
	for range rounds {
		goal, before := s.tangentMaximum(best), best.q
		for share := 1.0; share > shortest && best.q == before; share /= 4 {
			if next := s.evaluate(simplex.Blend(best.rows, goal, share)); next.q > before {
				best = next
			} else if next.q >= before*(1+settled) {
				break
			}
		}
		if !(best.q-before > -settled*best.q) {
			break
		}
	}
	copy(p.Values, best.rows)
}

func (s stationaryStep) dense(rows [][]float64) [][]float64 {
	matrix := denseRows(len(rows), nil)
	for i, row := range rows {
		for k, p := range row {
			matrix[i][s.targets[i][k]] = p
		}
	}
	return matrix
}

func (s stationaryStep) evaluate(rows [][]float64) stationaryChain {
	pi, err := equilibrium(s.dense(rows))
	if err != nil {
		return stationaryChain{q: math.Inf(-1)}
	}
	q := logLikelihood(s.starts, pi)
	for i, row := range rows {
		q += logLikelihood(s.moves[i], row)
	}
	return stationaryChain{rows, pi, q}
}

func logLikelihood(counts, probabilities []float64) (log float64) {
	for k, count := range counts {
		if count > 0 {
			log += count * kernel.LogOf(probabilities[k])
		}
	}
	return log
}

// potentials returns v, such that the second sum's slope in a[i][j] is π[i]·v[j]. It solves
// (I - a)·v = starts/π - Σ starts, with v = 0 in the likeliest state.
func (s stationaryStep) potentials(c stationaryChain) []float64 {
	n, pinned, total := len(c.rows), floats.MaxIdx(c.equilibrium), floats.Sum(s.starts)
	system, excess := mat.NewDense(n, n, nil), make([]float64, n)
	for i, row := range s.dense(c.rows) {
		if i == pinned {
			system.Set(i, i, 1)
			continue
		}
		row[i] = 0
		leaving := floats.Sum(row) // 1 - a[i][i] would lose the digits of a sticky state
		floats.Scale(-1/leaving, row)
		row[i], excess[i] = 1, (s.starts[i]/max(c.equilibrium[i], 1e-300)-total)/leaving
		system.SetRow(i, row)
	}
	if pivots := make([]int, n); lapack64.Getrf(system.RawMatrix(), pivots) { // a poor direction is found out by Q
		lapack64.Getrs(blas.NoTrans, system.RawMatrix(), blas64.General{Rows: n, Cols: 1, Stride: 1, Data: excess}, pivots)
	}
	return excess
}

func (s stationaryStep) tangentMaximum(c stationaryChain) [][]float64 {
	// A pull toward the present values moves no maximum, and gives a move that has no count a value.
	pull := 1e-6 * floats.Sum(s.starts)
	v, goal := s.potentials(c), make([][]float64, len(c.rows))
	for i, row := range c.rows {
		counts, slopes := floats.AddScaledTo(make([]float64, len(row)), s.moves[i], pull, row), make([]float64, len(row))
		for k, j := range s.targets[i] {
			slopes[k] = c.equilibrium[i] * v[j]
		}
		goal[i], _ = simplex.Estimate(tilted(counts, slopes), row)
	}
	return goal
}

// tilted maximizes Σ counts·log p + Σ slopes·p over probabilities p. That is at p = counts/(λ - slopes),
// for the λ at which they sum to 1. Newton's method on 1/Σ p rises to it from below.
func tilted(counts, slopes []float64) []float64 {
	top := math.Inf(-1)
	for k, count := range counts {
		if count > 0 {
			top = max(top, slopes[k])
		}
	}
	lambda, p := 0.0, slices.Clone(counts) // less top
	for k, count := range counts {
		if count > 0 {
			lambda = max(lambda, count+(slopes[k]-top))
		}
	}
	for range 50 {
		sum, fall := 0.0, 0.0
		for k, count := range counts {
			if gap := lambda + (top - slopes[k]); count > 0 {
				p[k] = count / gap
				sum, fall = sum+p[k], fall+p[k]/gap
			}
		}
		if !(sum > 1+1e-15) {
			break
		}
		lambda += sum * (sum - 1) / fall
	}
	return p
}
