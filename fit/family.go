package fit

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/simplex"
)

// A Family is a kind of emission that can be learnt from nothing, such as emit.Gaussian{Column: "x"}.
// The emissions that it gives, and that training makes of them, are of the same Family.
//
// Two more methods are used where a family has them. Bounded(*hmm.Data) (hmm.Emission, error) gives a model for [From]
// the bounds that Typical would, such as a least spread. Residuals(*hmm.Data) []float64 gives what one state cannot explain
// of each row, if the values depend on other columns or rows.
type Family interface {
	hmm.Emission
	// Typical returns an emission of one state that is typical of the data, allows all of it,
	// and has any bounds that training needs.
	Typical(d *hmm.Data) (hmm.Emission, error)
	// Means returns each state's mean.
	Means() []float64
}

// A regressed is a [Family] whose values depend on other columns or rows. Starts then also go by what
// one state cannot explain.
type regressed interface {
	// Residuals returns that for each row, in any unit, or NaN.
	Residuals(d *hmm.Data) []float64
}

func isStart(p hmm.Parameter) bool { return ofChain(p) && p.Name == "start" }
func ofChain(p hmm.Parameter) bool { return p.Column == "" }

// typical returns a model of one state.
func typical(d *hmm.Data, families []Family) (*hmm.Model, error) {
	if len(families) == 0 || slices.Contains(families, nil) {
		return nil, errors.New("a fit needs at least one family, and none may be nil")
	}
	emissions := make([]hmm.Emission, len(families))
	for k, family := range families {
		var err error
		if emissions[k], err = family.Typical(d); err != nil {
			return nil, err
		}
	}
	return hmm.New(hmm.Markov([]float64{1}, [][]float64{{1}}), emissions...)
}

// copies returns a model whose states are copies of one, and whose moves are all alike.
func copies(one *hmm.Model, states int, leftRight bool) (*hmm.Model, error) {
	parameters := pickStates(one.Parameters(), make([]int, states))
	start, moves := parameters[0].Values[0], parameters[1].Values
	for i := 0; i < states && leftRight; i++ {
		clear(moves[i][:i])
		clear(moves[i][min(i+2, states):])
		clear(start[1:])
	}
	for _, p := range parameters[:2] {
		p.Estimate(p.Values)
	}
	return one.WithParameters(parameters)
}

// A blank is the model that all starts are made from. It has every move and rule that a fit is to have.
type blank struct {
	*hmm.Model
	parameters []hmm.Parameter // its own, which must not be changed
	free       int
}

func (t *trainer) blank(ctx context.Context, one, pilot *hmm.Model, states int) (blank, error) {
	m, err := copies(one, states, t.LeftRight)
	if err == nil && t.Labels != "" {
		m, err = m.WithStates(t.names...)
	}
	if err != nil {
		return blank{}, err
	}
	chain, err := t.extended(ctx, m.Chain().(hmm.Matrix), pilot)
	if err == nil {
		m, err = t.prepare(m, chain, m.Emissions(), t.data)
	}
	if err == nil {
		m, err = t.smoothed(ctx, m, pilot)
	}
	parameters := m.Parameters()
	return blank{m, parameters, freeIn(parameters)}, err
}

// pickStates returns the parameters of the given states, in that order. Priors stay as they are, since
// in a search they are alike for all states.
func pickStates(parameters []hmm.Parameter, states []int) []hmm.Parameter {
	for k, p := range parameters {
		switch {
		case p.ByPair:
			var pairs []int
			for _, i := range states {
				for _, j := range states {
					pairs = append(pairs, i*len(states)+j)
				}
			}
			p.Values = simplex.Pick(p.Values, pairs)
		case !isStart(p):
			p.Values = simplex.Pick(p.Values, states)
		}
		for i := 0; i < len(p.Values) && ofChain(p); i++ {
			p.Values[i] = simplex.Pick(p.Values[i], states)
		}
		parameters[k] = p
	}
	return parameters
}

// components returns the most that any of a model's mixtures has, or 1.
func components(parameters []hmm.Parameter) int {
	most := 1
	for _, p := range parameters {
		if !ofChain(p) {
			most = max(most, p.Part)
		}
	}
	return most
}

// stateOrder sorts the states by the emissions' means, and where those are shared by their other parameters.
func stateOrder(m *hmm.Model, parameters []hmm.Parameter) []int {
	keys, order := make([][]float64, len(m.States())), make([]int, len(m.States()))
	for _, emission := range m.Emissions() {
		for i, mean := range emission.(Family).Means() {
			keys[i], order[i] = append(keys[i], mean), i
		}
	}
	for _, p := range parameters {
		for i := 0; i < len(keys) && !ofChain(p); i++ {
			keys[i] = append(keys[i], p.Values[i][0])
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return slices.CompareFunc(keys[i], keys[j], cmp.Compare) })
	return order
}

// sortStates orders a finished run's states. Of its statistics, only the totals and the visits still
// hold afterwards.
func (r *run) sortStates() (err error) {
	parameters := r.model.Parameters()
	order := stateOrder(r.model, parameters)
	if slices.IsSorted(order) {
		return nil
	}
	for k, w := range r.warnings {
		r.warnings[k].State = slices.Index(order, w.State)
	}
	r.statistics.Visits = simplex.Pick(r.statistics.Visits, order)
	r.model, err = r.model.WithParameters(pickStates(parameters, order))
	return err
}
