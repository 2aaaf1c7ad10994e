package emit

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
)

// Regression is a [Gaussian] whose mean in each state is linear in the column's last values, and in other
// columns. A row that lacks any of those is missing, as are the first Lags rows of each sequence.
type Regression struct {
	Column string
	Lags   int
	On     []string

	Intercept []float64
	Slopes    [][]float64 // by state: of lag 1, lag 2 and so on, and then of each column of On
	SD        []float64
	Floor     float64

	// Centers and Spreads are nil, or describe Column and then each of On. They change no density but for
	// its rounding. A center also stands in for a value in a simulation.
	Centers, Spreads []float64
}

// A regression has as its features 1, the regressors and the value, each in spreads from its center.
type regression struct {
	given    Regression
	fields   []hmm.Field // in the order of the features, but with the value first
	spreads  []float64   // by field; powers of two, so that they change no bit
	weights  [][]float64 // of the features, in each state's standardized residual
	residual kernel.Linear
	noise    *gaussian // about the mean at the centers
}

// Compile implements [hmm.Emission].
func (r Regression) Compile(states int) (hmm.Density, error) {
	if err := r.check(states); err != nil {
		return nil, err
	}
	d := &regression{given: r.clone(), fields: r.fields()}
	for k := range d.fields {
		spread := 1.0
		if r.Spreads != nil {
			spread = math.Ldexp(1, math.Ilogb(r.Spreads[max(k-r.Lags, 0)]))
		}
		d.spreads = append(d.spreads, spread)
	}
	var err error
	if d.noise, err = (Gaussian{r.Column, r.Means(), r.SD, r.Floor}).compile("intercept", "sd", states); err != nil {
		return nil, err
	}
	for i, state := range d.noise.states {
		weights := slices.Concat([]float64{state.Mean - d.fields[0].Typical}, r.Slopes[i], []float64{-d.spreads[0]})
		floats.Mul(weights[1:len(d.fields)], d.spreads[1:])
		floats.Scale(-state.Scale, weights)
		d.weights = append(d.weights, weights)
	}
	d.residual = kernel.NewLinear(d.weights)
	return d, nil
}

func (r Regression) check(states int) error {
	return cmp.Or(r.checkShape(), reals.checkEach("intercept", r.Intercept, states), checkRows("slopes", r.Slopes, states, r.Lags+len(r.On), reals))
}

func (r Regression) checkShape() error {
	regressors, columns := r.Lags+len(r.On), 1+len(r.On)
	switch {
	case r.Lags < 0 || r.Lags > hmm.MaxLag || regressors == 0 || regressors > MaxColumns:
		return &hmm.ModelError{Part: "lags", Cause: fmt.Sprintf("must be from 0 to %d and, with the other regressors, from 1 to %d", hmm.MaxLag, MaxColumns)}
	case r.Centers != nil && (len(r.Centers) != columns || !reals.hasAll(r.Centers)):
		return &hmm.ModelError{Part: "centers", Cause: fmt.Sprintf("must be %d numbers: for the column, and for each that it is regressed on", columns)}
	case r.Spreads != nil && (len(r.Spreads) != columns || !scales.hasAll(r.Spreads)):
		return &hmm.ModelError{Part: "spreads", Cause: fmt.Sprintf("must be %d numbers %s", columns, scales.words)}
	}
	return nil
}

func (r Regression) clone() Regression {
	r.On, r.Intercept, r.Slopes, r.SD = slices.Clone(r.On), slices.Clone(r.Intercept), simplex.Clone(r.Slopes), slices.Clone(r.SD)
	r.Centers, r.Spreads = slices.Clone(r.Centers), slices.Clone(r.Spreads)
	return r
}

func (r Regression) fields() []hmm.Field {
	fields, centers := make([]hmm.Field, 0, 1+r.Lags+len(r.On)), make([]float64, 1+len(r.On))
	copy(centers, r.Centers)
	for lag := range r.Lags + 1 {
		fields = append(fields, hmm.Field{Column: r.Column, Given: lag > 0, Lag: lag, Typical: centers[0]})
	}
	for k, column := range r.On {
		fields = append(fields, hmm.Field{Column: column, Given: true, Typical: centers[1+k]})
	}
	return fields
}

