package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"

	"github.com/trellis-go/hmm"
)

// A variant is a kind of model that is timed against another of ours. It is made from the parts of a plain one.
type variant struct {
	name  string
	model func(plain *workload) (*hmm.Model, error)
}

// A specimen is a model, and one sequence that is drawn from it.
type specimen struct {
	name  string
	model *hmm.Model
	data  *hmm.Data
}

// printCosts prints a row for each variant, with its times as multiples of those of the first.
func printCosts(heading string, variants []variant) error {
	var titles []string
	cells := make([][]string, len(variants))
	for _, n := range states.or(modelStates...) {
		var scores, iterations []runner
		for _, v := range variants {
			s, err := v.draw(n)
			if err != nil {
				return fmt.Errorf("%s, %d states: %w", v.name, n, err)
			}
			scores, iterations = append(scores, s.runner(s.score)), append(iterations, s.runner(s.iterate))
		}
		titles = append(titles, fmt.Sprintf("Score, %d states", n), fmt.Sprintf("EM, %d states", n))
		for _, runners := range [][]runner{scores, iterations} {
			times, err := race(runners...)
			if err != nil {
				return err
			}
			for k, took := range times {
				cells[k] = append(cells[k], fmt.Sprintf("%s (%.1f)", figure(took), took/times[0]))
			}
		}
	}
	printHeader([]string{heading}, titles...)
	for k, v := range variants {
		printRow(append([]string{v.name}, cells[k]...)...)
	}
	return nil
}

func (v variant) draw(states int) (s specimen, err error) {
	plain := recipe{family: gaussian, states: states}.drawModel(rand.New(rand.NewPCG(1, uint64(states))))
	s.name = fmt.Sprintf("%s, %d states", v.name, states)
	if s.model, err = v.model(plain); err == nil {
		s.data, err = simulate(s.model, cmp.Or(*fixedRows, max(1_000_000/states, 32_000)))
	}
	return s, err
}

func (s specimen) runner(work func() error) runner {
	return runner{run: func() (float64, error) {
		runtime.GC()
		took, err := clock(s.data.Rows(), work)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", s.name, err)
		}
		return took, nil
	}}
}

// score refuses impossible data, on which the forward pass could stop early.
func (s specimen) score() error {
	scores, err := s.model.Score(context.Background(), s.data)
	if err == nil && scores[0].ImpossibleAt >= 0 {
		return &hmm.ImpossibleError{Position: scores[0].ImpossibleAt}
	}
	return err
}

func (s specimen) iterate() error {
	statistics, err := s.model.Expect(context.Background(), s.data)
	if err == nil {
		_, _, err = s.model.Maximize(statistics)
	}
	return err
}
