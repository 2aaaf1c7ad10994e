package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/trellis-go/hmm"
)

// statsmodels has a conversation of its own, which peers/statsmodels_peer.py describes.
var statsmodels = &peer{name: "statsmodels"}

// statsmodelsRunner times a fit in milliseconds, and also returns its log-likelihood. First it holds that
// to our score of the same parameters, and that fit is also the warm-up.
func (c regressionCase) statsmodelsRunner(data *hmm.Data) (_ runner, logLikelihood float64, err error) {
	values, err := c.completeRows(data)
	if err == nil {
		err = statsmodels.start()
	}
	if err != nil {
		return runner{}, 0, err
	}
	settings := fmt.Sprint(c.states, c.family.Lags+len(c.family.On), " ", strings.Join(c.share, " "))
	reply, err := statsmodels.ask("answer", settings, uint64(len(values)), values)
	if err == nil {
		err = c.verify(data, reply[0], reply[1:])
	}
	if err != nil {
		return runner{}, 0, err
	}
	return runner{peer: true, minor: true, run: func() (float64, error) {
		seconds, err := statsmodels.ask("time", "")
		if err != nil {
			return 0, err
		}
		return seconds[0] * 1e3, nil
	}}, reply[0], nil
}

// completeRows lists each row's value and then its regressors. statsmodels allows none to be missing.
func (c regressionCase) completeRows(data *hmm.Data) (values []float64, err error) {
	var columns [][]float64
	for _, name := range c.columns() {
		column, err := data.Column(hmm.Field{Column: name})
		if err != nil {
			return nil, err
		}
		columns = append(columns, column.Numbers())
	}
	for t := c.family.Lags; t < data.Rows(); t++ {
		row := slices.Clone(columns[0][t-c.family.Lags : t+1])
		slices.Reverse(row)
		for _, column := range columns[1:] {
			row = append(row, column[t])
		}
		if !slices.ContainsFunc(row, math.IsNaN) {
			values = append(values, row...)
		}
	}
	return values, nil
}

func (c regressionCase) verify(data *hmm.Data, logLikelihood float64, parameters []float64) error {
	chain, emission := hmm.Matrix{Stationary: true}, c.family
	for state := range slices.Chunk(parameters, len(parameters)/c.states) {
		moves, rest := state[:c.states], state[c.states:]
		chain.Transitions = append(chain.Transitions, moves)
		emission.SD, emission.Intercept, emission.Slopes = append(emission.SD, rest[0]), append(emission.Intercept, rest[1]), append(emission.Slopes, rest[2:])
	}
	model, err := hmm.New(chain, emission)
	if err != nil {
		return fmt.Errorf("the fit by statsmodels: %w", err)
	}
	scores, err := model.Score(context.Background(), data)
	if err != nil {
		return err
	}
	return compare([]float64{scores[0].LogLikelihood}, []float64{logLikelihood})
}