// Means implements fit.Family, with the regressors at their centers.
func (r Regression) Means() []float64 {
	means := slices.Clone(r.Intercept)
	for k, f := range r.fields()[1:] {
		for i := range means {
			means[i] += r.Slopes[i][k] * f.Typical
		}
	}
	return means
}

func (r *regression) Fields() []hmm.Field { return slices.Clone(r.fields) }
func (r *regression) Check(field int, row []float64) error {
	return reals.check("gaussian", row[field])
}

func (r *regression) Parameters() []hmm.Parameter {
	p := r.noise.Parameters()
	p[0].Values, p[0].TakesPrior = inRows(r.given.Intercept), false
	slopes := hmm.Parameter{Name: "slopes", Values: simplex.Clone(r.given.Slopes), Scales: make([]float64, 0, len(r.weights)*len(r.fields))}
	for i, sd := range r.given.SD {
		for k, spread := range r.spreads[1:] {
			slopes.Scales = append(slopes.Scales, sd/spread)
			p[0].Scales[i] += sd / spread * math.Abs(r.fields[1+k].Typical)
		}
	}
	return append(p, slopes)
}

func (r *regression) Emission(p []hmm.Parameter) hmm.Emission {
	e := r.given.clone()
	e.Intercept, e.SD, e.Slopes = flat(p[0]), flat(p[1]), p[2].Values
	return e
}

// eachResidual calls f for each state with the features, of which the last is its residual. All are 0
// in a row that lacks any. It reports whether none does.
func (r *regression) eachResidual(b *hmm.Block, f func(state int, features, spare kernel.Matrix)) (whole bool) {
	n, states := len(r.fields), len(r.weights)
	room := kernel.NewRoom(b.Scratch, 2*(n+1)+states, b.Rows())
	features, spare, residuals := room.Take(n+1), room.Take(n+1), room.Take(states)
	kernel.Fill(features.Row(0), 1)
	whole = true
	for k, column := range b.Columns {
		feature := features.Row(cmp.Or(k, n))
		if !reals.hasAll(column) {
			reals.asRange().Sift(spare.Row(0), feature, column)
			mask(features.Slice(0, 1), spare.Row(0))
			mask(features.Slice(cmp.Or(k, n), 1), spare.Row(0))
			column, whole = feature, false
		}
		kernel.Standardize(feature, column, r.fields[k].Typical, 1/r.spreads[k])
	}
	if !whole {
		mask(features.Slice(1, n), features.Row(0))
	}
	r.residual.Apply(residuals, features)
	for i := range states {
		copy(features.Row(n), residuals.Row(i))
		f(i, features, spare)
	}
	return whole
}

func (r *regression) LogDensities(b *hmm.Block) {
	whole := r.eachResidual(b, func(state int, features, _ kernel.Matrix) {
		features.Rows, features.Stride = 2, (features.Rows-1)*features.Stride // the first and the last
		kernel.LessSquares(b.State(state), features, r.noise.states[state].Peak)
	})
	for k := 0; k < len(b.Columns) && !whole; k++ {
		reals.refuse(b, len(r.weights), b.Columns[k])
	}
}

func (r *regression) Marginals(_, state int, row []float64) []hmm.Marginal {
	m := normalMarginal(r.given.Intercept[state]+floats.Dot(r.given.Slopes[state], row[1:]), r.given.SD[state])
	m[0].Slopes = append([]float64{0}, r.given.Slopes[state]...)
	return m
}

func (r *regression) Sample(row []float64, state int, random *rand.Rand) {
	row[0] = reals.clamp(r.given.Intercept[state] + floats.Dot(r.given.Slopes[state], row[1:]) + r.given.SD[state]*random.NormFloat64())
}
