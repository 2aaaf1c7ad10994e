package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
)

// hmmlearnFits has a conversation of its own, which peers/hmmlearn_fits_peer.py describes.
var hmmlearnFits = &peer{name: "hmmlearn_fits"}

// loadInHmmlearn takes data of one column and one sequence.
func (c fitCase) loadInHmmlearn(data *hmm.Data) error {
	if err := hmmlearnFits.start(); err != nil {
		return err
	}
	hmmlearn.version = hmmlearnFits.version
	column := data.Columns()[0]
	values := column.Numbers()
	_, codes := column.Codes()
	for _, code := range codes {
		values = append(values, float64(code))
	}
	_, family, _ := strings.Cut(c.emit, "=")
	fewest, most := c.stateRange()
	_, err := hmmlearnFits.ask("load", fmt.Sprint(family, " ", fewest, most, c.best-hitMargin), uint64(len(values)), values)
	return err
}

// hmmlearnAttempter holds the score of each hit to ours of the same parameters.
func (c fitCase) hmmlearnAttempter(settings string, data *hmm.Data, family fit.Family) attempter {
	return func(seed int) (bool, float64, error) {
		reply, err := hmmlearnFits.ask(settings, strconv.Itoa(seed))
		if err != nil {
			return false, 0, err
		}
		seconds, raised := reply[0], len(reply) == 1
		if raised || !c.isHit(int(reply[1]), reply[2], reply[3] != 0) {
			return false, seconds, nil
		}
		model, err := modelFromHmmlearn(reply[4:], c.states, data.Columns()[0], family)
		if err != nil {
			return false, 0, err
		}
		scores, err := model.Score(context.Background(), data)
		if err == nil && !(math.Abs(scores[0].LogLikelihood-reply[2]) < hitMargin/1000) {
			err = fmt.Errorf("hmmlearn scores its fit %v, and we score it %v", reply[2], scores[0].LogLikelihood)
		}
		return true, seconds, err
	}
}

func modelFromHmmlearn(numbers []float64, states int, column hmm.Column, family fit.Family) (*hmm.Model, error) {
	rows := slices.Collect(slices.Chunk(numbers, states))
	chain, rest := hmm.Markov(rows[0], rows[1:1+states]), rows[1+states:]
	switch family.(type) {
	case emit.Poisson:
		return hmm.New(chain, emit.Poisson{Column: column.Name(), Rate: rest[0]})
	case emit.Gaussian:
		return hmm.New(chain, emit.Gaussian{Column: column.Name(), Mean: rest[0], SD: rest[1]})
	}
	symbols, _ := column.Codes()
	probabilities := slices.Collect(slices.Chunk(slices.Concat(rest...), len(symbols)))
	return hmm.New(chain, emit.Categorical{Column: column.Name(), Symbols: symbols, Probabilities: probabilities})
}
