package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

// A job is a use of the public API. Each peer has its twin, under the same name.
type job struct {
	name, title string
	products    int // the multiply-adds that a row needs, in units of N²
	run         func(*hmm.Model, *workload) (check, error)
}

func (j job) String() string { return j.name }

// A check compares a job's result with a peer's, which is one list of numbers: the log-probability of
// all sequences, then the rest. It is a function so that this is not timed.
type check func(theirs []float64) error

var (
	scoreJob = job{"score", "Score", 1, score}
	emJob    = job{"em", "EM iteration", 3, iterate}
	allJobs  = []job{scoreJob, {"viterbi", "Viterbi", 0, viterbi}, {"posterior", "Posterior", 2, posterior}, emJob}
)

func score(m *hmm.Model, w *workload) (check, error) {
	scores, err := m.Score(context.Background(), w.data())
	return func(theirs []float64) error {
		total := 0.0
		for _, s := range scores {
			total += s.LogLikelihood
		}
		return compare([]float64{total}, theirs)
	}, err
}

// viterbi's check compares the probabilities of the paths, since the paths may differ at ties.
func viterbi(m *hmm.Model, w *workload) (check, error) {
	paths, err := m.Viterbi(context.Background(), w.data())
	return func(theirs []float64) error {
		ours := []float64{0}
		for _, path := range paths {
			ours[0] += path.LogProbability
			for _, state := range path.States {
				ours = append(ours, float64(state))
			}
		}
		if len(ours) == len(theirs) && !slices.Equal(ours[1:], theirs[1:]) {
			ours = []float64{ours[0], w.logProbability(ours[1:])}
			theirs = []float64{theirs[0], w.logProbability(theirs[1:])}
		}
		return compare(ours, theirs)
	}, err
}

func posterior(m *hmm.Model, w *workload) (check, error) {
	posteriors, err := m.Posterior(context.Background(), w.data())
	return func(theirs []float64) error {
		ours := make([]float64, 1, len(theirs))
		for _, p := range posteriors {
			ours[0] += p.LogLikelihood
			for t := range p.Len() {
				ours = append(ours, p.At(t)...)
			}
		}
		return compare(ours, theirs)
	}, err
}

// iterate's check takes the new start, and then each state's transitions and emission parameters.
func iterate(m *hmm.Model, w *workload) (check, error) {
	statistics, err := m.Expect(context.Background(), w.data())
	if err != nil {
		return nil, err
	}
	next, _, err := m.Maximize(statistics)
	return func(theirs []float64) error {
		chain, emissions := next.Chain().(hmm.Matrix), next.Emissions()
		theirs = slices.Clone(theirs)
		ours := append([]float64{statistics.LogLikelihood}, chain.Start...)
		for i, visits := range statistics.Visits {
			first := len(ours)
			ours = append(append(ours, chain.Transitions[i]...), parameters(emissions, i)...)
			if visits < 2 && len(ours) <= len(theirs) { // each library has its own rule for too little data
				clear(ours[first:])
				clear(theirs[first:len(ours)])
			}
		}
		return compare(ours, theirs)
	}, err
}

// parameters returns a state's probability of each symbol, or its means and then its deviations or covariances.
func parameters(emissions []hmm.Emission, state int) []float64 {
	var means, deviations []float64
	for _, e := range emissions {
		switch e := e.(type) {
		case emit.Categorical:
			return e.Probabilities[state]
		case emit.Gaussian:
			means, deviations = append(means, e.Mean[state]), append(deviations, e.SD[state])
		case emit.MVGaussian:
			means, deviations = e.Mean[state], slices.Concat(e.Covariance[state]...)
		case emit.Mixture:
			return weightsAndMeans(e, state)
		}
	}
	return append(means, deviations...)
}

// weightsAndMeans leaves out the covariances, which hmmlearn takes about the means before the update.
func weightsAndMeans(m emit.Mixture, state int) []float64 {
	all := slices.Clone(m.Weights[state])
	for _, component := range m.Components {
		switch c := component.(type) {
		case emit.Gaussian:
			all = append(all, c.Mean[state])
		case emit.MVGaussian:
			all = append(all, c.Mean[state]...)
		}
	}
	return all
}

// compare allows for a peer's rounding: it adds up a million logs with no compensation.
func compare(ours, theirs []float64) error {
	if len(ours) != len(theirs) {
		return fmt.Errorf("the answers differ: hmm gives %d numbers and the peer %d", len(ours), len(theirs))
	}
	for k := range ours {
		if gap := math.Abs(ours[k] - theirs[k]); !(gap < 1e-8+1e-10*math.Abs(ours[k])) { // NaN fails too
			return fmt.Errorf("the answers differ at number %d: hmm gives %v and the peer %v", k, ours[k], theirs[k])
		}
	}
	return nil
}
