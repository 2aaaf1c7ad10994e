package hmm

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm/internal/kernel"
)

const (
	// leastChance stands in for a probability that would underflow, and so make a stay impossible.
	leastChance = 1e-300
	// A stay that would go on for more rows than this, beyond the longest, counts as one of so many.
	tailRows = 1 << 16
)

// stayLengths is the distribution of one state's stays, by their age: the rows after the first. The
// last age that is told apart stands for all from there on.
type stayLengths struct {
	logs    []float64 // of ending at each age before the last
	reaches []float64 // of getting to each age
	tail    []float64 // the probability of each age from the last on, given that it is reached
	rest    float64   // the expected rows from the last age on
}

// lengthsOf tabulates each state's, until what is left is negligible beside the stays that reach the longest.
func lengthsOf(stays Density, states, longest int) ([]stayLengths, error) {
	if fields := stays.Fields(); len(fields) != 1 || fields[0].Symbolic || stays.Check(0, []float64{0}) != nil || stays.Check(0, []float64{0.5}) == nil {
		return nil, errors.New("must be a distribution of counts, such as poisson or negbinomial")
	}
	all := make([]stayLengths, states)
	for beyond := max(2*longest, 64); ; beyond *= 4 {
		beyond = min(beyond, tailRows, MaxTable/states)
		b, enough := countsBlock(states, longest+beyond), true
		stays.LogDensities(b)
		for i := range all {
			left := all[i].tabulate(b.State(i)[:longest+beyond], longest-1)
			enough = enough && !left
		}
		if enough || beyond == min(tailRows, MaxTable/states) {
			return all, nil
		}
	}
}

// tabulate reports whether the logs leave out more than is negligible. It gives that to the last of them.
func (s *stayLengths) tabulate(logs []float64, last int) (left bool) {
	s.logs, s.reaches, s.tail = logs[:last], make([]float64, last+1), logs[last:]
	top := max(floats.Max(s.tail), kernel.LeastLog)
	kernel.ExpBelow(s.tail, top)
	s.reaches[last] = top + math.Log(floats.Sum(s.tail))
	left = s.tail[len(s.tail)-1] > 1e-16
	if lacking := -math.Expm1(floats.LogSumExp(append(s.logs[:last:last], s.reaches[last]))); lacking > 1e-9 {
		s.reaches[last], left = logAdd(s.reaches[last], math.Log(lacking)), true
		floats.Scale(math.Exp(top-s.reaches[last]), s.tail)
		s.tail[len(s.tail)-1] += lacking / math.Exp(s.reaches[last])
	}
	total, rest := max(floats.Sum(s.tail), leastChance), 0.0
	for k := range s.tail {
		s.tail[k] /= total
		rest += float64(k) * s.tail[k]
	}
	s.rest = 1 + rest
	for age := last - 1; age >= 0; age-- {
		s.reaches[age] = logAdd(s.logs[age], s.reaches[age+1])
	}
	return left
}

func logAdd(a, b float64) float64 {
	if a, b = max(a, b), min(a, b); math.IsInf(b, -1) || b-a < -40 {
		return a
	}
	return a + math.Log1p(math.Exp(b-a))
}

// ages returns how many can be reached.
func (s stayLengths) ages() int {
	ages := len(s.reaches)
	for math.IsInf(s.reaches[ages-1], -1) {
		ages--
	}
	return ages
}

// chances returns the probabilities that a stay of some age ends there, and that it goes on.
func (s stayLengths) chances(age int) (ends, goesOn float64) {
	if age == len(s.logs) {
		return 1 / s.rest, (s.rest - 1) / s.rest
	}
	chance := func(log float64) float64 {
		if math.IsInf(log, -1) {
			return 0
		}
		return max(math.Exp(log-s.reaches[age]), leastChance)
	}
	return chance(s.logs[age]), chance(s.reaches[age+1])
}

func (s stayLengths) mean() float64 {
	rows := s.rest * math.Exp(s.reaches[len(s.logs)])
	for _, log := range s.reaches[:len(s.logs)] {
		rows += math.Exp(log)
	}
	return rows
}

// complete sets how many stays ended at each age, or would have. It is given how many were seen to reach
// each age, and to end there. The others are censored, as are all that reach the last.
//
// Those went on for so many more rows, geometrically with a mean that follows from this distribution.
// Leaning their weights by their rows less that mean gives the M step the slope that this adds to the likelihood.
func (s stayLengths) complete(weights, reached, ended []float64, more float64) {
	last, unseen := len(reached)-1, 0.0
	for age := range last {
		ends, goesOn := s.chances(age)
		unseen += max(reached[age]-ended[age]-reached[age+1], 0)
		weights[age], unseen = ended[age]+unseen*ends, unseen*goesOn
	}
	if unseen += reached[last]; last < len(s.logs) { // no stay gets further
		weights[last] = unseen
		return
	}
	lean := (more/max(s.rest-1, 1e-6) - ended[last]) / s.rest
	for k, p := range s.tail {
		weights[last+k] = p * max(unseen+lean*(float64(k+1)-s.rest), 0)
	}
}
