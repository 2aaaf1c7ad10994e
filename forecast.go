package hmm

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
)

// A Forecast is the distribution of a row to come.
type Forecast struct {
	Probabilities []float64        // of the states
	Columns       []ColumnForecast // those that the model explains, in the order of [Model.Fields]
}

// A ColumnForecast is the distribution of one column in a row to come. A figure is NaN if the model does not
// tell it, or if it rests on a value that is missing.
//
// Angles have their circular mean and SD, and quantiles within π of that mean.
type ColumnForecast struct {
	Column        string
	Mean, SD      float64
	Quantiles     []float64
	Probabilities []float64 // for a column of symbols, which has no other figure: one for each of the field's

	// Where a column depends on values that are themselves to come, as with lags from the second step on, the
	// quantiles are those of [ForecastPaths] paths. The mean and SD of a regression are exact all the same.
	SimulatedQuantiles, SimulatedMoments bool
}

// Forecast yields the next so many rows' distributions, with a quantile for each of the shares. The filter stays
// as it is. Given has the regressors and covariates of those rows. If it is nil, they stay at their Typical values.
func (f *Filter) Forecast(steps int, given *Data, shares ...float64) iter.Seq2[Forecast, error] {
	return func(yield func(Forecast, error) bool) {
		c, err := f.newForecaster(steps, given, shares)
		for step := 1; step <= steps && err == nil; step++ {
			var forecast Forecast
			if forecast, err = c.advance(step); err == nil && !yield(forecast, nil) {
				return
			}
		}
		if err != nil {
			yield(Forecast{}, err)
		}
	}
}

// A forecaster runs a filter on through rows in which all that the model explains is missing.
type forecaster struct {
	*Model
	ahead  Filter
	given  [][]float64 // by column; nil where it is not given, or stays typical
	shares []float64

	values     []float64 // by field, in the current step
	moments    *moments  // these two are nil unless some column depends on values to come
	simulation *simulation
	heavy      bool // some column has had no SD, which no simulation of those that depend on it would show
}

func (f *Filter) newForecaster(steps int, given *Data, shares []float64) (*forecaster, error) {
	m := f.model
	switch {
	case !m.made():
		return nil, errNoModel
	case f.impossibleAt >= 0:
		return nil, &ImpossibleError{Position: f.impossibleAt}
	case steps < 0:
		return nil, fmt.Errorf("cannot forecast %d steps", steps)
	case slices.ContainsFunc(shares, func(share float64) bool { return !(share > 0 && share < 1) }):
		return nil, fmt.Errorf("quantiles are of shares between 0 and 1, not of %v", shares)
	}
	c := &forecaster{Model: m, ahead: *f, given: make([][]float64, len(m.columns)), shares: shares, values: make([]float64, len(m.fields))}
	c.ahead.past, c.ahead.prior = slices.Clone(f.past), slices.Clone(f.prior)
	for k, field := range m.columns {
		if !field.Given || given == nil {
			continue
		}
		column, err := given.Column(field)
		if err != nil {
			return nil, err
		}
		if c.given[k] = column.numbers; column.Len() < steps {
			return nil, &DataError{field.Column, -1, fmt.Sprintf("has values for only %d of the %d steps", column.Len(), steps)}
		}
	}
	c.simulation = &simulation{forecaster: c, origin: slices.Clone(f.past)}
	if c.looksAhead(span{0, len(m.fields)}, steps) && !c.looksAhead(m.weigher.place.fields, steps) {
		c.moments = newMoments(m, f.past)
	}
	return c, nil
}

// looksAhead reports whether any of some fields is given a value that is itself to come.
func (m *Model) looksAhead(fields span, step int) bool {
	return slices.ContainsFunc(m.fields[fields.start:fields.end], func(f field) bool { return f.Given && f.Lag < step && !m.columns[f.column].Given })
}

func (c *forecaster) row(step int) []float64 {
	row := kernel.Fill(make([]float64, len(c.columns)), math.NaN())
	for k, field := range c.columns {
		if c.given[k] != nil {
			row[k] = c.given[k][step-1]
		} else if field.Given {
			row[k] = field.Typical
		}
	}
	return row
}

