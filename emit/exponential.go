package emit

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/trellis-go/hmm"
)

// Exponential is an exponential distribution in each state. Its mean is 1/Rate.
type Exponential struct {
	Column string
	Rate   []float64
}

type exponential struct {
	natural
	rate []float64
}

// Compile implements [hmm.Emission].
func (e Exponential) Compile(states int) (hmm.Density, error) {
	if err := scales.checkEach("rate", e.Rate, states); err != nil {
		return nil, err
	}
	n := natural{family: "exponential", column: e.Column, support: support{most: positives.most, words: "a number from 0 to 1e140"}}
	return &exponential{n.weighted(states, func(i int) []float64 { return []float64{math.Log(e.Rate[i]), -e.Rate[i]} }), slices.Clone(e.Rate)}, nil
}

func (e *exponential) Parameters() []hmm.Parameter {
	return []hmm.Parameter{positive("rate", e.rate, 0, 0)}
}

func (e *exponential) Emission(p []hmm.Parameter) hmm.Emission {
	return Exponential{e.column, flat(p[0])}
}

func (e *exponential) Marginals(_, state int, _ []float64) []hmm.Marginal {
	return alone(1/e.rate[state], 1/e.rate[state], distuv.Exponential{Rate: e.rate[state]}.CDF)
}

func (e *exponential) Sample(row []float64, state int, r *rand.Rand) {
	row[0] = positives.clamp(r.ExpFloat64() / e.rate[state])
}

func (e *exponential) Maximize(sums []float64, p []hmm.Parameter) []hmm.Warning {
	of, rows := e.inRows(sums).Row, e.rows(sums)
	setRatio(p[0], scales, func(i int) (float64, float64) { return rows[i], of(i)[1] })
	// Only zeros without a mass of their own can take a state to the highest rate.
	return append(unseen(e.column, rows), collapsed(e.column, rows, slices.Repeat([]float64{1}, e.states), func(int) float64 { return 0 }, func(i int) bool { return p[0].Values[i][0] == scales.most })...)
}

// Typical implements fit.Family. It is [WithZeros] if the column has zeros.
func (e Exponential) Typical(d *hmm.Data) (hmm.Emission, error) {
	return typicalPositive(d, e.Column, "exponential", positives, false, func(s survey) hmm.Emission {
		return Exponential{e.Column, []float64{scales.clamp(math.Ln2 / s.median())}}
	})
}

// Means implements fit.Family.
func (e Exponential) Means() []float64 {
	return byState(len(e.Rate), func(i int) float64 { return 1 / e.Rate[i] })
}
