package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/table"
)

// A fitCase is a model of real data, and the best log-likelihood that is known for it.
type fitCase struct {
	file, sequence string
	emit           string // COLUMN=FAMILY, with spaces between several
	states         int
	upTo           int // if set, BIC must choose states from 1 to so many
	options        fit.Options
	best           float64
}

var stationaryStart = fit.Options{Start: fit.Stationary}

var fitCases = []fitCase{
	{file: "earthquakes.csv", emit: "count=poisson", states: 2, best: -341.8787},
	{file: "earthquakes.csv", emit: "count=poisson", states: 3, best: -328.5275},
	{file: "earthquakes.csv", emit: "count=poisson", states: 4, best: -326.285},
	{file: "earthquakes.csv", emit: "count=poisson", states: 2, options: stationaryStart, best: -342.3183},
	{file: "earthquakes.csv", emit: "count=poisson", states: 3, options: stationaryStart, best: -329.4603},
	{file: "earthquakes.csv", emit: "count=poisson", states: 2, upTo: 4, best: -341.8787},
	{file: "nile.csv", emit: "volume=gaussian", states: 2, best: -629.8045},
	{file: "geyser.csv", emit: "waiting=gaussian", states: 2, best: -1092.3995},
	{file: "geyser.csv", emit: "waiting=gaussian", states: 4, best: -1037.763},
	{file: "geyser.csv", emit: "waiting=gaussian", states: 3, options: stationaryStart, best: -1051.1374},
	{file: "geyser.csv", emit: "duration=gaussian", states: 2, best: -239.8163},
	{file: "fedfunds.csv", emit: "fedfunds=gaussian", states: 2, options: fit.Options{Start: fit.Stationary, Share: []string{"sd"}}, best: -508.6359},
	{file: "speed.csv", sequence: "series", emit: "rt=gaussian corr=categorical", states: 2, best: -296.1078},
	{file: "sp500.csv", emit: "logret=gaussian", states: 3, best: 16263.2677},
	{file: "sp500.csv", emit: "logret_pct=gaussian", states: 4, best: -6852.4846},
	{file: "lambda.fa", emit: "symbol=categorical", states: 2, best: -66678.0713},
	{file: "lambda.fa", emit: "symbol=categorical", states: 3, best: -66587.8429},
}

func (c fitCase) String() string {
	states := fmt.Sprint(c.states)
	if c.upTo > 0 {
		states = fmt.Sprintf("1-%d", c.upTo)
	}
	parts := []string{c.file, c.emit, states + " states"}
	if c.options.Start == fit.Stationary {
		parts = append(parts, "stationary")
	}
	for _, name := range c.options.Share {
		parts = append(parts, "shared "+name)
	}
	return strings.Join(parts, ", ")
}

func (c fitCase) stateRange() (fewest, most int) {
	if c.upTo > 0 {
		return 1, c.upTo
	}
	return c.states, c.states
}

func (c fitCase) isHit(states int, logLikelihood float64, collapsed bool) bool {
	return states == c.states && logLikelihood >= c.best-hitMargin && !collapsed
}

func (c fitCase) read(folder string) (*hmm.Data, []fit.Family, error) {
	options := table.Options{Sequence: c.sequence}
	var families []fit.Family
	for emission := range strings.FieldsSeq(c.emit) {
		column, family, _ := strings.Cut(emission, "=")
		options.Fields = append(options.Fields, hmm.Field{Column: column, Symbolic: family == "categorical"})
		families = append(families, map[string]fit.Family{
			"poisson":     emit.Poisson{Column: column},
			"gaussian":    emit.Gaussian{Column: column},
			"categorical": emit.Categorical{Column: column},
		}[family])
	}
	rows, err := table.Read(context.Background(), options, table.File(filepath.Join(folder, c.file)))
	if err != nil {
		return nil, nil, err
	}
	return rows.Data, families, nil
}