func (c *forecaster) advance(step int) (Forecast, error) {
	row := c.row(step)
	nodes, err := c.pass(row, step)
	if err != nil {
		return Forecast{}, err
	}
	forecast := Forecast{Probabilities: make([]float64, len(c.states))}
	if c.graph.ByState(forecast.Probabilities, nodes); step == 1 {
		c.simulation.first = nodes
	}
	if c.moments != nil {
		c.moments.advance(nodes, row)
	}
	steered := c.looksAhead(c.weigher.place.fields, step)
	if steered {
		if err := c.simulation.reach(step); err != nil {
			return Forecast{}, err
		}
		forecast.Probabilities = c.simulation.probabilities()
	}
	for _, f := range c.factors {
		for k := f.fields.start; k < f.fields.end && err == nil; k++ {
			if field := &c.fields[k]; !field.Given {
				column := ColumnForecast{Column: field.Column, Mean: math.NaN(), SD: math.NaN()}
				if field.Symbolic {
					column.Probabilities = c.symbolProbabilities(f, k, c.values[f.fields.start:f.fields.end], forecast.Probabilities, nodes)
				} else if steered || c.looksAhead(f.fields, step) || !c.describe(&column, f, k, forecast.Probabilities) {
					err = c.simulate(&column, field.column, step)
				}
				forecast.Columns = append(forecast.Columns, column)
			}
		}
	}
	return forecast, err
}

// pass takes the filter through a row, and returns the nodes' probabilities.
func (c *forecaster) pass(row []float64, step int) ([]float64, error) {
	for k := c.weigher.place.fields.start; k < c.weigher.place.fields.end; k++ {
		if column := c.fields[k].column; c.columns[column].Given && covariateFault(row[column]) != "" {
			return nil, &DataError{c.fields[k].Column, step - 1, covariateFault(row[column])}
		}
	}
	d := c.borrowDesk()
	defer d.giveBack()
	c.ahead.past.fill(d.values, c.fields, row)
	copy(c.values, d.values)
	log, filtered, next := d.Filter(c.ahead.prior)
	if err := c.ahead.accept(row, log); err != nil {
		if fault, ok := err.(*DataError); ok {
			fault.Row = step - 1
		}
		return nil, err
	}
	c.ahead.prior = append(c.ahead.prior[:0], next...)
	return c.graph.AppendShares(nil, filtered), nil
}

// describe reports whether the family could.
func (c *forecaster) describe(column *ColumnForecast, f factor, field int, probabilities []float64) bool {
	column.Quantiles = kernel.Fill(make([]float64, len(c.shares)), math.NaN())
	for k := f.fields.start; k < f.fields.end; k++ {
		if c.fields[k].Given && math.IsNaN(c.values[k]) {
			return true
		}
	}
	parts := marginalsOf(f.Density, field-f.fields.start, probabilities, c.values[f.fields.start:f.fields.end])
	if parts == nil {
		return false
	}
	whole := mixed(parts)
	column.Mean, column.SD, c.heavy = whole.Mean, whole.SD, c.heavy || !(whole.SD <= math.MaxFloat64)
	for k := 0; k < len(c.shares) && parts[0].CDF != nil; k++ {
		column.Quantiles[k] = whole.quantile(c.shares[k])
	}
	return true
}

func (c *forecaster) simulate(forecast *ColumnForecast, column, step int) error {
	if c.moments != nil {
		forecast.Mean, forecast.SD = c.moments.of(column)
	}
	forecast.SimulatedMoments, forecast.SimulatedQuantiles = math.IsNaN(forecast.SD) && !c.heavy, len(c.shares) > 0
	if !forecast.SimulatedMoments && !forecast.SimulatedQuantiles {
		return nil
	}
	if err := c.simulation.reach(step); err != nil {
		return err
	}
	mean, sd, quantiles := c.simulation.describe(column)
	if forecast.Quantiles = quantiles; forecast.SimulatedMoments {
		forecast.Mean, forecast.SD = mean, sd
	}
	if math.IsNaN(mean) {
		forecast.SimulatedMoments, forecast.SimulatedQuantiles = false, false
	}
	return nil
}
