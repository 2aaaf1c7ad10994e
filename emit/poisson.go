package emit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
)

// Poisson is a distribution of counts in each state. A rate of 0 always gives the count 0.
type Poisson struct {
	Column string
	Rate   []float64
}

// largestCount is where float64 stops holding every whole number.
const largestCount = 1 << 53

type poisson struct {
	Poisson
	states []kernel.Rate
	raw    []kernel.Normal // for moments of the counts as they are
}

// Compile implements [hmm.Emission].
func (p Poisson) Compile(states int) (hmm.Density, error) {
	if err := checkEach("rate", p.Rate, states, "from 0 to 2^53", func(x float64) bool { return x >= 0 && x <= largestCount }); err != nil {
		return nil, err
	}
	d := &poisson{p.clone(), make([]kernel.Rate, states), slices.Repeat([]kernel.Normal{{Scale: 1}}, states)}
	for i, rate := range p.Rate {
		d.states[i] = kernel.Rate{Value: rate, Log: kernel.LogOf(rate)}
	}
	return d, nil
}

func (p Poisson) clone() Poisson { return Poisson{p.Column, slices.Clone(p.Rate)} }

var poissonCounts = support{most: largestCount, whole: true}

func checkCount(x float64) error {
	if !poissonCounts.has(x) {
		return fmt.Errorf("%v is not a count: a Poisson needs whole numbers from 0 to 2^53", x)
	}
	return nil
}

func (p *poisson) Fields() []hmm.Field              { return []hmm.Field{{Column: p.Column}} }
func (p *poisson) Check(_ int, row []float64) error { return checkCount(row[0]) }

func (p *poisson) Parameters() []hmm.Parameter {
	spreads := byState(len(p.Rate), func(i int) float64 { return math.Sqrt(p.Rate[i]) })
	return []hmm.Parameter{{Name: "rate", Domain: hmm.Positive, Values: inRows(p.Rate), Scales: spreads, TakesPrior: true}}
}

func (p *poisson) Emission(rate []hmm.Parameter) hmm.Emission {
	return Poisson{p.Column, flat(rate[0])}
}

func (p *poisson) LogDensities(b *hmm.Block) {
	x, room := b.Columns[0], kernel.NewRoom(b.Scratch, 2, b.Rows())
	terms := room.Take(2)
	if kernel.Lookup(terms, x, poissonTable(), 0); !smallCounts.admits(x) {
		kernel.LargeCounts(terms.Row(0), terms.Row(1), x)
	}
	kernel.Poisson(matrixOf(b, len(p.states)), x, terms.Row(0), terms.Row(1), p.states)
	poissonCounts.refuse(b, len(p.states), x)
}

// poissonTable has what all states need of a count x: log x, and its log-probability at the rate x.
var poissonTable = sync.OnceValue(func() kernel.Matrix {
	log := func(x float64) float64 { return math.Log(max(x, 1)) }
	table := tableOf(log, func(x float64) float64 { return x*log(x) - x - logGamma(x+1) })
	kernel.LargeCounts(table.Row(0), table.Row(1), tableOf(func(x float64) float64 { return x }).Row(0))
	return table
})

func (p *poisson) Marginals(_, state int, _ []float64) []hmm.Marginal {
	return alone(p.Rate[state], math.Sqrt(p.Rate[state]), ofCounts(distuv.Poisson{Lambda: p.Rate[state]}.CDF))
}

func (p *poisson) Sample(row []float64, state int, r *rand.Rand) {
	row[0] = drawCount(p.Rate[state], r)
}

func drawCount(rate float64, r *rand.Rand) float64 {
	// gonum's test for a draw cancels at huge rates, where the normal limit is exact to 1e-5.
	if rate > 1e9 {
		return min(math.Round(rate+math.Sqrt(rate)*r.NormFloat64()), largestCount)
	}
	return distuv.Poisson{Lambda: rate, Src: r}.Rand()
}

func (p *poisson) Statistics() int { return 3 * len(p.states) }

func (p *poisson) Accumulate(sums []float64, b *hmm.Block) {
	kernel.AddMoments(sums, matrixOf(b, len(p.states)), b.Columns[0], p.raw)
}

func (p *poisson) Maximize(sums []float64, parameters []hmm.Parameter) (warnings []hmm.Warning) {
	rate := parameters[0]
	eachGroup(rate, func(first, end int) {
		var rows, events float64
		for i := first; i < end; i++ {
			weight, center := imagined(rate, i)
			rows, events = rows+sums[3*i]+weight, events+sums[3*i+1]+weight*center
		}
		if rows > simplex.NoWeight {
			set(rate.Values[first:end], min(events/rows, largestCount))
		} else {
			warnings = append(warnings, hmm.Warning{Kind: hmm.NoValues, State: first, Column: p.Column})
		}
	})
	return warnings
}

// LogPrior is that of a gamma distribution.
func (p *poisson) LogPrior(rate []hmm.Parameter) (log float64) {
	for i, state := range p.states {
		if weight, center := imagined(rate[0], i); weight > 0 {
			log += weight * (center*state.Log - state.Value)
		}
	}
	return log
}

// Typical implements fit.Family.
func (p Poisson) Typical(d *hmm.Data) (hmm.Emission, error) {
	s, err := newSurvey(d, p.Column, checkCount)
	if err != nil {
		return nil, err
	}
	return Poisson{p.Column, []float64{max(s.median(), 0.5)}}, nil
}

// Means implements fit.Family.
func (p Poisson) Means() []float64 { return slices.Clone(p.Rate) }
