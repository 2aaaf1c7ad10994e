package hmm

import (
	"math"

	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
)

// A Parameter is one of a model's parameters, in a form that is the same for every chain and family.
type Parameter struct {
	Name   string // as the model file has it, such as "transitions" or "sd"
	Alias  string // a more usual name that it also goes by, such as "sd" for "covariance"; may be empty
	Column string // the first that its emission reads; empty for the chain's, but see [StayColumn]
	Part   int    // from 1: a mixture's component, a [Logit]'s covariate, or 1 for what a [SecondOrder] has After; else 0
	Domain Domain

	// Values has a row for each state, but only one for "start". A row of "transitions" in a [Sparse]
	// chain has the edges that leave its state.
	Values [][]float64
	ByPair bool      // its rows are for each state i and next state j, at i·states + j
	Scales []float64 // unless Probabilities or Counts: for each value, row by row, a change that one observation could about show
	Least  float64   // for Positive: the least that training gives
	Most   float64   // and, unless it is 0, the most
	Idle   int       // how many of the numbers that would be free change nothing

	TakesPrior bool // its Rule may have a Weight
	Rule
}

// A Domain is the values that a parameter can have.
type Domain int

// The domains. Training cannot change a 0 that is Positive or among Probabilities.
const (
	Real          Domain = iota
	Positive             // or 0
	Probabilities        // each row sums to 1
	Covariance           // each row is a positive definite matrix, row by row
	Counts               // from 0 up, of which the density makes a distribution for each row
)

// MaxWeight is the most that a prior may weigh.
const MaxWeight = 1e15

// A Rule says how [Model.Maximize] treats a parameter. The zero value leaves it to the data.
type Rule struct {
	Frozen bool // it keeps its values
	Shared bool // it is the same in all states, and must be so to begin with

	// A conjugate prior: each state is taken to have seen Weight more observations, typical of Center,
	// which has the shape of Values and, unless Real, is above 0. For Probabilities, that adds Weight·Center to the counts.
	Weight float64
	Center [][]float64
}

// Free returns how many numbers training can change.
func (p Parameter) Free() int {
	rows := p.Values
	switch {
	case p.Frozen || len(rows) == 0:
		return 0
	case p.Shared:
		rows, p.Idle = rows[:1], p.Idle/len(rows)
	}
	switch width := len(rows[0]); p.Domain {
	case Probabilities:
		return simplex.Free(rows...) - p.Idle
	case Positive:
		return simplex.Free(rows...) + len(rows) - p.Idle
	case Covariance:
		return len(rows)*(width+int(math.Sqrt(float64(width))))/2 - p.Idle
	case Counts:
		return len(rows)*(width-1) - p.Idle
	default:
		return len(rows)*width - p.Idle
	}
}

// Estimate sets Probabilities from expected counts, by the rule. It changes the counts, and returns
// the rows that have none and so keep their values.
func (p Parameter) Estimate(counts [][]float64) (unseen []int) {
	if p.Frozen {
		return nil
	}
	p.addPrior(counts)
	for i := 1; i < len(counts) && p.Shared; i++ {
		for k, x := range counts[i] {
			counts[0][k] += x
		}
		counts[i] = counts[0]
	}
	for i, row := range counts {
		var seen bool
		if p.Values[i], seen = simplex.Estimate(row, p.Values[i]); !seen {
			unseen = append(unseen, i)
		}
	}
	return unseen
}

func (p Parameter) addPrior(counts [][]float64) {
	p.eachImagined(func(i, k int, count float64) { counts[i][k] += count })
}

// logDirichlet is the log of the prior of Probabilities, but for a constant.
func (p Parameter) logDirichlet() (log float64) {
	p.eachImagined(func(i, k int, count float64) { log += count * kernel.LogOf(p.Values[i][k]) })
	return log
}

// eachImagined calls f with the counts that a prior adds to the outcomes that are possible.
func (p Parameter) eachImagined(f func(i, k int, count float64)) {
	for i := 0; i < len(p.Values) && p.Weight > 0; i++ {
		for k, x := range p.Values[i] {
			if x > 0 {
				f(i, k, p.Weight*p.Center[i][k])
			}
		}
	}
}
