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
	"github.com/trellis-go/hmm/internal/numeric"
)

// NegBinomial is a distribution of counts in each state, with the variance Mean + Mean²/Size.
type NegBinomial struct {
	Column     string
	Mean, Size []float64
}

// A negBinomial is an exponential family but for the term log Γ(x + size). Its sums also have that
// term's first two derivatives in the size.
type negBinomial struct {
	natural
	mean, size []float64
	terms      kernel.Matrix // for small counts
}

const tabledCounts = 128

var countMeans = support{least: scales.least, most: counts.most, words: "from 1e-140 to 1e9"}

// Compile implements [hmm.Emission].
func (n NegBinomial) Compile(states int) (hmm.Density, error) {
	if err := cmp.Or(countMeans.checkEach("mean", n.Mean, states), shapes.checkEach("size", n.Size, states)); err != nil {
		return nil, err
	}
	d := &negBinomial{family: "negbinomial", column: n.Column, support: counts, mean: slices.Clone(n.Mean), size: slices.Clone(n.Size)}
	d.natural = d.weighted(states, func(i int) []float64 {
		mean, size := n.Mean[i], n.Size[i]
		return []float64{-logGamma(size) - size*math.Log1p(mean/size), -math.Log1p(size / mean), -1}
	})
	d.features = 2 // the last weight is of log x!, which needs no sums
	d.terms = kernel.NewTable(states, tabledCounts)
	kernel.LogGamma(d.terms, floats.Span(make([]float64, tabledCounts), 0, tabledCounts-1), n.Size...)
	return d, nil
}

func (n *negBinomial) LogDensities(b *hmm.Block) {
	features, spare, whole := n.featuresOf(b, n.states+1)
	logs, x, factorials, terms := matrixOf(b, n.states), features.Row(1), spare.Slice(0, 1), spare.Slice(1, n.states)
	if (support{most: tabledCounts - 1}).hasAll(x) {
		kernel.Lookup(terms, x, n.terms, 0)
	} else {
		kernel.LogGamma(terms, x, n.size...)
	}
	logFactorials(factorials, features.Slice(1, 1), x...)
	features.Rows++ // the factorials follow them
	n.linear.Apply(logs, features)
	if kernel.Add(logs, logs, terms); !whole {
		mask(logs, features.Row(0))
		n.support.refuse(b, n.states, b.Columns[0])
	}
}

func (n *negBinomial) Statistics() int { return n.natural.Statistics() + 2*n.states }

func (n *negBinomial) derivatives(sums []float64, state int) []float64 {
	return sums[n.natural.Statistics()+2*state:][:2]
}

func (n *negBinomial) Accumulate(sums []float64, b *hmm.Block) {
	features, counted, _ := n.featuresOf(b, n.states)
	weights := matrixOf(b, n.states)
	kernel.AddDots(n.inRows(sums), weights, features)
	kernel.Multiply(counted, weights, kernel.Repeated(features.Row(0), 1), math.Inf(-1), 0)
	for i, size := range n.size {
		kernel.AddDigammas(n.derivatives(sums, i), counted.Row(i), features.Row(1), size)
	}
}

// rest returns the two derivatives in the size of a state's expected log-likelihood, without the term.
func (n *negBinomial) rest(sums []float64, state int, mean float64) (first, second float64) {
	own, size, atZero := n.inRows(sums).Row(state), n.size[state], make([]float64, 2)
	kernel.AddDigammas(atZero, own[:1], []float64{0}, size)
	rows, lack := own[0], (own[0]*mean-own[1])/(size+mean)
	return lack - atZero[0] - rows*math.Log1p(mean/size), (rows*mean/size-lack)/(size+mean) - atZero[1]
}

// parabola is in the log of the size.
func (n *negBinomial) parabola(sums []float64, state int, mean float64) numeric.Parabola {
	first, second := n.rest(sums, state, mean)
	size, term := n.size[state], n.derivatives(sums, state)
	slope := size * (term[0] + first)
	return numeric.Parabola{Slope: slope, Bend: -slope - size*size*(term[1]+second)}
}

func (n *negBinomial) Recenter(sums []float64, from hmm.Density) {
	old := from.(*negBinomial)
	for i, size := range n.size {
		own := n.inRows(sums).Row(i)
		mean := countMeans.clamp(own[1] / (own[0] + 1e-300))
		p, term := old.parabola(sums, i, mean), n.derivatives(sums, i)
		first, second := n.rest(sums, i, mean)
		slope := p.Slope - p.Bend*math.Log(size/old.size[i])
		term[0], term[1] = slope/size-first, -(p.Bend+slope)/(size*size)-second
	}
}

func (n *negBinomial) Maximize(sums []float64, p []hmm.Parameter) []hmm.Warning {
	of, rows := n.inRows(sums).Row, n.rows(sums)
	setRatio(p[0], countMeans, func(i int) (float64, float64) {
		weight := 1 / (1 + n.mean[i]/n.size[i])
		return weight * of(i)[1], weight * rows[i]
	})
	stepLog(p[1], func(i int) numeric.Parabola { return n.parabola(sums, i, p[0].Values[i][0]) })
	return unseen(n.column, rows)
}

// Parameters bound the size where it adds little to a Poisson's variance, and rounding would hide its effect.
func (n *negBinomial) Parameters() []hmm.Parameter {
	mean := positive("mean", n.mean, countMeans.least, countMeans.most)
	mean.Scales = byState(n.states, func(i int) float64 { return math.Sqrt(n.mean[i] * (1 + n.mean[i]/n.size[i])) })
	size := positive("size", n.size, leastShape, shapes.clamp(max(1e5, 100*slices.Max(n.mean))))
	size.Scales = byState(n.states, func(i int) float64 { return n.size[i] * min(1+n.size[i]/n.mean[i], 1e9) })
	return []hmm.Parameter{mean, size}
}

func (n *negBinomial) Emission(p []hmm.Parameter) hmm.Emission {
	return NegBinomial{n.column, flat(p[0]), flat(p[1])}
}

func (n *negBinomial) Marginals(_, state int, _ []float64) []hmm.Marginal {
	mean, size := n.mean[state], n.size[state]
	return alone(mean, math.Sqrt(mean+mean*mean/size), ofCounts(func(count float64) float64 { return betaCDF(size, count+1, size/(size+mean)) }))
}

func (n *negBinomial) Sample(row []float64, state int, r *rand.Rand) {
	row[0] = counts.clamp(drawCount(distuv.Gamma{Alpha: n.size[state], Beta: n.size[state] / n.mean[state], Src: r}.Rand(), r))
}

// Typical implements fit.Family.
func (n NegBinomial) Typical(d *hmm.Data) (hmm.Emission, error) {
	s, err := newSurvey(d, n.Column, func(x float64) error { return counts.check("negbinomial", x) })
	if err != nil {
		return nil, err
	}
	mean := max(s.median(), 0.5)
	return NegBinomial{n.Column, []float64{mean}, []float64{min(max(math.Pow(mean/s.spread(), 2), 1), 1e4)}}, nil
}

// Means implements fit.Family.
func (n NegBinomial) Means() []float64 { return slices.Clone(n.Mean) }
