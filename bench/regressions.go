package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/table"
)

// A regressionCase has a stationary start, which is statsmodels' default.
type regressionCase struct {
	file   string
	rows   int // to simulate, if there is no file
	family emit.Regression
	states int
	share  []string
	best   float64 // the best log-likelihood that is known for the file
}

var regressionCases = []regressionCase{
	{rows: 500, family: emit.Regression{Column: "x", Lags: 1}, states: 2},
	{rows: 10_000, family: emit.Regression{Column: "x", Lags: 1}, states: 2},
	{rows: 1000, family: emit.Regression{Column: "x", Lags: 2, On: []string{covariate}}, states: 3},
	{file: "fedfunds.csv", family: emit.Regression{Column: "fedfunds", Lags: 1}, states: 2, share: []string{"sd"}, best: -264.7107},
	{file: "fedfunds.csv", family: emit.Regression{Column: "fedfunds", Lags: 1, On: []string{"ogap", "inf"}}, states: 3, share: []string{"sd"}, best: -180.8056},
	{file: "gnp.csv", family: emit.Regression{Column: "growth", Lags: 4}, states: 2, share: []string{"sd", "slopes"}, best: -180.1844},
}

func (c regressionCase) String() string {
	parts := []string{cmp.Or(c.file, "simulated"), fmt.Sprintf("%d states, AR(%d)", c.states, c.family.Lags)}
	if c.family.On != nil {
		parts = append(parts, "on "+strings.Join(c.family.On, " and "))
	}
	if c.share != nil {
		parts = append(parts, "shared "+strings.Join(c.share, " and "))
	}
	return strings.Join(parts, ", ")
}

func regressions() error {
	defer statsmodels.stop()
	fmt.Print("Milliseconds of our whole search and of one fit by statsmodels, each with its defaults and a stationary start.\n\n")
	printHeader([]string{"Fit"}, "Rows", "Our time", "statsmodels' time", "Ratio", "Our log-likelihood", "statsmodels'", "Best known")
	var notes string
	for _, c := range regressionCases {
		data, err := c.data()
		if errors.Is(err, fs.ErrNotExist) {
			notes += fmt.Sprintf("- Skipped, as the data folder lacks its file: %s.\n", c)
			continue
		}
		if err == nil {
			err = c.printRow(data)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c, err)
		}
	}
	if statsmodels.version != "" {
		notes += fmt.Sprintf("- Peer: %s.\n", statsmodels.version)
	}
	fmt.Print("\n", notes)
	return nil
}

func (c regressionCase) printRow(data *hmm.Data) error {
	var ours *fit.Result
	runners := []runner{{minor: true, run: func() (float64, error) {
		return clock(1e6, func() (err error) {
			ours, err = fit.Search(context.Background(), data, c.states, []fit.Family{c.family}, fit.Options{Start: fit.Stationary, Share: c.share})
			return err
		})
	}}}
	theirTime, ratio, theirScore, best := "-", "-", "-", "-"
	if len(*peers) > 0 {
		theirs, score, err := c.statsmodelsRunner(data)
		if err != nil {
			return err
		}
		runners, theirScore = append(runners, theirs), fmt.Sprintf("%.4f", score)
	}
	times, err := race(runners...)
	if err != nil {
		return err
	}
	if len(times) > 1 {
		theirTime, ratio = figure(times[1]), figure(times[1]/times[0])+"x"
	}
	if c.file != "" {
		best = fmt.Sprintf("%.4f", c.best)
	}
	printRow(c.String(), fmt.Sprint(data.Rows()), figure(times[0]), theirTime, ratio, fmt.Sprintf("%.4f", ours.LogLikelihood), theirScore, best)
	return nil
}

func (c regressionCase) data() (*hmm.Data, error) {
	if c.file == "" {
		return c.simulate()
	}
	folder, err := orExample(*dataFolder, "")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(folder, c.file)
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	var options table.Options
	for _, column := range c.columns() {
		options.Fields = append(options.Fields, hmm.Field{Column: column})
	}
	rows, err := table.Read(context.Background(), options, table.File(path))
	if err != nil {
		return nil, err
	}
	return rows.Data, nil
}

func (c regressionCase) columns() []string { return append([]string{c.family.Column}, c.family.On...) }

func (c regressionCase) simulate() (*hmm.Data, error) {
	r, n := rand.New(rand.NewPCG(1, uint64(c.states))), ramp(c.states)
	truth := c.family
	truth.Intercept, truth.SD = n.over(-1, 2), n.over(0.5, 1)
	for _, total := range n.over(0.2, 0.7) { // below 1, or the values would grow without bound
		truth.Slopes = append(truth.Slopes, shares(r, truth.Lags+len(truth.On), total))
	}
	plain := recipe{family: gaussian, states: c.states}.drawModel(r)
	model, err := hmm.New(hmm.Matrix{Stationary: true, Transitions: plain.Transitions}, truth)
	if err != nil {
		return nil, err
	}
	return simulate(model, cmp.Or(*fixedRows, c.rows))
}
