package emit

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
)

// Binomial is a number of successes, each of which has some Probability in each state.
type Binomial struct {
	Column string
	// Trials is their number in every row. If a column has it, this one stands in for that in a simulation.
	Trials       int
	TrialsColumn string
	Probability  []float64
}

type binomial struct {
	natural
	given Binomial
}

// neverLog stands in for log 0 in a weight, where 0 times that must be 0.
const neverLog = 10 * kernel.LeastLog

// Compile implements [hmm.Emission].
func (b Binomial) Compile(states int) (hmm.Density, error) { return b.compile("binomial", states) }

func (b Binomial) compile(family string, states int) (*binomial, error) {
	if b.Trials < 1 || !counts.has(float64(b.Trials)) {
		return nil, &hmm.ModelError{Part: "trials", Cause: fmt.Sprintf("is %d, but must be from 1 to 1e9", b.Trials)}
	}
	if err := probabilities.checkEach("probability", b.Probability, states); err != nil {
		return nil, err
	}
	d := &binomial{given: b}
	d.given.Probability = slices.Clone(b.Probability)
	d.natural = natural{family: family, column: b.Column, support: b.support(), derive: d.deriveFailures}.weighted(states, func(i int) []float64 {
		p := b.Probability[i]
		weights := []float64{0, max(kernel.LogOf(p), neverLog), max(math.Log1p(-p), neverLog)}
		switch { // after the features come log x!, log (n-x)! and log n!, as far as they vary
		case b.TrialsColumn != "":
			return append(weights, -1, -1, 1)
		case b.Trials > 1:
			weights[0] = logGamma(float64(b.Trials) + 1)
			return append(weights, -1, -1)
		}
		return weights
	})
	d.features = 3
	return d, nil
}

func (b Binomial) support() support {
	if b.TrialsColumn != "" || b.Trials == 0 {
		return counts
	}
	return support{most: float64(b.Trials), whole: true, words: fmt.Sprint("a whole number from 0 to ", b.Trials)}
}

// deriveFailures leaves it to featuresOf to add a column of trials.
func (b *binomial) deriveFailures(f kernel.Matrix) {
	trials := float64(b.given.Trials)
	if b.given.TrialsColumn != "" {
		trials = 0
	}
	kernel.Standardize(f.Row(2), f.Row(1), trials, -1)
}

// featuresOf also takes a row as missing if its trials are missing or too few.
func (b *binomial) featuresOf(block *hmm.Block) (f, spare kernel.Matrix, whole bool) {
	if f, spare, whole = b.natural.featuresOf(block, 3); b.given.TrialsColumn == "" {
		return f, spare, whole
	}
	kernel.Add(f.Slice(2, 1), f.Slice(2, 1), kernel.Repeated(block.Columns[1], 1))
	if whole && counts.hasAll(block.Columns[1]) && counts.hasAll(f.Row(2)) {
		return f, spare, true
	}
	for t, trials := range block.Columns[1] {
		if f.Row(0)[t] == 0 || !counts.has(trials) || f.Row(2)[t] < 0 {
			f.Row(0)[t], f.Row(1)[t], f.Row(2)[t] = 0, 0, 0
		}
	}
	return f, spare, false
}

func (b *binomial) Accumulate(sums []float64, block *hmm.Block) {
	features, _, _ := b.featuresOf(block)
	kernel.AddDots(b.inRows(sums), matrixOf(block, b.states), features)
}

func (b *binomial) Fields() []hmm.Field {
	if b.given.TrialsColumn == "" {
		return b.natural.Fields()
	}
	return append(b.natural.Fields(), hmm.Field{Column: b.given.TrialsColumn, Given: true, Typical: float64(b.given.Trials)})
}

func (b *binomial) Check(field int, row []float64) error {
	if field == 0 && len(row) > 1 && row[0] > row[1] && row[1] >= 0 {
		return fmt.Errorf("%v is more than the row's %v trials", row[0], row[1])
	}
	return b.support.check(b.family, row[field])
}

