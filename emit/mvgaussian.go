package emit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/numeric"
	"github.com/trellis-go/hmm/internal/simplex"
)

// MVGaussian is a normal distribution of several columns in each state. A row that lacks some has the
// density of the others.
type MVGaussian struct {
	Columns    []string
	Mean       [][]float64   // by state and column
	Covariance [][][]float64 // by state
	Floors     []float64     // as in [Gaussian], for each column's spread beyond what those before it explain; may be nil
}

// MaxColumns is the most that an [MVGaussian] has, and the most regressors of a [Regression].
const MaxColumns = 1024

type mvGaussian struct {
	columns []string
	floors  []float64
	states  []ellipsoid
}

// An ellipsoid is one state. It works on z, the values in SDs from their means.
type ellipsoid struct {
	mean, sd, covariance []float64
	root, precision      [][]float64   // the Cholesky factor of z's covariance, and the inverse of that covariance
	whiten               kernel.Linear // takes 1 and z to 1 and terms whose squares the log-density lacks
	peak                 float64
}

// Compile implements [hmm.Emission].
func (g MVGaussian) Compile(states int) (hmm.Density, error) {
	n := len(g.Columns)
	switch {
	case n == 0 || n > MaxColumns || states*n*n > hmm.MaxTable:
		return nil, &hmm.ModelError{Part: "columns", Cause: fmt.Sprintf("has %d names, but needs from 1 to %d, and fewer for very many states", n, MaxColumns)}
	case g.Floors != nil && (len(g.Floors) != n || !(support{most: reals.most}).hasAll(g.Floors)):
		return nil, &hmm.ModelError{Part: "floors", Cause: "must be a number from 0 to 1e140 for each column"}
	case len(g.Covariance) != states:
		return nil, &hmm.ModelError{Part: "covariance", Cause: fmt.Sprintf("has %d matrices, but needs one for each of %d states", len(g.Covariance), states)}
	}
	if err := checkRows("mean", g.Mean, states, n, reals); err != nil {
		return nil, err
	}
	d := &mvGaussian{columns: slices.Clone(g.Columns), floors: append(slices.Clone(g.Floors), make([]float64, n-len(g.Floors))...)}
	for i, mean := range g.Mean {
		state, err := newEllipsoid(fmt.Sprintf("covariance[%d]", i), mean, g.Covariance[i])
		if err != nil {
			return nil, err
		}
		d.states = append(d.states, state)
	}
	return d, nil
}

func newEllipsoid(part string, mean []float64, covariance [][]float64) (ellipsoid, error) {
	const leastPivot = 1e-7 // below it, rounding decides
	n := len(mean)
	if err := checkRows(part, covariance, n, n, support{least: -1e280, most: 1e280, words: "a number up to ±1e280"}); err != nil {
		return ellipsoid{}, err
	}
	e := ellipsoid{mean: slices.Clone(mean), covariance: slices.Concat(covariance...), sd: byState(n, func(c int) float64 { return math.Sqrt(covariance[c][c]) })}
	correlation := simplex.Clone(covariance)
	for a, row := range correlation {
		for b := range a + 1 {
			if row[b] /= e.sd[a] * e.sd[b]; math.Abs(covariance[a][b]-covariance[b][a]) > 1e-6*e.sd[a]*e.sd[b] {
				return e, &hmm.ModelError{Part: part, Cause: "is not symmetric"}
			}
		}
	}
	e.root = numeric.Factor(correlation, func(int) float64 { return 0 })
	for c, row := range e.root {
		if !(row[c] > leastPivot && e.sd[c] >= scales.least) {
			return e, &hmm.ModelError{Part: part, Cause: "is not positive definite: some column has no variance, or none beyond what the others explain"}
		}
		e.peak -= math.Log(row[c] * e.sd[c] * math.Sqrt2 * math.SqrtPi)
	}
	inverse, whiten := numeric.InvertLower(e.root), simplex.InRows(make([]float64, (n+1)*(n+1)), n+1)
	e.precision, whiten[0][0] = simplex.Zeros(n, n), 1
	for c, row := range inverse {
		floats.ScaleTo(whiten[1+c][1:], math.Sqrt2/2, row)
		for a, x := range row[:c+1] {
			floats.AddScaled(e.precision[a], x, row)
		}
	}
	e.whiten = kernel.NewLinear(whiten)
	return e, nil
}

