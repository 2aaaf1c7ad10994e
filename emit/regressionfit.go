package emit

import (
	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/numeric"
)

// The sums of a state are the gram of 1, the regressors and its residual.

func (r *regression) Statistics() int { return len(r.weights) * len(r.weights[0]) * len(r.weights[0]) }
func (r *regression) gram(sums []float64, state int) gram {
	return gramOf(sums, state, len(r.weights[0]))
}
func (r *regression) LogPrior(p []hmm.Parameter) float64 { return r.noise.LogPrior(p) }

func (r *regression) Accumulate(sums []float64, b *hmm.Block) {
	r.eachResidual(b, func(state int, features, spare kernel.Matrix) {
		kernel.AddGram(r.gram(sums, state).sums, features, spare, b.State(state))
	})
}

func (r *regression) Recenter(sums []float64, from hmm.Density) {
	last := len(r.fields)
	for i, old := range from.(*regression).weights {
		stretch := r.weights[i][last] / old[last]
		copy(r.gram(sums, i).sums, r.gram(sums, i).transformed(func(feature int, weights []float64) {
			for k := 0; k < last && feature == last; k++ {
				weights[k], weights[last] = r.weights[i][k]-stretch*old[k], stretch
			}
		}).sums)
	}
}

// Maximize finds the coefficients given the old spreads, which matter only to shared ones, and then the spreads.
func (r *regression) Maximize(sums []float64, p []hmm.Parameter) []hmm.Warning {
	intercept, slopes, last := p[0], p[2], len(r.fields)
	// An intercept that is fixed, or the same under other slopes, is that at 0 and not at the centers.
	atZero := intercept.Frozen || intercept.Shared && !slopes.Shared
	grams := make([]gram, len(r.weights))
	for i := range grams {
		grams[i] = r.gram(sums, i).transformed(func(feature int, weights []float64) {
			if atZero && feature > 0 && feature < last {
				weights[0] = r.fields[feature].Typical / r.spreads[feature]
			}
		})
	}
	rows, moments := byState(len(grams), func(i int) float64 { return grams[i].at(0, 0) }), make([]float64, 3*len(grams))
	together := hmm.Parameter{Values: intercept.Values, Shared: intercept.Shared || slopes.Shared}
	eachGroup(together, func(first, end int) {
		for i, change := range r.leastSquares(grams[first:end], r.noise.states[first:end], intercept.Rule, slopes.Rule) {
			i += first
			intercept.Values[i][0] += change[0]
			for k := 1; k < last; k++ {
				if slopes.Values[i][k-1] += change[k] / r.spreads[k]; !atZero {
					intercept.Values[i][0] -= change[k] / r.spreads[k] * r.fields[k].Typical
				}
			}
			moments[3*i+2] = grams[i].squaresAfter(change, r.noise.states[i].Scale)
		}
	})
	mean := r.noise.Parameters()[0]
	mean.Frozen = true
	return r.noise.maximize(moments, rows, []hmm.Parameter{mean, p[1]})
}

// leastSquares returns the changes of some states' coefficients, in the value's unit for each feature.
func (r *regression) leastSquares(grams []gram, states []kernel.Normal, intercept, slopes hmm.Rule) [][]float64 {
	last, count := len(r.fields), 0
	unknowns := make([][]int, len(grams)) // by state and feature; -1 if it is frozen
	for i := range unknowns {
		for k := range last {
			switch rule := []hmm.Rule{intercept, slopes}[min(k, 1)]; {
			case rule.Frozen:
				unknowns[i] = append(unknowns[i], -1)
			case rule.Shared && i > 0:
				unknowns[i] = append(unknowns[i], unknowns[0][k])
			default:
				unknowns[i], count = append(unknowns[i], count), count+1
			}
		}
	}
	bends, pulls := make([]float64, count*count), make([]float64, count)
	for i, own := range unknowns {
		stretch := states[i].Scale / states[0].Scale
		for a, u := range own {
			for b := 0; b < last && u >= 0; b++ {
				if own[b] >= 0 {
					bends[u*count+own[b]] += stretch * stretch * grams[i].at(a, b)
				}
			}
			if u >= 0 {
				pulls[u] += stretch * grams[i].at(a, last)
			}
		}
	}
	solution, changes := append([]float64{0}, numeric.Solve(bends, pulls)...), make([][]float64, len(grams))
	for i, own := range unknowns {
		changes[i] = byState(last, func(k int) float64 { return solution[1+own[k]] / states[0].Scale })
	}
	return changes
}

// squaresAfter returns the sum of squares of the last feature, less a combination of the others. After a huge
// change that is only rounding; an overestimate still raises the likelihood, and the next update is exact.
func (g gram) squaresAfter(change []float64, scale float64) float64 {
	last := g.size - 1
	squares := g.at(last, last)
	for a, x := range change {
		squares -= 2 * x * scale * g.at(a, last)
		for b, y := range change {
			squares += (x * scale) * (y * scale) * g.at(a, b)
		}
	}
	return max(squares, 1e-14*g.at(last, last))
}
