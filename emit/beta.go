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

// Beta is a beta distribution in each state, of shares between 0 and 1.
type Beta struct {
	Column      string
	Alpha, Beta []float64
	Step        float64 // as in [Gamma]
}

var shares = support{least: positives.least, most: 1 - 0x1p-53, words: "a number above 0 and below 1"}

type beta struct {
	natural
	alpha, beta []float64
	step        float64
}

// betaWeights are of 1, x, log x and log(1 - x).
func betaWeights(a, b float64) []float64 {
	return []float64{logGamma(a+b) - logGamma(a) - logGamma(b), 0, a - 1, b - 1}
}

// Compile implements [hmm.Emission].
func (b Beta) Compile(states int) (hmm.Density, error) {
	if err := cmp.Or(shapes.checkEach("alpha", b.Alpha, states), shapes.checkEach("beta", b.Beta, states)); err != nil {
		return nil, err
	}
	n := natural{family: "beta", column: b.Column, support: shares, derive: func(f kernel.Matrix) {
		copy(f.Row(2), f.Row(1))
		kernel.Standardize(f.Row(3), f.Row(1), 1, -1)
		kernel.Log(f.Slice(2, 2), f.Slice(2, 2))
	}}
	return &beta{n.weighted(states, func(i int) []float64 { return betaWeights(b.Alpha[i], b.Beta[i]) }), slices.Clone(b.Alpha), slices.Clone(b.Beta), b.Step}, nil
}

func (b *beta) Parameters() []hmm.Parameter {
	return []hmm.Parameter{positive("alpha", b.alpha, leastShape, mostShape), positive("beta", b.beta, leastShape, mostShape)}
}

func (b *beta) Emission(p []hmm.Parameter) hmm.Emission {
	return Beta{b.column, flat(p[0]), flat(p[1]), b.step}
}

func (b *beta) Marginals(_, state int, _ []float64) []hmm.Marginal {
	d := distuv.Beta{Alpha: b.alpha[state], Beta: b.beta[state]}
	return alone(d.Mean(), d.StdDev(), func(x float64) float64 { return betaCDF(d.Alpha, d.Beta, x) })
}

func (b *beta) Sample(row []float64, state int, r *rand.Rand) {
	row[0] = shares.clamp(distuv.Beta{Alpha: b.alpha[state], Beta: b.beta[state], Src: r}.Rand())
}

// Maximize climbs along each parameter in turn, and along both at once, where they form a ridge.
func (b *beta) Maximize(sums []float64, p []hmm.Parameter) []hmm.Warning {
	of, rows, alpha, beta := b.inRows(sums).Row, b.rows(sums), p[0].Values, p[1].Values
	height := func(i int, a, b float64) float64 { return floats.Dot(betaWeights(a, b), of(i)) }
	for range 20 {
		before := flat(p[0])
		climb(p[1], rows, func(i int, x float64) float64 { return height(i, alpha[i][0], x) })
		if ratios := floats.DivTo(make([]float64, b.states), flat(p[1]), before); p[0].Shared == p[1].Shared && !p[1].Frozen {
			climb(p[0], rows, func(i int, x float64) float64 { return height(i, x, min(x*ratios[i], mostShape)) })
			for i := range beta {
				beta[i][0] = shapes.clamp(min(alpha[i][0]*ratios[i], mostShape))
			}
		}
		climb(p[0], rows, func(i int, x float64) float64 { return height(i, x, beta[i][0]) })
		if floats.EqualFunc(before, flat(p[0]), func(x, y float64) bool { return math.Abs(x/y-1) < 1e-6 }) {
			break
		}
	}
	larger := byState(b.states, func(i int) float64 { return max(alpha[i][0], beta[i][0]) })
	return concentrated(b.column, rows, larger, p[0].Frozen || p[1].Frozen, b.step, func(i int) float64 {
		size := alpha[i][0] + beta[i][0]
		return math.Sqrt(alpha[i][0]*beta[i][0]/(size+1)*max(larger[i], 1)) / size
	})
}

// Bounded is [Gamma.Bounded].
func (b Beta) Bounded(d *hmm.Data) (_ hmm.Emission, err error) {
	b.Step, err = stepOf(d, b.Column, b.Step)
	return b, err
}

// Typical implements fit.Family. It is [WithZeros] if the column has zeros.
func (b Beta) Typical(d *hmm.Data) (hmm.Emission, error) {
	return typicalPositive(d, b.Column, "beta", shares, true, func(s survey) hmm.Emission {
		mean := min(max(s.median(), 1e-6), 1-1e-6)
		size := min(max(mean*(1-mean)/s.spread()/s.spread()-1, 1), mostShape/10)
		return Beta{b.Column, []float64{mean * size}, []float64{(1 - mean) * size}, cmp.Or(b.Step, s.resolution)}
	})
}

// Means implements fit.Family.
func (b Beta) Means() []float64 {
	return byState(len(b.Alpha), func(i int) float64 { return b.Alpha[i] / (b.Alpha[i] + b.Beta[i]) })
}