func (g *mvGaussian) Fields() []hmm.Field { return fieldsOf(g.columns) }
func (g *mvGaussian) Check(field int, row []float64) error {
	return reals.check("mvgaussian", row[field])
}

func (g *mvGaussian) Parameters() []hmm.Parameter {
	mean, covariance := hmm.Parameter{Name: "mean"}, hmm.Parameter{Name: "covariance", Alias: "sd", Domain: hmm.Covariance}
	for _, e := range g.states {
		mean.Values, mean.Scales = append(mean.Values, slices.Clone(e.mean)), append(mean.Scales, e.sd...)
		covariance.Values = append(covariance.Values, slices.Clone(e.covariance))
		for _, sd := range e.sd {
			covariance.Scales = append(covariance.Scales, floats.ScaleTo(make([]float64, len(e.sd)), 2*sd, e.sd)...)
		}
	}
	return []hmm.Parameter{mean, covariance}
}

func (g *mvGaussian) Emission(p []hmm.Parameter) hmm.Emission {
	e := MVGaussian{Columns: slices.Clone(g.columns), Mean: p[0].Values, Floors: slices.Clone(g.floors)}
	for _, covariance := range p[1].Values {
		e.Covariance = append(e.Covariance, simplex.InRows(covariance, len(g.columns)))
	}
	return e
}

// eachStrip calls f for each state at some rows at a time, few enough to stay in the fastest cache. Z has
// a row that is 0 where all is missing and else 1, and then the values. Gaps are the rows that lack only some.
func (g *mvGaussian) eachStrip(b *hmm.Block, f func(state, first int, z, spare kernel.Matrix, gaps *gaps)) {
	n, strip := len(g.columns), kernel.Padded(2048/(len(g.columns)+1))
	lacking := idleGaps.Get().(*gaps)
	defer idleGaps.Put(lacking)
	for first := 0; first < b.Rows(); first += strip {
		room := kernel.NewRoom(b.Scratch, 2*(n+1), min(strip, b.Rows()-first))
		z, spare := room.Take(n+1), room.Take(n+1)
		lacking.find(z.Row(0), b.Columns, first)
		for i, e := range g.states {
			for c, column := range b.Columns {
				kernel.Standardize(z.Row(1+c), column[first:], e.mean[c], 1/e.sd[c])
			}
			f(i, first, z, spare, lacking)
		}
	}
}

func (g *mvGaussian) LogDensities(b *hmm.Block) {
	g.eachStrip(b, func(state, first int, z, white kernel.Matrix, gaps *gaps) {
		e, logs := &g.states[state], b.State(state)[first:][:z.Cols]
		corrections := gaps.fill(z, e, nil)
		e.whiten.Apply(white, z)
		kernel.LessSquares(logs, white, e.peak)
		for k, t := range gaps.rows {
			logs[t] += corrections[k]
		}
		for _, t := range gaps.refused {
			logs[t] = math.Inf(-1)
		}
	})
}

func (g *mvGaussian) Marginals(field, state int, _ []float64) []hmm.Marginal {
	return normalMarginal(g.states[state].mean[field], g.states[state].sd[field])
}

func (g *mvGaussian) Sample(row []float64, state int, r *rand.Rand) {
	e := &g.states[state]
	for c := range row {
		row[c] = r.NormFloat64()
	}
	for c := len(row) - 1; c >= 0; c-- {
		row[c] = e.mean[c] + e.sd[c]*floats.Dot(e.root[c][:c+1], row[:c+1])
	}
}
