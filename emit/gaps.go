package emit

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm/internal/kernel"
)

// gaps are the rows of a strip in which an [MVGaussian] lacks some columns, M, and has others.
//
// With Λ the precision, the missing values have the covariance C = (Λ_MM)⁻¹ given the others, and the
// mean -C·(Λz)_M, where z is 0 in M. The density of the others is that of the row with this mean
// filled in, times √|2πC|.
type gaps struct {
	rows, refused []int
	missing       [][]int // by gap
	all           []int   // those end to end

	corrections, values, covariance, pull []float64
}

var idleGaps = sync.Pool{New: func() any { return new(gaps) }}

// find sets present to 1, but to 0 where all is missing.
func (g *gaps) find(present []float64, columns [][]float64, first int) {
	g.rows, g.refused, g.missing = g.rows[:0], g.refused[:0], g.missing[:0]
	kernel.Fill(present, 1)
	if !slices.ContainsFunc(columns, func(column []float64) bool { return !reals.hasAll(column[first:][:len(present)]) }) {
		return
	}
	all := g.all[:0]
	for t := range present {
		start := len(all)
		for c, column := range columns {
			if x := column[first+t]; math.IsNaN(x) {
				all = append(all, c)
			} else if !reals.has(x) {
				g.refused = append(g.refused, t)
			}
		}
		if missing := all[start:]; len(missing) == len(columns) {
			present[t], all = 0, all[:start]
		} else if len(missing) > 0 {
			g.rows, g.missing = append(g.rows, t), append(g.missing, missing)
		}
	}
	g.all = all
}

// fill puts the means into z, and returns the log of each gap's factor. It calls visit, unless that is nil, with each C.
func (g *gaps) fill(z kernel.Matrix, e *ellipsoid, visit func(t int, missing []int, covariance []float64)) []float64 {
	g.corrections = g.corrections[:0]
	for k, t := range g.rows {
		missing := g.missing[k]
		g.values, g.covariance, g.pull = g.values[:0], g.covariance[:0], g.pull[:0]
		for c := range e.sd {
			g.values = append(g.values, z.Row(1 + c)[t])
		}
		log := 0.0
		for _, a := range missing {
			for _, b := range missing {
				g.covariance = append(g.covariance, e.precision[a][b])
			}
			g.pull, log = append(g.pull, floats.Dot(e.precision[a], g.values)), log+math.Log(e.sd[a]*math.Sqrt2*math.SqrtPi)
		}
		g.corrections = append(g.corrections, log-invert(g.covariance, len(missing))/2)
		for i, a := range missing {
			z.Row(1 + a)[t] = -floats.Dot(g.covariance[i*len(missing):][:len(missing)], g.pull)
		}
		if visit != nil {
			visit(t, missing, g.covariance)
		}
	}
	return g.corrections
}

// invert replaces a small positive definite matrix by its inverse, and returns the log of its determinant.
// Unlike gonum's, it allocates nothing.
func invert(m []float64, n int) (log float64) {
	for p := range n {
		row := m[p*n:][:n]
		pivot := row[p]
		row[p], log = 1, log+math.Log(pivot)
		for c := range row {
			row[c] /= pivot
		}
		for r := range n {
			if other := m[r*n:][:n]; r != p {
				factor := other[p]
				other[p] = 0
				floats.AddScaled(other, -factor, row)
			}
		}
	}
	return log
}
