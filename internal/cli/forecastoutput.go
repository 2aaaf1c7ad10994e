package cli

import (
	"fmt"
	"math"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/table"
)

// noteLimits says once for each column which of its figures are not exact.
func (c *forecasting) noteLimits(step int, forecast hmm.Forecast) {
	for _, column := range forecast.Columns {
		var limit string
		switch {
		case column.Probabilities != nil:
		case math.IsNaN(column.Mean) && (len(column.Quantiles) == 0 || math.IsNaN(column.Quantiles[0])):
			limit = "warning: %q has no forecast at step %d: a value that it depends on is missing or too large, or the model does not say how it comes about"
		case column.SimulatedMoments:
			limit = fmt.Sprintf("the figures of %%q from step %%d on are those of %d simulated paths", hmm.ForecastPaths)
		case column.SimulatedQuantiles:
			limit = fmt.Sprintf("the quantiles of %%q from step %%d on are those of %d simulated paths; its mean and sd are exact", hmm.ForecastPaths)
		}
		if limit != "" && !c.noted[limit+column.Column] {
			c.noted[limit+column.Column] = true
			note(limit, column.Column, step)
		}
	}
}

func (c *forecasting) columns() []table.Heading {
	columns := append([]table.Heading{sequenceColumn, wholeColumn("step")}, display.Map(c.model.States(), probabilityColumn)...)
	for _, field := range c.fields {
		figures := append([]string{"mean", "sd"}, display.Map(c.shares, func(share float64) string { return "q" + jsonNumber(share) })...)
		if field.Symbolic {
			figures = display.Map(field.Symbols, func(symbol string) string { return "p_" + symbol })
		}
		columns = append(columns, display.Map(figures, func(figure string) table.Heading { return numberColumn(field.Column + "_" + figure) })...)
	}
	return columns
}

func (c *forecasting) writeRow(name string, step int, forecast hmm.Forecast) error {
	if c.output.table == nil {
		if _, err := c.newTable(nil, c.columns()...); err != nil {
			return err
		}
	}
	values := append([]float64{float64(step)}, forecast.Probabilities...)
	for _, column := range forecast.Columns {
		if values = append(values, column.Probabilities...); column.Probabilities == nil {
			values = append(append(values, column.Mean, column.SD), column.Quantiles...)
		}
	}
	return c.output.table.WriteNamed(name, values...)
}

func (c *forecasting) writeJSON(name string, step int, forecast hmm.Forecast) error {
	columns := make([]string, len(c.fields))
	for k, column := range forecast.Columns {
		if column.Probabilities != nil {
			columns[k] = `{"probabilities":` + jsonObject(c.fields[k].Symbols, display.Map(column.Probabilities, jsonNumber)) + "}"
			continue
		}
		keys := []string{"mean", "sd", "quantiles"}
		figures := []string{jsonNumber(column.Mean), jsonNumber(column.SD), jsonObject(display.Map(c.shares, jsonNumber), display.Map(column.Quantiles, jsonNumber))}
		if column.SimulatedMoments {
			keys, figures = append(keys, "simulated"), append(figures, `["mean","sd","quantiles"]`)
		} else if column.SimulatedQuantiles {
			keys, figures = append(keys, "simulated"), append(figures, `["quantiles"]`)
		}
		columns[k] = jsonObject(keys, figures)
	}
	_, err := fmt.Fprintf(c.output.Writer, `{"sequence":%s,"step":%d,"probabilities":%s,"columns":%s}`+"\n", jsonString(name), step,
		appendList(nil, forecast.Probabilities), jsonObject(display.Map(c.fields, func(f hmm.Field) string { return f.Column }), columns))
	return err
}
