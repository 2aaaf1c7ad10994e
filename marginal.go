package hmm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Describer is a [Density] that can say how each of its columns of numbers is distributed. Without that,
// forecasts of them are simulated.
type Describer interface {
	// Marginals returns the distribution of a field in a state, as the parts of a mixture, or else nil.
	// The row has the values of the fields that are given.
	Marginals(field, state int, row []float64) []Marginal
}

// A Marginal is a distribution of one number.
type Marginal struct {
	Weight   float64                 // in its mixture
	Mean, SD float64                 // NaN or +Inf where there is none
	CDF      func(x float64) float64 // the probability of x or less

	// Slopes may have how the mean changes with each field, if it is linear in them and they change nothing else.
	Slopes []float64
	// Circular says that the numbers are angles. The mean is then the direction of the mean of e^ix, whose
	// length is e^(-SD²/2), and the CDF rises by 1 with each turn.
	Circular bool
}

// marginalsOf returns a field's distribution over all states, or nil if some state has none.
func marginalsOf(density Density, field int, probabilities, row []float64) (all []Marginal) {
	describer, ok := density.(Describer)
	if !ok {
		return nil
	}
	for state, p := range probabilities {
		if p == 0 {
			continue
		}
		parts := describer.Marginals(field, state, row)
		for _, part := range parts {
			if part.Weight *= p; part.Weight > 0 {
				all = append(all, part)
			}
		}
		if parts == nil || slices.ContainsFunc(parts, func(m Marginal) bool { return m.Circular != all[0].Circular }) {
			return nil
		}
	}
	return all
}

// mixed returns the mixture of some parts, whose weights sum to 1.
func mixed(parts []Marginal) Marginal {
	whole := Marginal{Weight: 1, Circular: parts[0].Circular, CDF: func(x float64) (p float64) {
		for _, part := range parts {
			p += part.Weight * part.CDF(x)
		}
		return p
	}}
	if whole.Circular {
		var sines, cosines float64
		for _, part := range parts {
			length := part.Weight * math.Exp(-part.SD*part.SD/2)
			sines, cosines = sines+length*math.Sin(part.Mean), cosines+length*math.Cos(part.Mean)
		}
		whole.Mean, whole.SD = math.Atan2(sines, cosines), math.Sqrt(max(-2*math.Log(math.Hypot(sines, cosines)), 0))
		return whole
	}
	spreads := make([]float64, 0, 2*len(parts))
	for _, part := range parts {
		whole.Mean += part.Weight * part.Mean
	}
	for _, part := range parts {
		root := math.Sqrt(part.Weight)
		spreads = append(spreads, root*part.SD, root*(part.Mean-whole.Mean))
	}
	whole.SD = floats.Norm(spreads, 2)
	return whole
}

// quantile returns the least x whose CDF reaches a share. An angle's is counted from opposite the mean.
func (m Marginal) quantile(share float64) float64 {
	const rounding = 1 - 0x1p-48                       // so that a share which an outcome just reaches is not missed
	reach := 2 * m.SD / math.Sqrt(min(share, 1-share)) // by Chebyshev's inequality
	low, high := -math.MaxFloat64, math.MaxFloat64
	if m.Circular {
		low, high = m.Mean-math.Pi, m.Mean+math.Pi
		share += m.CDF(low)
	} else if math.Abs(m.Mean)+reach < high {
		low, high = m.Mean-reach, m.Mean+reach
	}
	// Bisection among the float64s themselves ends in 64 steps, and exactly on a value that has mass.
	from, to := rankOf(low), rankOf(high)
	for from < to {
		if middle := from + int64(uint64(to-from)/2); m.CDF(ranked(middle)) >= min(share*rounding, share) {
			to = middle
		} else {
			from = middle + 1
		}
	}
	return ranked(to)
}

func rankOf(x float64) int64 {
	if x < 0 {
		return -rankOf(-x)
	}
	return int64(math.Float64bits(math.Abs(x)))
}

func ranked(rank int64) float64 {
	if rank < 0 {
		return -ranked(-rank)
	}
	return math.Float64frombits(uint64(rank))
}
