package emit

import (
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/trellis-go/hmm"
)

// alone returns a distribution that is no mixture.
func alone(mean, sd float64, cdf func(x float64) float64) []hmm.Marginal {
	return []hmm.Marginal{{Weight: 1, Mean: mean, SD: sd, CDF: cdf}}
}

func normalMarginal(mean, sd float64) []hmm.Marginal {
	return alone(mean, sd, distuv.Normal{Mu: mean, Sigma: sd}.CDF)
}

// ofCounts extends the CDF of the whole numbers from 0 on to all numbers.
func ofCounts(cdf func(count float64) float64) func(float64) float64 {
	return func(x float64) float64 {
		if x < 0 {
			return 0
		}
		return cdf(math.Floor(x))
	}
}

// appendPart adds the distribution of a density that has some weight in another. It returns nil if there is none.
func appendPart(all []hmm.Marginal, part hmm.Density, weight float64, field, state int, row []float64) []hmm.Marginal {
	var own []hmm.Marginal
	if describer, ok := part.(hmm.Describer); ok {
		own = describer.Marginals(field, state, row)
	}
	if own == nil {
		return nil
	}
	for _, m := range own {
		m.Weight *= weight
		all = append(all, m)
	}
	return all
}

// betaCDF takes any x. For large shapes gonum's gives up too early, and the cube roots of the odds are
// normal to 1e-7 (Abramowitz and Stegun, 26.5.21).
func betaCDF(a, b, x float64) float64 {
	if x = min(max(x, 0), 1); min(a, b) < 1e5 {
		return mathext.RegIncBeta(a, b, x)
	}
	u, v := math.Cbrt(b*x), math.Cbrt(a*(1-x))
	return distuv.UnitNormal.CDF(3 * (u*(1-1/(9*b)) - v*(1-1/(9*a))) / math.Sqrt(u*u/b+v*v/a))
}
