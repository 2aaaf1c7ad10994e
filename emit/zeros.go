package emit

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
)

// WithZeros is exactly 0 with the probability Zero in each state, and else as a positive family has it.
type WithZeros struct {
	Zero     []float64
	Positive hmm.Emission
}

// withZeros has the sums and parameters of the positive family, and then those of whether a value is 0.
type withZeros struct {
	wrapper
	isZero *binomial
}

// Compile implements [hmm.Emission].
func (w WithZeros) Compile(states int) (hmm.Density, error) {
	if w.Positive == nil {
		return nil, errors.New("has no family for the values above 0")
	}
	positive, err := w.Positive.Compile(states)
	if err = cmp.Or(err, probabilities.checkEach("zero", w.Zero, states)); err != nil {
		return nil, err
	}
	if _, nested := positive.(*withZeros); nested || len(positive.Fields()) != 1 || positive.Check(0, []float64{-0.5}) == nil || positive.Check(0, []float64{0.5}) != nil {
		return nil, &hmm.ModelError{Part: "zero", Cause: "is only for families of positive numbers, such as gamma"}
	}
	isZero, err := Bernoulli{Probability: w.Zero}.oneTrial().compile("", states)
	return &withZeros{newWrapper(positive, isZero), isZero}, err
}

func (w *withZeros) Parameters() []hmm.Parameter {
	return append(w.parts[0].Parameters(), yesOrNo("zero", w.isZero.given.Probability))
}

func (w *withZeros) Emission(p []hmm.Parameter) hmm.Emission {
	return WithZeros{yeses(p[len(p)-1]), w.parts[0].Emission(p[:len(p)-1])}
}

func (w *withZeros) Check(field int, row []float64) error {
	if row[0] == 0 {
		return nil
	}
	return w.parts[0].Check(field, row)
}

// split returns a column without the zeros, one that says where they are, and room for each state's values.
func (w *withZeros) split(b *hmm.Block) (columns [2][]float64, spare []float64) {
	n := b.Rows()
	all := b.Scratch((2 + w.isZero.states) * n)
	positives, zeros := all[:n], all[n:2*n]
	kernel.SplitZeros(positives, zeros, b.Columns[0])
	return [2][]float64{positives, zeros}, all[2*n:]
}

func (w *withZeros) LogDensities(b *hmm.Block) {
	columns, spare := w.split(b)
	w.parts[0].LogDensities(b.Inner(columns[:1], b.Values, b.Stride))
	inner := b.Inner(columns[1:], spare, b.Rows())
	w.isZero.LogDensities(inner)
	logs := matrixOf(b, w.isZero.states)
	kernel.Add(logs, logs, matrixOf(inner, logs.Rows))
}

func (w *withZeros) Marginals(field, state int, row []float64) []hmm.Marginal {
	zero := w.isZero.given.Probability[state]
	atZero := hmm.Marginal{Weight: zero, CDF: ofCounts(func(float64) float64 { return 1 })}
	return appendPart([]hmm.Marginal{atZero}, w.parts[0], 1-zero, field, state, row)
}

func (w *withZeros) Sample(row []float64, state int, r *rand.Rand) {
	if row[0] = 0; r.Float64() >= w.isZero.given.Probability[state] {
		w.parts[0].Sample(row, state, r)
	}
}

func (w *withZeros) Accumulate(sums []float64, b *hmm.Block) {
	columns, _ := w.split(b)
	for k, part := range w.parts {
		part.Accumulate(w.sumsOf(k, sums), b.Inner(columns[k:k+1], b.Values, b.Stride))
	}
}

func (w *withZeros) Recenter(sums []float64, from hmm.Density) {
	w.recenter(sums, from.(*withZeros).wrapper)
}

// Maximize has no warning for a state that has only zeros.
func (w *withZeros) Maximize(sums []float64, p []hmm.Parameter) []hmm.Warning {
	return append(w.maximizeParts(sums, p), unseen(w.Fields()[0].Column, w.isZero.rows(w.sumsOf(1, sums)))...)
}

// Bounded bounds the positive family.
func (w WithZeros) Bounded(d *hmm.Data) (_ hmm.Emission, err error) {
	w.Positive, err = bounded(w.Positive, d)
	return w, err
}

// Typical implements fit.Family.
func (w WithZeros) Typical(d *hmm.Data) (hmm.Emission, error) { return typical(w.Positive, d) }

// Means implements fit.Family.
func (w WithZeros) Means() []float64 {
	means := meansOf(w.Positive, len(w.Zero))
	return byState(len(means), func(i int) float64 { return (1 - w.Zero[i]) * means[i] })
}

// typicalPositive surveys a column without its zeros, and adds their share to what it makes of that.
func typicalPositive(d *hmm.Data, name, family string, within support, needsSpread bool, of func(survey) hmm.Emission) (hmm.Emission, error) {
	column, err := d.Column(hmm.Field{Column: name})
	if err != nil {
		return nil, err
	}
	values, zeros := slices.Clone(column.Numbers()), 0
	for row, x := range values {
		if x == 0 {
			values[row], zeros = math.NaN(), zeros+1
		}
	}
	s, err := newSurvey(hmm.Sequence(hmm.Numbers(name, values...)), name, func(x float64) error { return within.check(family, x) })
	if needsSpread {
		s, err = varied(s, err)
	}
	switch fault, _ := errors.AsType[*hmm.DataError](err); {
	case err != nil && zeros > 0 && fault.Row < 0:
		fault.Cause = "has too few distinct values above 0 to learn from"
		return nil, fault
	case err != nil:
		return nil, err
	case zeros == 0:
		return of(s), nil
	}
	return WithZeros{[]float64{float64(zeros) / float64(len(values))}, of(s)}, nil
}
