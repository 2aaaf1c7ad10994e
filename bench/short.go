package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/trellis-go/hmm"
)

const rowsPerTurn = 50_000 // over many calls, since one is too short for the clock

func short() error {
	fmt.Print("Our nanoseconds a call, and that cost as a multiple of a plain Go loop's. Here less is better.\n\n")
	table := jobTable(slices.DeleteFunc(slices.Clone(*jobs), func(j job) bool { return shortJobs[j.name].ours == nil }))
	table.printHeader("Emissions", "States", "Rows")
	for _, family := range *families {
		for _, n := range states.or(2, 3, 8) {
			w, err := recipe{family: family, shape: many, states: n, rows: 10_000}.draw()
			if err != nil {
				return err
			}
			for _, length := range []int{5, 20, 50} {
				err := table.printRow([]string{string(family), strconv.Itoa(n), strconv.Itoa(length)}, func(j job) (string, error) {
					return measureCalls(w.openings(length), j)
				})
				if err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// A shortJob is one call on each side. Ours is bare: the check that a job returns would cost an
// allocation. The plain loop's result is laid out as a peer's only when it is checked.
type shortJob struct {
	ours  func(*hmm.Model, *hmm.Data) error
	plain func(*plainModel, *workload) plainResult
}

var shortJobs = map[string]shortJob{
	"score":     {bare((*hmm.Model).Score), (*plainModel).score},
	"viterbi":   {bare((*hmm.Model).Viterbi), (*plainModel).viterbi},
	"posterior": {bare((*hmm.Model).Posterior), (*plainModel).posterior},
}

func bare[T any](method func(*hmm.Model, context.Context, *hmm.Data, ...hmm.Option) (T, error)) func(*hmm.Model, *hmm.Data) error {
	return func(m *hmm.Model, d *hmm.Data) error {
		_, err := method(m, context.Background(), d)
		return err
	}
}

// openings returns the first rows of each sequence as a workload. The calls go through all of them, or
// the processor would learn one sequence's branches by heart.
func (w *workload) openings(length int) (parts []*workload) {
	start := 0
	for _, whole := range w.Lengths {
		parts = append(parts, w.slice(start, []int{min(length, whole)}))
		start += whole
	}
	return parts
}

func measureCalls(inputs []*workload, j job) (string, error) {
	model, err := inputs[0].model()
	if err != nil {
		return "", err
	}
	plain, sides := newPlainModel(inputs[0]), shortJobs[j.name]
	for _, w := range inputs {
		if err := verify(w, j, sides.plain(plain, w).flat()); err != nil {
			return "", err
		}
	}
	times, err := race(
		callRunner(inputs, func(w *workload) error { return sides.ours(model, w.data()) }),
		callRunner(inputs, func(w *workload) error { sides.plain(plain, w); return nil }))
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s (%.1f × %s)", figure(times[0]), times[0]/times[1], figure(times[1])), nil
}

func callRunner(inputs []*workload, call func(*workload) error) runner {
	rounds := max(rowsPerTurn/(len(inputs)*inputs[0].rows()), 1)
	return runner{run: func() (float64, error) {
		return clock(rounds*len(inputs), func() error {
			for range rounds {
				for _, w := range inputs {
					if err := call(w); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}}
}
