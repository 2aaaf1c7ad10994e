package emit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
)

// A Distribution is any of one number, such as those of gonum's distuv. Goroutines call it at once.
// Simulation needs it to have Quantile(p float64) float64, or else Rand() float64, which heeds no seed.
// Forecasts are simulated so too, unless it has Mean, StdDev and CDF.
type Distribution interface {
	LogProb(x float64) float64
}

// Custom has the user's own distribution in each state. Training leaves them as they are.
type Custom struct {
	Column string
	States []Distribution
}

// fixed is the part of a density that has nothing to learn.
type fixed struct{}

func (fixed) Parameters() []hmm.Parameter                       { return nil }
func (fixed) Statistics() int                                   { return 0 }
func (fixed) Accumulate([]float64, *hmm.Block)                  {}
func (fixed) Maximize([]float64, []hmm.Parameter) []hmm.Warning { return nil }

// isLog refuses NaN, +Inf, and what is so large that sums of it could overflow.
func isLog(x float64) bool { return x <= -kernel.LeastLog }

type custom struct {
	fixed
	given Custom
}

// Compile implements [hmm.Emission].
func (c Custom) Compile(states int) (hmm.Density, error) {
	if len(c.States) != states || slices.Contains(c.States, nil) {
		return nil, &hmm.ModelError{Part: "states", Cause: fmt.Sprintf("must be a distribution for each of %d states", states)}
	}
	return custom{given: Custom{c.Column, slices.Clone(c.States)}}, nil
}

func (c custom) Fields() []hmm.Field { return []hmm.Field{{Column: c.given.Column}} }

func (c custom) Emission([]hmm.Parameter) hmm.Emission {
	return Custom{c.given.Column, slices.Clone(c.given.States)}
}

func (c custom) Check(_ int, row []float64) error {
	for i, state := range c.given.States {
		if log := state.LogProb(row[0]); !isLog(log) {
			return fmt.Errorf("the distribution of state %d gives %v the log-density %v", i, row[0], log)
		}
	}
	return nil
}

func (c custom) LogDensities(b *hmm.Block) {
	for t, x := range b.Columns[0] {
		valid := true
		for i, state := range c.given.States {
			if b.State(i)[t] = 0; !math.IsNaN(x) {
				b.State(i)[t] = state.LogProb(x)
			}
			valid = valid && isLog(b.State(i)[t])
		}
		if !valid {
			refuseRow(b, len(c.given.States), t)
		}
	}
}

func (c custom) Marginals(_, state int, _ []float64) []hmm.Marginal {
	d, ok := c.given.States[state].(interface {
		Mean() float64
		StdDev() float64
		CDF(x float64) float64
	})
	if !ok {
		return nil
	}
	return alone(d.Mean(), d.StdDev(), d.CDF)
}

// Sample gives a missing value if the distribution cannot be drawn from.
func (c custom) Sample(row []float64, state int, r *rand.Rand) {
	switch d := c.given.States[state].(type) {
	case interface{ Quantile(float64) float64 }:
		row[0] = d.Quantile((float64(r.Uint64N(1<<52)) + 0.5) / (1 << 52))
	case interface{ Rand() float64 }:
		row[0] = d.Rand()
	default:
		row[0] = math.NaN()
	}
}
