package emit

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
)

// Gaussian is a normal distribution in each state.
type Gaussian struct {
	Column   string
	Mean, SD []float64
	// Floor is the least SD that training gives. A state that shrinks onto one value would otherwise
	// raise the likelihood without bound. Package fit replaces 0 by a thousandth of the step between
	// the data's values, and any other floor is taken to be such a thousandth too.
	Floor float64
}

// Within these bounds no difference, reciprocal or drawn value overflows.
const (
	leastSD      = 1e-300
	largestValue = 1e300
)

type gaussian struct {
	Gaussian
	states           []kernel.Normal
	meanName, sdName string // as the family that it serves has them
}

// Compile implements [hmm.Emission].
func (g Gaussian) Compile(states int) (hmm.Density, error) { return g.compile("mean", "sd", states) }

func (g Gaussian) compile(meanName, sdName string, states int) (*gaussian, error) {
	err := cmp.Or(
		checkEach(meanName, g.Mean, states, "a number up to ±1e300", func(x float64) bool { return checkReal(x) == nil }),
		checkEach(sdName, g.SD, states, "from 1e-300 to 1e300", func(x float64) bool { return x >= leastSD && x <= largestValue }),
	)
	if err != nil {
		return nil, err
	}
	if !(g.Floor >= 0 && g.Floor <= largestValue) {
		return nil, &hmm.ModelError{Part: "floor", Cause: fmt.Sprintf("is %v, but must be from 0 to 1e300", g.Floor)}
	}
	d := &gaussian{g.clone(), make([]kernel.Normal, states), meanName, sdName}
	for i, sd := range g.SD {
		d.states[i] = kernel.Normal{Mean: g.Mean[i], Scale: math.Sqrt2 / 2 / sd, Peak: -math.Log(sd * math.Sqrt2 * math.SqrtPi)}
	}
	return d, nil
}

func (g Gaussian) clone() Gaussian {
	return Gaussian{g.Column, slices.Clone(g.Mean), slices.Clone(g.SD), g.Floor}
}

func checkReal(x float64) error {
	if !(math.Abs(x) <= largestValue) {
		return fmt.Errorf("%v is not a number up to ±1e300", x)
	}
	return nil
}

func (g *gaussian) Fields() []hmm.Field { return []hmm.Field{{Column: g.Column}} }

func (g *gaussian) Parameters() []hmm.Parameter {
	return []hmm.Parameter{
		{Name: g.meanName, Alias: "mean", Domain: hmm.Real, Values: inRows(g.Mean), Scales: slices.Clone(g.SD), TakesPrior: true},
		{Name: g.sdName, Alias: "sd", Domain: hmm.Positive, Values: inRows(g.SD), Scales: slices.Clone(g.SD), Least: g.Floor, TakesPrior: true},
	}
}

func (g *gaussian) Emission(p []hmm.Parameter) hmm.Emission {
	return Gaussian{g.Column, flat(p[0]), flat(p[1]), g.Floor}
}

func (g *gaussian) Check(_ int, row []float64) error {
	x := row[0]
	for _, state := range g.states {
		if z := (x - state.Mean) * state.Scale; -z*z < kernel.LeastLog {
			return cmp.Or(checkReal(x), fmt.Errorf("%v is more than 1e145 standard deviations from a state's mean", x))
		}
	}
	return nil
}

func (g *gaussian) LogDensities(b *hmm.Block) {
	kernel.Gaussian(matrixOf(b, len(g.states)), b.Columns[0], g.states)
}

// LogTerm expands the square for a far outlier. For a fill value such as 1e20, x - mean is the same
// in every state, and only the term 2·x·mean tells those of equal spread apart.
func (g *gaussian) LogTerm(b *hmm.Block, term int) (more bool) {
	if term == 0 {
		g.LogDensities(b)
	}
	largest := 0.0
	for _, x := range b.Columns[0] {
		if math.Abs(x) > largest {
			largest = math.Abs(x)
		}
	}
	for i, state := range g.states {
		logs, mean := b.State(i), state.Mean*state.Scale
		if term > 0 {
			clear(logs)
		}
		// Nearer than this the square is accurate as it is, or its terms would cancel.
		far := max(1<<10, 16*math.Abs(mean))
		if largest*state.Scale <= far {
			continue
		}
		for t, x := range b.Columns[0] {
			if x *= state.Scale; math.Abs(x) > far && x*x < -kernel.LeastLog {
				terms := [...]float64{-x * x, 2 * x * mean, state.Peak - mean*mean}
				logs[t], more = terms[term], term+1 < len(terms)
			}
		}
	}
	return more
}

func (g *gaussian) Marginals(_, state int, _ []float64) []hmm.Marginal {
	return normalMarginal(g.Mean[state], g.SD[state])
}

func (g *gaussian) Sample(row []float64, state int, r *rand.Rand) {
	row[0] = g.Mean[state] + g.SD[state]*r.NormFloat64()
}
