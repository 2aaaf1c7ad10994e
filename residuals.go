package hmm

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// Residuals returns a column of pseudo-residuals for each that the model explains. A value's is Φ⁻¹(u), where u is
// the probability of a lower one, given all earlier rows. If the model is true, a column's are independent and
// standard normal. A value that has a probability of its own, such as a count or a symbol, gets a u at random within
// that, by the seed. They are within ±8, and NaN where a value is missing or its [Model.Marginals] have no CDF.
// Angles count from -π, so one of ±π, which is both the lowest and the highest, has none either.
func (m *Model) Residuals(ctx context.Context, d *Data, seed uint64) ([]Column, error) {
	rowAt, err := m.StreamRows(d)
	if err != nil {
		return nil, err
	}
	var columns []Column
	marginals := make([]func(row, state int) Marginal, len(m.columns))
	for k, f := range m.columns {
		if !f.Given {
			marginals[k], _ = m.Marginals(d, f.Column) // the rows and the column are sound
			columns = append(columns, Numbers(f.Column, make([]float64, d.Rows())...))
		}
	}
	random, row, predicted := rand.New(rand.NewPCG(seed, 0)), make([]float64, len(m.columns)), make([]float64, len(m.states))
	for sequence := range d.Len() {
		filter := m.Filter()
		for t := d.bounds[sequence]; t < d.bounds[sequence+1]; t++ {
			if t%4096 == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			copy(row, rowAt(t))
			filter.predict(predicted, row)
			if _, err := filter.Update(row...); err != nil {
				return nil, inRow(err, sequence, t)
			}
			for k, next := 0, columns; k < len(row); k++ {
				if marginals[k] != nil {
					next[0].numbers[t], next = residual(row[k], predicted, marginals[k], t, random), next[1:]
				}
			}
		}
	}
	return columns, nil
}

// inRow places a stream's error in the data.
func inRow(err error, sequence, row int) error {
	switch e := err.(type) {
	case *DataError:
		e.Row = row
	case *ImpossibleError:
		e.Sequence = sequence
	}
	return err
}

// predict writes each state's probability at the next row, given no more of it than its covariates.
func (f *Filter) predict(probabilities, row []float64) {
	m, belief := f.model, f.prior
	if m.weigher.weigher != nil {
		d := m.borrowDesk()
		defer d.giveBack()
		f.past.fill(d.values, m.fields, row)
		for k := range m.fields {
			if !m.fields[k].Given {
				d.values[k] = math.NaN()
			}
		}
		if _, filtered, _ := d.Filter(f.prior); filtered != nil {
			belief = filtered
		}
	}
	m.graph.ByState(probabilities, belief)
}

func residual(x float64, probabilities []float64, marginal func(row, state int) Marginal, row int, random *rand.Rand) float64 {
	const farthest, negligible = 8, 1e-18
	var below, upTo float64
	for state, p := range probabilities {
		if p < negligible {
			continue
		}
		switch own := marginal(row, state); {
		case own.CDF == nil || math.IsNaN(x) || own.Circular && math.Abs(math.Remainder(x, 2*math.Pi)) > math.Pi-1e-6:
			return math.NaN()
		case own.Circular:
			share := p * (own.CDF(math.Remainder(x, 2*math.Pi)) - own.CDF(-math.Pi))
			below, upTo = below+share, upTo+share
		case x == math.Trunc(x): // only whole numbers have mass
			below, upTo = below+p*own.CDF(math.Nextafter(x, math.Inf(-1))), upTo+p*own.CDF(x)
		default:
			share := p * own.CDF(x)
			below, upTo = below+share, upTo+share
		}
	}
	u := min(max(below+random.Float64()*(upTo-below), 0), 1)
	if math.IsNaN(u) {
		return u
	}
	return min(max(distuv.UnitNormal.Quantile(u), -farthest), farthest)
}
