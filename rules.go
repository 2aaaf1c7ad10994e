package hmm

import (
	"fmt"
	"math"
	"slices"

	"github.com/trellis-go/hmm/internal/simplex"
)

// Parameters returns copies of the parameters: "start" unless it is stationary, "transitions", any
// others of the chain, and then each emission's.
func (m *Model) Parameters() []Parameter {
	if !m.made() {
		return nil
	}
	all := slices.Concat(m.parametersByPart()...)
	for k := range all {
		all[k].Center = simplex.Clone(all[k].Center)
	}
	return all
}

// parametersByPart returns the chain's, and then each emission's.
func (m *Model) parametersByPart() [][]Parameter {
	parts, rules := append(make([][]Parameter, 0, 1+len(m.factors)), m.chain.parameters()), m.rules
	for _, f := range m.factors {
		own := f.Parameters()
		for k := range own {
			own[k].Column = m.fields[f.fields.start].Column
		}
		parts = append(parts, own)
	}
	for _, part := range parts {
		for k := range part {
			if part[k].TakesPrior = part[k].TakesPrior || part[k].Domain == Probabilities; rules != nil {
				part[k].Rule, rules = rules[0], rules[1:]
			}
		}
	}
	return parts
}

// WithParameters returns a model of the same kind with other values and rules. They are those of
// [Model.Parameters], changed. A [Matrix] may get another number of states, which are named "1", "2" and so on.
func (m *Model) WithParameters(all []Parameter) (*Model, error) {
	if !m.made() {
		return nil, errNoModel
	}
	parts, rules := m.parametersByPart(), make([]Rule, 0, len(all))
	if !sameKinds(parts, all) {
		return nil, &ModelError{"parameters", "are not those of this model"}
	}
	for _, part := range parts {
		for j := range part {
			given := all[len(rules)]
			if err := m.checkParameter(part[j], given); err != nil {
				return nil, err
			}
			given.Center = simplex.Clone(given.Center)
			part[j].Values, rules = given.Values, append(rules, given.Rule)
		}
	}
	return m.assemble(parts, rules)
}

func sameKinds(parts [][]Parameter, all []Parameter) bool {
	for _, part := range parts {
		for _, p := range part {
			if len(all) == 0 || all[0].Name != p.Name || all[0].Domain != p.Domain {
				return false
			}
			all = all[1:]
		}
	}
	return len(all) == 0
}

// checkParameter checks what is given in place of a parameter, as far as [New] will not.
func (m *Model) checkParameter(own, given Parameter) error {
	ofChain := own.Column == ""
	misshapen := func(row []float64) bool { return len(row) != len(own.Values[0]) }
	unsuitable := func(x float64) bool { return !(math.Abs(x) <= math.MaxFloat64) || x <= 0 && own.Domain != Real }
	var cause string
	switch {
	case len(given.Values) == 0 || !ofChain && slices.ContainsFunc(given.Values, misshapen),
		ofChain && !m.resizes() && !simplex.SameShape(given.Values, own.Values):
		cause = "has values of another shape than the model's"
	case given.Shared && ofChain:
		cause = "cannot be shared; only an emission's parameters can"
	case given.Shared && slices.ContainsFunc(given.Values, func(row []float64) bool { return !slices.Equal(row, given.Values[0]) }):
		cause = "is shared, but differs between the states"
	case !(given.Weight >= 0 && given.Weight <= MaxWeight):
		cause = fmt.Sprintf("has a prior of weight %v, which must be from 0 to %g", given.Weight, MaxWeight)
	case given.Weight == 0:
	case !own.TakesPrior:
		cause = "takes no prior"
	case !simplex.SameShape(given.Center, given.Values):
		cause = "has a prior whose center is of another shape"
	case slices.ContainsFunc(slices.Concat(given.Center...), unsuitable):
		cause = "has a prior whose center is not finite, or not above 0"
	}
	if cause != "" {
		return &ModelError{own.Name, cause}
	}
	return nil
}

// resizes reports whether the chain is a plain [Matrix], which alone can take another number of states.
func (m *Model) resizes() bool {
	if plain, ok := m.chain.(*markov); ok {
		_, ok = plain.chain.(Matrix)
		return ok
	}
	return false
}

// assemble makes a model of this kind from parameters of the right shape.
func (m *Model) assemble(parts [][]Parameter, rules []Rule) (*Model, error) {
	emissions := make([]Emission, len(m.factors))
	for k, f := range m.factors {
		emissions[k] = f.Emission(parts[k+1])
	}
	next, err := New(m.chain.with(parts[0]), emissions...)
	if err != nil {
		return nil, err
	}
	if next.rules = rules; len(next.states) == len(m.states) {
		next.states = m.states
	}
	return next, nil
}

// LogPrior returns the log of the priors' density at the parameters, but for a constant. Training
// raises its sum with the log-likelihood.
func (m *Model) LogPrior() (log float64) {
	if !slices.ContainsFunc(m.orZero().rules, func(r Rule) bool { return r.Weight > 0 }) {
		return 0
	}
	for k, part := range m.parametersByPart() {
		for _, p := range part {
			if p.Domain == Probabilities {
				log += p.logDirichlet()
			}
		}
		if c, ok := m.factors[max(k-1, 0)].Density.(Conjugate); ok && k > 0 {
			log += c.LogPrior(part)
		}
	}
	return log
}
