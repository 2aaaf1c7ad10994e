package main

import (
	"fmt"
	"math/rand/v2"
)

// A pattern gives each state three edges: to itself, to the next state and to a third.
type pattern struct {
	name  string
	third func(r *rand.Rand, state, states int) int
}

var patterns = []pattern{
	{"band", func(_ *rand.Rand, state, _ int) int { return state + 2 }},
	{"jump", func(r *rand.Rand, state, states int) int { return state + 2 + r.IntN(max(states-2, 1)) }},
}

func (p pattern) impose(w *workload, r *rand.Rand) {
	for i, row := range w.Transitions {
		moves := shares(r, 2, 1-stickiness)
		clear(row)
		row[i] = stickiness
		row[(i+1)%len(row)] += moves[0]
		row[p.third(r, i, len(row))%len(row)] += moves[1]
	}
}

func sparse() error {
	fmt.Print("Our nanoseconds a row with three edges a state, and the speed against the dense chain.\n\n")
	jobTable(*jobs).printHeader(append([]string{"Edges"}, recipeHeadings...)...)
	for _, c := range recipes(1000) {
		if err := printPatterns(c); err != nil {
			return err
		}
	}
	return nil
}

func printPatterns(c recipe) error {
	denseTimes := map[string]float64{}
	for _, p := range append([]pattern{{name: "dense"}}, patterns...) {
		dense := p.third == nil
		if !dense {
			c.alter = p.impose
		}
		w, err := c.draw()
		if err != nil {
			return err
		}
		err = jobTable(*jobs).printRow(append([]string{p.name}, c.labels()...), func(j job) (string, error) {
			times, err := race(ourRunner(w, j))
			if err != nil {
				return "", err
			}
			if dense {
				denseTimes[j.name] = times[0]
				return figure(times[0]), nil
			}
			return withRatio(times[0], denseTimes[j.name]), nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
