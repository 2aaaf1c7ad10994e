package emit

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
)

// Gaussian is a normal distribution in each state.
type Gaussian struct {
	Column   string
	Mean, SD []float64
	// Floor is the least SD that training gives. A state that shrinks onto one value would otherwise
	// raise the likelihood without bound. Package fit replaces 0 by a floor that suits the data.
	Floor float64
}

// Within these bounds no difference, reciprocal or drawn value overflows.
const (
	leastSD      = 1e-300
	largestValue = 1e300
)

type gaussian struct {
	Gaussian
	states []kernel.Normal
}

// Compile implements [hmm.Emission].
func (g Gaussian) Compile(states int) (hmm.Density, error) {
	err := cmp.Or(
		checkEach("mean", g.Mean, states, "a number up to ±1e300", func(x float64) bool { return checkReal(x) == nil }),
		checkEach("sd", g.SD, states, "from 1e-300 to 1e300", func(x float64) bool { return x >= leastSD && x <= largestValue }),
	)
	if err != nil {
		return nil, err
	}
	if !(g.Floor >= 0 && g.Floor <= largestValue) {
		return nil, &hmm.ModelError{Part: "floor", Cause: fmt.Sprintf("is %v, but must be from 0 to 1e300", g.Floor)}
	}
	d := &gaussian{g.clone(), make([]kernel.Normal, states)}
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

func (g *gaussian) Emission() hmm.Emission { return g.clone() }
func (g *gaussian) Fields() []hmm.Field    { return []hmm.Field{{Column: g.Column}} }
func (g *gaussian) Parameters() int        { return 2 * len(g.states) }

func (g *gaussian) Check(_ int, x float64) error {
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

func (g *gaussian) Sample(row []float64, state int, r *rand.Rand) {
	row[0] = g.Mean[state] + g.SD[state]*r.NormFloat64()
}

func (g *gaussian) Statistics() int { return 3 * len(g.states) }

// Accumulate takes moments about each state's mean, in units of its spread, so that neither the
// data's offset nor its scale costs precision.
func (g *gaussian) Accumulate(sums []float64, b *hmm.Block) {
	kernel.AddMoments(sums, matrixOf(b, len(g.states)), b.Columns[0], g.states)
}

func (g *gaussian) Maximize(sums []float64) (hmm.Emission, []hmm.Warning) {
	next := g.clone()
	var warnings []hmm.Warning
	for i, state := range g.states {
		weight := sums[3*i]
		if !(weight > simplex.NoWeight) {
			warnings = append(warnings, hmm.Warning{Kind: hmm.NoValues, State: i, Column: g.Column})
			continue
		}
		shift, square := sums[3*i+1]/weight, sums[3*i+2]/weight
		// After a huge shift the difference is only rounding, and after a huge fall in spread the squares
		// have underflowed. An overestimate still raises the likelihood, and the next update is exact.
		variance := max(square-shift*shift, 1e-14*square, 1e-280)
		next.Mean[i], next.SD[i] = state.Mean+shift/state.Scale, math.Sqrt(variance)/state.Scale
		if floor := max(g.Floor, leastSD, 0x1p-52*math.Abs(next.Mean[i])); next.SD[i] <= floor {
			next.SD[i] = min(floor, g.SD[i])
			warnings = append(warnings, hmm.Warning{Kind: hmm.Collapsed, State: i, Column: g.Column})
		}
	}
	return next, warnings
}

// Bounded returns g with a floor, unless it has one, that is well below the data's resolution.
func (g Gaussian) Bounded(d *hmm.Data) (hmm.Emission, error) {
	s, err := g.survey(d)
	return g.bounded(s), err
}

func (g Gaussian) bounded(s survey) Gaussian {
	if g.Floor == 0 && s.sorted != nil {
		g.Floor = s.resolution() / 100
	}
	return g
}

func (g Gaussian) survey(d *hmm.Data) (survey, error) {
	s, err := newSurvey(d, g.Column, checkReal)
	if err == nil && s.spread() == 0 {
		err = &hmm.DataError{Column: g.Column, Row: -1, Cause: "is constant, so a Gaussian has no spread to learn"}
	}
	return s, err
}

// Starts implements fit.Family.
func (g Gaussian) Starts(d *hmm.Data, _ int) (func(rows []int, r *rand.Rand) hmm.Emission, error) {
	s, err := g.survey(d)
	if err != nil {
		return nil, err
	}
	floor, spread := g.bounded(s).Floor, s.spread()
	return func(rows []int, r *rand.Rand) hmm.Emission {
		start := Gaussian{Column: g.Column, Floor: floor}
		for _, row := range rows {
			start.Mean = append(start.Mean, min(max(s.near(row, r)+spread*r.NormFloat64()/20, -largestValue), largestValue))
			start.SD = append(start.SD, min(max(spread*(0.3+r.Float64()), floor, leastSD), largestValue))
		}
		return start
	}, nil
}

// Means implements fit.Family.
func (g Gaussian) Means() []float64 { return slices.Clone(g.Mean) }

// Select implements fit.Family.
func (g Gaussian) Select(states []int) hmm.Emission {
	return Gaussian{g.Column, simplex.Pick(g.Mean, states), simplex.Pick(g.SD, states), g.Floor}
}
