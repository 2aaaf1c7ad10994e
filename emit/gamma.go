package emit

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
)

// Gamma is a gamma distribution in each state. Its standard deviation is Mean/√Shape.
type Gamma struct {
	Column      string
	Mean, Shape []float64
	// Step is the usual gap between the column's distinct values, or 0. Package fit sets it, and calls a state that is narrower collapsed.
	Step float64
}

// Training keeps shapes and concentrations within these. The highest makes a state 1e-4 of its scale wide.
const leastShape, mostShape = 1e-6, 1e8

type gamma struct {
	natural
	mean, shape []float64
	step        float64
}

// gammaWeights are of 1, x and log x.
func gammaWeights(mean, shape float64) []float64 {
	return []float64{shape*math.Log(shape/mean) - logGamma(shape), -shape / mean, shape - 1}
}

// Compile implements [hmm.Emission].
func (g Gamma) Compile(states int) (hmm.Density, error) {
	if err := cmp.Or(scales.checkEach("mean", g.Mean, states), shapes.checkEach("shape", g.Shape, states)); err != nil {
		return nil, err
	}
	n := natural{family: "gamma", column: g.Column, support: positives, derive: func(f kernel.Matrix) { kernel.Log(f.Slice(2, 1), f.Slice(1, 1)) }}
	return &gamma{n.weighted(states, func(i int) []float64 { return gammaWeights(g.Mean[i], g.Shape[i]) }), slices.Clone(g.Mean), slices.Clone(g.Shape), g.Step}, nil
}

func (g *gamma) Parameters() []hmm.Parameter {
	mean := positive("mean", g.mean, 0, 0)
	mean.Scales = byState(g.states, func(i int) float64 { return g.mean[i] / math.Sqrt(g.shape[i]) })
	return []hmm.Parameter{mean, positive("shape", g.shape, leastShape, mostShape)}
}

func (g *gamma) Emission(p []hmm.Parameter) hmm.Emission {
	return Gamma{g.column, flat(p[0]), flat(p[1]), g.step}
}

func (g *gamma) Marginals(_, state int, _ []float64) []hmm.Marginal {
	mean, shape := g.mean[state], g.shape[state]
	return alone(mean, mean/math.Sqrt(shape), distuv.Gamma{Alpha: shape, Beta: shape / mean}.CDF)
}

func (g *gamma) Sample(row []float64, state int, r *rand.Rand) {
	row[0] = positives.clamp(distuv.Gamma{Alpha: g.shape[state], Beta: g.shape[state] / g.mean[state], Src: r}.Rand())
}

func (g *gamma) Maximize(sums []float64, p []hmm.Parameter) []hmm.Warning {
	of, rows := g.inRows(sums).Row, g.rows(sums)
	setRatio(p[0], scales, func(i int) (float64, float64) { return g.shape[i] * of(i)[1], g.shape[i] * rows[i] })
	climb(p[1], rows, func(i int, shape float64) float64 { return floats.Dot(gammaWeights(p[0].Values[i][0], shape), of(i)) })
	return concentrated(g.column, rows, flat(p[1]), p[1].Frozen, g.step, func(i int) float64 { return p[0].Values[i][0] })
}

// Bounded returns g with a Step, unless it has one.
func (g Gamma) Bounded(d *hmm.Data) (_ hmm.Emission, err error) {
	g.Step, err = stepOf(d, g.Column, g.Step)
	return g, err
}

// Typical implements fit.Family. It is [WithZeros] if the column has zeros.
func (g Gamma) Typical(d *hmm.Data) (hmm.Emission, error) {
	return typicalPositive(d, g.Column, "gamma", positives, true, func(s survey) hmm.Emission {
		mean := scales.clamp(s.median())
		return Gamma{g.Column, []float64{mean}, []float64{min(max(math.Pow(mean/s.spread(), 2), 0.5), mostShape/10)}, cmp.Or(g.Step, s.resolution)}
	})
}

// Means implements fit.Family.
func (g Gamma) Means() []float64 { return slices.Clone(g.Mean) }