func (b *binomial) LogDensities(block *hmm.Block) {
	f, factorials, whole := b.featuresOf(block)
	logs := matrixOf(block, b.states)
	if trials := factorials.Slice(2, 1); b.given.TrialsColumn != "" {
		kernel.Add(trials, f.Slice(1, 1), f.Slice(2, 1))
		logFactorials(factorials.Slice(0, 2), f.Slice(1, 2), trials.Row(0)...)
		logFactorials(trials, trials, trials.Row(0)...)
	} else if b.given.Trials > 1 {
		logFactorials(factorials.Slice(0, 2), f.Slice(1, 2), float64(b.given.Trials))
	}
	f.Rows += factorials.Rows // which follow them
	if b.linear.Apply(logs, f); !whole {
		mask(logs, f.Row(0))
	}
	for i, p := range b.given.Probability {
		for t := 0; t < logs.Cols && (p == 0 || p == 1); t++ {
			if logs.Row(i)[t] < kernel.LeastLog {
				logs.Row(i)[t] = math.Inf(-1)
			}
		}
	}
	for t := 0; t < logs.Cols && !whole; t++ {
		if f.Row(0)[t] == 0 && b.refuses(block, t) {
			refuseRow(block, b.states, t)
		}
	}
}

// refuses takes a row that has no features.
func (b *binomial) refuses(block *hmm.Block, t int) bool {
	outside := func(column []float64) bool { return !b.support.has(column[t]) && !math.IsNaN(column[t]) }
	return slices.ContainsFunc(block.Columns, outside) || len(block.Columns) > 1 && block.Columns[0][t] > block.Columns[1][t]
}

func (b *binomial) Parameters() []hmm.Parameter {
	return []hmm.Parameter{yesOrNo("probability", b.given.Probability)}
}

func (b *binomial) Emission(p []hmm.Parameter) hmm.Emission {
	return Binomial{b.column, b.given.Trials, b.given.TrialsColumn, yeses(p[0])}
}

func (b *binomial) Marginals(_, state int, row []float64) []hmm.Marginal {
	trials, p := b.trialsIn(row), b.given.Probability[state]
	return alone(p*trials, math.Sqrt(p*(1-p)*trials), ofCounts(func(count float64) float64 {
		if count >= trials {
			return 1
		}
		return 1 - betaCDF(count+1, trials-count, p)
	}))
}

func (b *binomial) trialsIn(row []float64) float64 {
	if len(row) > 1 {
		return row[1]
	}
	return float64(b.given.Trials)
}

func (b *binomial) Sample(row []float64, state int, r *rand.Rand) {
	trials, p := b.trialsIn(row), b.given.Probability[state]
	if row[0] = p * trials; p > 0 && p < 1 && trials > 0 {
		row[0] = distuv.Binomial{N: trials, P: p, Src: r}.Rand()
	}
}

func (b *binomial) Maximize(sums []float64, p []hmm.Parameter) []hmm.Warning {
	outcomes := simplex.InRows(slices.Clone(sums), b.features)
	for i := range outcomes {
		outcomes[i] = outcomes[i][1:]
	}
	p[0].Estimate(outcomes)
	return unseen(b.column, b.rows(sums))
}

// Typical implements fit.Family. Trials of 0 becomes the column's largest value, or the median of a TrialsColumn.
func (b Binomial) Typical(d *hmm.Data) (hmm.Emission, error) { return b.typical("binomial", d) }

func (b Binomial) typical(family string, d *hmm.Data) (Binomial, error) {
	check := func(x float64) error { return b.support().check(family, x) }
	s, err := newSurvey(d, b.Column, check)
	if err != nil {
		return b, err
	}
	usual := s.sorted[len(s.sorted)-1]
	if b.TrialsColumn != "" {
		trials, err := newSurvey(d, b.TrialsColumn, check)
		if err != nil {
			return b, err
		}
		usual = trials.median()
	}
	b.Trials = cmp.Or(b.Trials, int(usual), 1)
	b.Probability = []float64{min((s.mean()+0.01)/(float64(b.Trials)+0.02), 0.999)}
	return b, nil
}

// Means implements fit.Family.
func (b Binomial) Means() []float64 {
	return byState(len(b.Probability), func(i int) float64 { return float64(b.Trials) * b.Probability[i] })
}
