package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/modelfile"
	"github.com/trellis-go/hmm/table"
)

type forecastFlags struct {
	inferenceFlags
	steps     int
	quantiles []string
	shares    []float64
	given     string
}

func (a *app) forecast() *cobra.Command {
	var flags forecastFlags
	cmd := flags.register(a, &cobra.Command{
		Use:   "forecast MODEL DATA... --steps H",
		Short: "Forecast the states and the rows to come",
		Long: `Forecast the rows after the end of each sequence. Each step has the probability
of each state, and for each column its mean, standard deviation and quantiles,
or the probability of each of its symbols.`,
		Example: `  hmm forecast boxes.json --obs red,white,red --steps 2
  hmm forecast nile.json nile.csv --steps 10 --quantiles 0.025,0.975
  hmm forecast rates.json rates.csv --steps 4 --given scenario.csv --json`,
		PreRunE: func(*cobra.Command, []string) error { return flags.check() },
		RunE:    a.run(func(ctx context.Context, args []string) error { return flags.run(ctx, a, args) }),
	})
	set := cmd.Flags()
	set.IntVar(&flags.steps, "steps", 1, "forecast `H` rows")
	set.StringSliceVar(&flags.quantiles, "quantiles", []string{"0.05", "0.5", "0.95"}, "give the quantiles of this `list` of shares; --quantiles= gives none")
	set.StringVar(&flags.given, "given", "", "take the regressors and covariates of the rows to come from this `file`")
	set.Lookup("quantiles").DefValue = "0.05,0.5,0.95"
	set.Lookup("json").Usage = "write JSON Lines, an object for each step, and not a table"
	return cmd
}

func (f *forecastFlags) check() error {
	if f.steps < 1 {
		return errors.New("--steps must be at least 1")
	}
	for _, text := range f.quantiles {
		share, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if f.shares = append(f.shares, share); !(share > 0 && share < 1) {
			return errors.New("--quantiles takes shares between 0 and 1, such as 0.05,0.95")
		}
	}
	f.shares = slices.Compact(slices.Sorted(slices.Values(f.shares)))
	return nil
}

// A forecasting writes the forecasts of each sequence that has ended.
type forecasting struct {
	*app
	*forecastFlags
	model    *hmm.Model
	fields   []hmm.Field    // those that the model explains
	scenario *table.Table   // of --given
	byName   map[string]int // its sequences, if a column names them
	noted    map[string]bool
}

func (f *forecastFlags) run(ctx context.Context, a *app, args []string) error {
	file, err := a.readModel(args[0])
	if err != nil {
		return err
	}
	c, o := &forecasting{app: a, forecastFlags: f, model: file.Model, noted: map[string]bool{}}, f.options(a, file)
	c.fields = slices.DeleteFunc(c.model.Fields(), func(f hmm.Field) bool { return f.Given })
	if err := c.readScenario(ctx, file, o); err != nil {
		return err
	}
	return (&scorer{app: a, model: c.model, take: c.write}).stream(ctx, o, f.sources(a, args[1:]))
}

func (c *forecasting) readScenario(ctx context.Context, file *modelfile.File, o table.Options) (err error) {
	if c.given == "" {
		for _, field := range c.model.Fields() {
			if field.Given {
				c.warn(fmt.Sprintf("%q is taken to stay at %.6g; give its values to come with --given FILE", field.Column, field.Typical))
			}
		}
		return nil
	}
	file = &modelfile.File{Model: file.Model, Sequence: o.Sequence, Missing: o.Missing}
	if c.scenario, err = c.readGiven(ctx, file, c.given); err != nil {
		return err
	}
	if sequences := c.scenario.Sequences; sequences[0].Named {
		c.byName = map[string]int{}
		for s, sequence := range sequences {
			c.byName[sequence.Name] = s
		}
	}
	return nil
}

// givenFor returns a sequence's rows of the scenario, and the first of them.
func (c *forecasting) givenFor(name string) (_ *hmm.Data, first int, _ error) {
	if c.scenario == nil {
		return nil, 0, nil
	}
	s, known := c.byName[name]
	if c.byName != nil && !known {
		return nil, 0, fmt.Errorf("%s has no rows for the sequence %q", c.given, name)
	}
	start, end := c.scenario.Data.Span(s)
	return hmm.Sequence(display.Map(c.scenario.Data.Columns(), func(column hmm.Column) hmm.Column { return column.Slice(start, end) })...), start, nil
}

func (c *forecasting) write(name string, filter *hmm.Filter) error {
	given, first, err := c.givenFor(name)
	if err != nil {
		return err
	}
	step := 0
	for forecast, err := range filter.Forecast(c.steps, given, c.shares...) {
		if e, ok := errors.AsType[*hmm.ImpossibleError](err); ok {
			return fmt.Errorf("sequence %q has probability 0: no path explains position %d", name, e.Position+1)
		} else if e, ok := errors.AsType[*hmm.DataError](err); ok && given != nil {
			if e.Row >= 0 {
				e.Row += first
			}
			return c.scenario.Explain(e)
		} else if err != nil {
			return err
		}
		if step++; c.json {
			err = c.writeJSON(name, step, forecast)
		} else {
			err = c.writeRow(name, step, forecast)
		}
		if c.noteLimits(step, forecast); err != nil {
			return err
		}
	}
	return nil
}
