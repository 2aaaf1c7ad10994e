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

// A negBinomial is an exponential family but for the term log Γ(x + size). Its sums have that term at
// three sizes, through which training lays a parabola.
type negBinomial struct {
	natural
	mean, size []float64
	nearby     [3][]float64     // those sizes, by state
	tables     [3]kernel.Matrix // of the term for small counts, at each of the three
}

const (
	sizeWidth    = 0.02 // between those sizes, in logs
	tabledCounts = 128
)

var countMeans = support{least: scales.least, most: counts.most, words: "from 1e-140 to 1e9"}

// negBinomialWeights are of 1 and x.
func negBinomialWeights(mean, size float64) []float64 {
	return []float64{-logGamma(size) - size*math.Log1p(mean/size), -math.Log1p(size / mean)}
}

// Compile implements [hmm.Emission].
func (n NegBinomial) Compile(states int) (hmm.Density, error) {
	if err := cmp.Or(countMeans.checkEach("mean", n.Mean, states), shapes.checkEach("size", n.Size, states)); err != nil {
		return nil, err
	}
	d := &negBinomial{natural: natural{family: "negbinomial", column: n.Column, support: counts}, mean: slices.Clone(n.Mean), size: slices.Clone(n.Size)}
	d.natural = d.weighted(states, func(i int) []float64 { return negBinomialWeights(n.Mean[i], n.Size[i]) })
	small := floats.Span(make([]float64, tabledCounts), 0, tabledCounts-1)
	for k := range d.tables {
		d.nearby[k] = byState(states, func(i int) float64 { return n.Size[i] * math.Exp(float64(k-1)*sizeWidth) })
		d.tables[k] = kernel.NewTable(states, tabledCounts)
		kernel.LogGamma(d.tables[k], small, d.nearby[k]...)
	}
	return d, nil
}

// term sets each state's, at the kth size, and 0 where the features are.
func (n *negBinomial) term(m, features kernel.Matrix, b *hmm.Block, k int, tabled bool) {
	if tabled {
		kernel.Lookup(m, b.Columns[0], n.tables[k], 0)
		return
	}
	kernel.LogGamma(m, features.Row(1), n.nearby[k]...)
	mask(m, features.Row(0))
}

func areTabled(values []float64) bool { return support{most: tabledCounts - 1}.admits(values) }

func (n *negBinomial) LogDensities(b *hmm.Block) {
	features, spare := n.featuresOf(b, n.states)
	logs := matrixOf(b, n.states)
	n.linear.Apply(logs, features)
	n.term(spare, features, b, 1, areTabled(b.Columns[0]))
	kernel.Add(logs, logs, spare)
	factorials := spare.Slice(0, 1)
	logFactorials(factorials, features.Slice(1, 1))
	mask(factorials, features.Row(0))
	kernel.Standardize(factorials.Row(0), factorials.Row(0), 0, -1)
	kernel.Add(logs, logs, kernel.Repeated(factorials.Row(0), 1))
	n.support.refuse(b, n.states, b.Columns[0])
}

func (n *negBinomial) Statistics() int { return n.natural.Statistics() + 3*n.states }

func (n *negBinomial) terms(sums []float64, state int) []float64 {
	return sums[n.natural.Statistics()+3*state:][:3]
}

func (n *negBinomial) Accumulate(sums []float64, b *hmm.Block) {
	features, spare := n.featuresOf(b, n.states)
	kernel.AddDots(n.inRows(sums), matrixOf(b, n.states), features)
	for k, tabled := 0, areTabled(b.Columns[0]); k < 3; k++ {
		n.term(spare, features, b, k, tabled)
		for i := range n.states {
			kernel.AddDots(kernel.Repeated(n.terms(sums, i)[k:k+1], 1), spare.Slice(i, 1), kernel.Repeated(b.State(i), 1))
		}
	}
}

// rest is a state's expected log-likelihood without the term.
func (n *negBinomial) rest(sums []float64, state int, mean, size float64) float64 {
	return floats.Dot(negBinomialWeights(mean, size), n.inRows(sums).Row(state))
}

// parabola is in the log of the size.
func (n *negBinomial) parabola(sums []float64, state int, mean float64) numeric.Parabola {
	at := func(k int) float64 {
		return n.terms(sums, state)[k] + n.rest(sums, state, mean, n.nearby[k][state])
	}
	return numeric.Through(at(0), at(1), at(2), sizeWidth)
}

func (n *negBinomial) Recenter(sums []float64, from hmm.Density) {
	for i, old := range from.(*negBinomial).size {
		own := n.inRows(sums).Row(i)
		mean := countMeans.clamp(own[1] / (own[0] + 1e-300))
		p := from.(*negBinomial).parabola(sums, i, mean)
		for k := range 3 {
			size := n.nearby[k][i]
			shift := math.Log(size / old)
			n.terms(sums, i)[k] = shift*(p.Slope-p.Bend*shift/2) - n.rest(sums, i, mean, size)
		}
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
