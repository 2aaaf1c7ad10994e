package emit

import (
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

// Maximize finds the means given the old spreads, which matter only to a shared mean, and then the
// spreads given the new means.
func (g *gaussian) Maximize(sums []float64, p []hmm.Parameter) (warnings []hmm.Warning) {
	mean, sd, all := p[0], p[1], make([]moments, len(g.states))
	for i := range all {
		all[i] = momentsOf(sums, i)
		if weight, center := imagined(mean, i); weight > 0 {
			z := g.standardized(i, center)
			all[i] = moments{all[i].weight + weight, all[i].first + weight*z, all[i].second + weight*z*z}
		}
		if !(sums[3*i] > simplex.NoWeight) {
			warnings = append(warnings, hmm.Warning{Kind: hmm.NoValues, State: i, Column: g.Column})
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
			rows += sums[3*i] + weight
			squares += all[i].about(g.standardized(i, mean.Values[i][0])) + weight*(center*scale)*(center*scale)
			floor = max(floor, g.floorAt(mean.Values[i][0]))
		}
		if rows > simplex.NoWeight {
			spread := math.Sqrt(max(squares/rows, 1e-280)) / scale // after a huge fall the squares have underflowed
			set(sd.Values[first:end], min(max(spread, min(floor, g.SD[first])), largestValue))
		}
	})
	for i := 0; i < len(all) && !sd.Frozen; i++ {
		if g.collapsed(sums, i, mean.Values[i][0], sd.Values) {
			warnings = append(warnings, hmm.Warning{Kind: hmm.Collapsed, State: i, Column: g.Column})
		}
	}
	return warnings
}

func (g Gaussian) floorAt(mean float64) float64 { return max(g.Floor, leastSD, 0x1p-52*math.Abs(mean)) }

// collapsed reports whether a state is at its floor, or else is far narrower than the others and
// holds only a few distinct values. Any sample has some that lie close by chance.
func (g *gaussian) collapsed(sums []float64, state int, mean float64, sds [][]float64) bool {
	const fewRows, fewSteps, narrower = 10, 0.6, 10 // below 0.6 steps, rounding starts to inflate the density
	switch rows, sd := sums[3*state], sds[state][0]; {
	case !(rows > simplex.NoWeight):
		return false
	case sd <= g.floorAt(mean):
		return true
	case rows >= fewRows && sd >= fewSteps*floorsPerStep*g.Floor:
		return false
	}
	lead := 0.0 // of the others, summed over their rows
	for i := range sds {
		if i != state {
			lead += sums[3*i] * math.Log(sds[i][0]/sds[state][0]/narrower)
		}
	}
	return lead > 0
}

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
	s, err := g.survey(d)
	return g.bounded(s), err
}

func (g Gaussian) bounded(s survey) Gaussian {
	if g.Floor == 0 && s.sorted != nil {
		g.Floor = s.resolution / floorsPerStep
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

// Typical implements fit.Family.
func (g Gaussian) Typical(d *hmm.Data) (hmm.Emission, error) {
	s, err := g.survey(d)
	if err != nil {
		return nil, err
	}
	g = g.bounded(s)
	g.Mean, g.SD = []float64{quantile(s.sorted, 0.5)}, []float64{min(max(s.spread(), g.Floor, leastSD), largestValue)}
	return g, nil
}

// Means implements fit.Family.
func (g Gaussian) Means() []float64 { return slices.Clone(g.Mean) }
