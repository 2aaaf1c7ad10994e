package emit

import (
	"cmp"
	"math"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
)

// floorsPerStep is how far a floor is below the smallest usual step between a column's values.
const floorsPerStep = 1000

func (g *gaussian) Statistics() int { return 3 * len(g.states) }

// Accumulate takes moments about each state's mean, in units of its spread, so that neither the
// data's offset nor its scale costs precision.
func (g *gaussian) Accumulate(sums []float64, b *hmm.Block) {
	kernel.AddMoments(sums, matrixOf(b, len(g.states)), b.Columns[0], g.states)
}

// moments are the sums of w, w·z and w·z² in one state.
type moments struct{ weight, first, second float64 }

func momentsOf(sums []float64, state int) moments {
	return moments{sums[3*state], sums[3*state+1], sums[3*state+2]}
}

// about returns Σ w·(z - center)².
func (m moments) about(center float64) float64 {
	// After a huge shift the difference is only rounding. An overestimate still raises the likelihood,
	// and the next update is exact.
	return max(m.second-center*(2*m.first-center*m.weight), 1e-14*m.second)
}

func (g *gaussian) standardized(state int, x float64) float64 {
	return (x - g.states[state].Mean) * g.states[state].Scale
}

func (g *gaussian) Recenter(sums []float64, from hmm.Density) {
	old := from.(*gaussian)
	for i, state := range g.states {
		m, center, stretch := momentsOf(sums, i), old.standardized(i, state.Mean), state.Scale/old.states[i].Scale
		sums[3*i+1], sums[3*i+2] = (m.first-center*m.weight)*stretch, m.about(center)*stretch*stretch
	}
}

func (g *gaussian) Maximize(sums []float64, p []hmm.Parameter) []hmm.Warning {
	return g.maximize(sums, byState(len(g.states), func(i int) float64 { return sums[3*i] }), p)
}

// maximize takes the moments of so many rows in each state. It finds the means given the old spreads,
// which matter only to a shared mean, and then the spreads given the new means.
func (g *gaussian) maximize(sums, seen []float64, p []hmm.Parameter) []hmm.Warning {
	mean, sd, all := p[0], p[1], make([]moments, len(g.states))
	for i := range all {
		all[i] = momentsOf(sums, i)
		if weight, center := imagined(mean, i); weight > 0 {
			z := g.standardized(i, center)
			all[i] = moments{all[i].weight + weight, all[i].first + weight*z, all[i].second + weight*z*z}
		}
	}
	eachGroup(mean, func(first, end int) {
		var weight, shift float64 // in the units of the first state
		for i := first; i < end; i++ {
			stretch := g.states[i].Scale / g.states[first].Scale
			weight, shift = weight+all[i].weight*stretch*stretch, shift+all[i].first*stretch
		}
		if weight > simplex.NoWeight {
			set(mean.Values[first:end], g.Mean[first]+shift/weight/g.states[first].Scale)
		}
	})
	eachGroup(sd, func(first, end int) {
		var rows, squares, floor float64
		scale := g.states[first].Scale // that of all states which share the spread
		for i := first; i < end; i++ {
			weight, center := imagined(sd, i)
			rows += seen[i] + weight
			squares += all[i].about(g.standardized(i, mean.Values[i][0])) + weight*(center*scale)*(center*scale)
			floor = max(floor, g.floorAt(mean.Values[i][0]))
		}
		if rows > simplex.NoWeight {
			spread := math.Sqrt(max(squares/rows, 1e-280)) / scale // after a huge fall the squares have underflowed
			set(sd.Values[first:end], min(max(spread, min(floor, g.SD[first])), largestValue))
		}
	})
	if sd.Frozen {
		return unseen(g.Column, seen)
	}
	atFloor := func(i int) bool { return sd.Values[i][0] <= g.floorAt(mean.Values[i][0]) }
	return append(unseen(g.Column, seen), collapsed(g.Column, seen, flat(sd), g.step, atFloor)...)
}

func (g Gaussian) step(int) float64 { return floorsPerStep * g.Floor }

func (g Gaussian) floorAt(mean float64) float64 { return max(g.Floor, leastSD, 0x1p-52*math.Abs(mean)) }

// LogPrior is that of a normal-inverse-gamma distribution.
func (g *gaussian) LogPrior(p []hmm.Parameter) (log float64) {
	for i, state := range g.states {
		if weight, center := imagined(p[0], i); weight > 0 {
			z := g.standardized(i, center)
			log -= weight * z * z
		}
		if weight, center := imagined(p[1], i); weight > 0 {
			log += weight * (math.Log(center/g.SD[i]) - (center*state.Scale)*(center*state.Scale))
		}
	}
	return log
}

// Bounded returns g with a floor, unless it has one, that is well below the data's resolution.
func (g Gaussian) Bounded(d *hmm.Data) (hmm.Emission, error) {
	one, err := g.typical(d)
	g.Floor = one.Floor
	return g, err
}

// Typical implements fit.Family.
func (g Gaussian) Typical(d *hmm.Data) (hmm.Emission, error) { return g.typical(d) }

func (g Gaussian) typical(d *hmm.Data) (Gaussian, error) {
	s, err := varied(newSurvey(d, g.Column, checkReal))
	if err != nil {
		return g, err
	}
	return g.typicalOf(s), nil
}

func (g Gaussian) typicalOf(s survey) Gaussian {
	g.Floor = cmp.Or(g.Floor, s.resolution/floorsPerStep)
	g.Mean, g.SD = []float64{s.median()}, []float64{min(max(s.spread(), g.Floor, leastSD), largestValue)}
	return g
}

// Means implements fit.Family.
func (g Gaussian) Means() []float64 { return slices.Clone(g.Mean) }
