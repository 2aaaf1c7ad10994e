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
	d := &poisson{Poisson: p.clone()}
	for _, rate := range p.Rate {
		d.states = append(d.states, kernel.Rate{Value: rate, Log: kernel.LogOf(rate)})
		d.raw = append(d.raw, kernel.Normal{Scale: 1})
	}
	return d, nil
}

func (p Poisson) clone() Poisson { return Poisson{p.Column, slices.Clone(p.Rate)} }

func isCount(x float64) bool { return x >= 0 && x <= largestCount && x == math.Trunc(x) }

func checkCount(x float64) error {
	if !isCount(x) {
		return fmt.Errorf("%v is not a count: a Poisson needs whole numbers from 0 to 2^53", x)
	}
	return nil
}

func (p *poisson) Fields() []hmm.Field              { return []hmm.Field{{Column: p.Column}} }
func (p *poisson) Check(_ int, row []float64) error { return checkCount(row[0]) }

func (p *poisson) Parameters() []hmm.Parameter {
	spreads := simplex.Map([][]float64{p.Rate}, math.Sqrt)[0]
	return []hmm.Parameter{{Name: "rate", Domain: hmm.Positive, Values: inRows(p.Rate), Scales: spreads, TakesPrior: true}}
}

func (p *poisson) Emission(rate []hmm.Parameter) hmm.Emission {
	return Poisson{p.Column, flat(rate[0])}
}

func (p *poisson) LogDensities(b *hmm.Block) {
	n, small := b.Rows(), smallCounts()
	scratch := b.Scratch(3 * n)
	counts, logs, peaks := scratch[:n], scratch[n:2*n], scratch[2*n:]
	for t, x := range b.Columns[0] {
		var c count
		switch k := int(x); {
		case k >= 0 && k < len(small) && float64(k) == x:
			c = small[k]
		case isCount(x):
			c = largeCount(x)
		case !math.IsNaN(x):
			x, c.peak = 0, math.Inf(-1)
		}
		counts[t], logs[t], peaks[t] = x, c.log, c.peak
	}
	kernel.Poisson(matrixOf(b, len(p.states)), counts, logs, peaks, p.states)
}

// A count has what all states need of a count x: log x, and its log-probability at the rate x.
type count struct{ log, peak float64 }

// largeCount uses Stirling's series, which is exact to rounding from 32 on.
func largeCount(x float64) count {
	log, r := math.Log(x), 1/x
	return count{log, -(log+math.Log(2*math.Pi))/2 - r*(1./12-r*r*(1./360-r*r*(1./1260-r*r/1680)))}
}

var smallCounts = sync.OnceValue(func() []count {
	table := make([]count, 1024)
	for k := 1; k < len(table); k++ {
		x := float64(k)
		if table[k] = largeCount(x); k < 32 {
			logFactorial, _ := math.Lgamma(x + 1)
			table[k].peak = x*table[k].log - x - logFactorial
		}
	}
	return table
})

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
