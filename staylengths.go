package hmm

import (
	"errors"
	"math"
)

// leastChance stands in for a probability that would underflow, and so make a stay impossible.
const leastChance = 1e-300

// stayLengths is the distribution of one state's stays, by their age: the rows after the first.
type stayLengths struct {
	logs    []float64 // of ending at each age
	reaches []float64 // of ending at it or later; one more than logs
}

// lengthsOf tabulates each state's, until the rest is negligible beside the stays that reach the longest.
func lengthsOf(stays Density, states, longest int) ([]stayLengths, error) {
	if fields := stays.Fields(); len(fields) != 1 || fields[0].Symbolic || stays.Check(0, []float64{0}) != nil || stays.Check(0, []float64{0.5}) == nil {
		return nil, errors.New("must be a distribution of counts, such as poisson or negbinomial")
	}
	const negligible, mostValues = 36, 1 << 22 // the first in logs
	all := make([]stayLengths, states)
	for ages := 2*longest + 32; ; ages *= 4 {
		b, enough := countsBlock(states, ages), true
		stays.LogDensities(b)
		for i := range all {
			all[i] = newStayLengths(b.State(i))
			last := all[i].logs[b.rows-1]
			enough = enough && (last < all[i].reaches[longest-1]-negligible || math.IsInf(last, -1)) && all[i].reaches[0] > -1e-6
		}
		if enough {
			return all, nil
		}
		if 4*ages*states > mostValues {
			return nil, errors.New("give stays so long, or so uneven, that they cannot be tabulated")
		}
	}
}

func newStayLengths(logs []float64) stayLengths {
	s := stayLengths{logs, make([]float64, len(logs)+1)}
	s.reaches[len(logs)] = math.Inf(-1)
	for age := len(logs) - 1; age >= 0; age-- {
		s.reaches[age] = logAdd(logs[age], s.reaches[age+1])
	}
	return s
}

func logAdd(a, b float64) float64 {
	if a, b = max(a, b), min(a, b); math.IsInf(b, -1) || b-a < -40 {
		return a
	}
	return a + math.Log1p(math.Exp(b-a))
}

// ages returns how many of the first so many can be reached.
func (s stayLengths) ages(most int) int {
	for math.IsInf(s.reaches[most-1], -1) {
		most--
	}
	return most
}

// hazard returns the probabilities that a stay of some age ends there, and that it goes on.
func (s stayLengths) hazard(age int) (ends, goesOn float64) {
	chance := func(log float64) float64 {
		if math.IsInf(log, -1) {
			return 0
		}
		return max(math.Exp(log-s.reaches[age]), leastChance)
	}
	return chance(s.logs[age]), chance(s.reaches[age+1])
}

// chances is hazard, but for the last of so many ages, which keeps the mean of all from there on.
func (s stayLengths) chances(age, ages int) (ends, goesOn float64) {
	if age < ages-1 {
		return s.hazard(age)
	}
	rows := s.remaining(age)
	return 1 / rows, (rows - 1) / rows
}

// remaining returns the expected rows of a stay from an age on, given that it gets there.
func (s stayLengths) remaining(age int) (rows float64) {
	for _, log := range s.reaches[age:] {
		if log < s.reaches[age]-40 {
			break
		}
		rows += math.Exp(log - s.reaches[age])
	}
	return rows
}

// complete sets how many stays ended at each age, or would have. It is given how many were seen to reach
// each of the first ages, and to end there. The others are censored, as are all that reach the last.
//
// Those went on for so many more rows, geometrically with a mean R that follows from this distribution.
// Leaning their weights by rows - R gives the M step the slope that this adds to the likelihood.
func (s stayLengths) complete(weights, reached, ended []float64, more float64) {
	last, unseen := len(reached)-1, 0.0
	for age := range last {
		ends, goesOn := s.hazard(age)
		unseen += max(reached[age]-ended[age]-reached[age+1], 0)
		weights[age], unseen = ended[age]+unseen*ends, unseen*goesOn
	}
	mean, lean := s.remaining(last), 0.0
	if mean > 1+1e-6 {
		lean = (more/(mean-1) - ended[last]) / mean
	}
	for age := last; age < len(weights) && s.reaches[age] > s.reaches[last]-40; age++ {
		weights[age] = math.Exp(s.logs[age]-s.reaches[last]) * max(unseen+reached[last]+lean*(float64(age-last+1)-mean), 0)
	}
}
