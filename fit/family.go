package fit

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/simplex"
)

// A Family is a kind of emission that can be learnt from nothing, such as emit.Gaussian{Column: "x"}.
// The emissions that it gives, and that training makes of them, are of the same Family.
type Family interface {
	hmm.Emission
	// Starts looks at the data, and returns a function that draws starting parameters: a state
	// for each of at most so many rows, which that row is typical of.
	Starts(d *hmm.Data, states int) (func(rows []int, r *rand.Rand) hmm.Emission, error)
	// Means returns each state's mean.
	Means() []float64
	// Select returns the emission of the given states, in that order.
	Select(states []int) hmm.Emission
}

// A starter draws the models that runs start from.
type starter struct {
	rows      int
	seed      uint64
	emissions []func(rows []int, r *rand.Rand) hmm.Emission
}

func newStarter(d *hmm.Data, states int, families []Family, seed uint64) (*starter, error) {
	if err := checkRows(d); err != nil {
		return nil, err
	}
	if len(families) == 0 || slices.Contains(families, nil) {
		return nil, errors.New("a fit needs at least one family, and none may be nil")
	}
	s := &starter{rows: d.Rows(), seed: seed}
	for _, family := range families {
		draw, err := family.Starts(d, states)
		if err != nil {
			return nil, err
		}
		s.emissions = append(s.emissions, draw)
	}
	return s, nil
}

// run returns the kth start.
func (s *starter) run(states, k int) (*run, error) {
	r := rand.New(rand.NewPCG(s.seed, uint64(k)))
	rows := make([]int, states)
	for i := range rows {
		rows[i] = r.IntN(s.rows)
	}
	emissions := make([]hmm.Emission, len(s.emissions))
	for e, draw := range s.emissions {
		emissions[e] = draw(rows, r)
	}
	// EM seldom turns a loose chain into a sticky one or the reverse, so the starts take turns among
	// stays of 1 row up to stays of a good part of the data.
	const stickinesses = 4
	stay := math.Pow(max(float64(s.rows)/10, 1), float64((k+2)%stickinesses)/(stickinesses-1)*0.8)
	model, err := hmm.New(randomChain(states, stay, r), emissions...)
	return &run{model: model}, err
}

// randomChain draws a new state, from a random row, once in so many rows.
func randomChain(states int, stay float64, r *rand.Rand) hmm.Chain {
	chain := hmm.Matrix{Start: slices.Repeat([]float64{1 / float64(states)}, states)}
	for i := range states {
		row := make([]float64, states)
		for j := range row {
			row[j] = (0.1 + r.ExpFloat64()) / float64(states)
		}
		row[i] += stay - 1
		row, _ = simplex.Estimate(row, nil)
		chain.Transitions = append(chain.Transitions, row)
	}
	return chain
}

// sortStates orders a finished run's states by the first emission's mean. Of its statistics, only
// the totals and the visits still hold afterwards.
func (r *run) sortStates() error {
	emissions, chain := r.model.Emissions(), r.model.Chain().(hmm.Matrix)
	means := emissions[0].(Family).Means()
	order := make([]int, len(means))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(means[i], means[j]) })

	for k, emission := range emissions {
		emissions[k] = emission.(Family).Select(order)
	}
	chain.Start, chain.Transitions = simplex.Pick(chain.Start, order), simplex.Pick(chain.Transitions, order)
	for i, row := range chain.Transitions {
		chain.Transitions[i] = simplex.Pick(row, order)
	}
	for k, w := range r.warnings {
		r.warnings[k].State = slices.Index(order, w.State)
	}
	r.statistics.Visits = simplex.Pick(r.statistics.Visits, order)
	var err error
	r.model, err = hmm.New(chain, emissions...)
	return err
}
