package fit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/simplex"
)

// ErrNoParameter is the cause if the options name a parameter that the model lacks.
var ErrNoParameter = errors.New("the model has no parameter")

// A bounder is an emission whose likelihood has no maximum until its parameters are bounded.
type bounder interface {
	Bounded(d *hmm.Data) (hmm.Emission, error)
}

// bounded returns a given model's emissions with bounds that suit the data.
func bounded(m *hmm.Model, d *hmm.Data) (emissions []hmm.Emission, err error) {
	emissions = m.Emissions()
	for k, emission := range emissions {
		if b, ok := emission.(bounder); ok {
			if emissions[k], err = b.Bounded(d); err != nil {
				return nil, err
			}
		}
	}
	return emissions, nil
}

// prepare returns a model like m with this chain and these emissions, under the rules that it is trained by.
func (o Options) prepare(m *hmm.Model, chain hmm.Chain, emissions []hmm.Emission, d *hmm.Data) (*hmm.Model, error) {
	chain, err := o.ready(chain, d)
	if err != nil {
		return nil, err
	}
	ready, err := hmm.New(chain, emissions...)
	if err == nil {
		ready, err = ready.WithStates(m.States()...)
	}
	if err != nil {
		return nil, err
	}
	return o.withRules(ready, m.Parameters(), d)
}

// namesOf returns the names that a parameter goes by, from the narrowest.
func namesOf(p hmm.Parameter) []string {
	switch alias := cmp.Or(p.Alias, p.Name); p.Column {
	case "":
		return []string{p.Name}
	case hmm.StayColumn:
		return []string{"durations." + p.Name, "durations"}
	default:
		return []string{p.Column + "." + p.Name, p.Column + "." + alias, p.Name, alias, "emissions"}
	}
}

func isNamed(p hmm.Parameter, names []string) bool {
	return slices.ContainsFunc(namesOf(p), func(name string) bool { return slices.Contains(names, name) })
}

type parameterKey struct {
	name, column string
	part         int
}

func keyOf(p hmm.Parameter) parameterKey { return parameterKey{p.Name, p.Column, p.Part} }

func find(parameters []hmm.Parameter, like hmm.Parameter) (hmm.Parameter, bool) {
	k := slices.IndexFunc(parameters, func(p hmm.Parameter) bool {
		return keyOf(p) == keyOf(like)
	})
	if k < 0 {
		return hmm.Parameter{}, false
	}
	return parameters[k], true
}

// withRules adds the options' rules to those that some earlier parameters had.
func (o Options) withRules(m *hmm.Model, earlier []hmm.Parameter, d *hmm.Data) (*hmm.Model, error) {
	parameters := m.Parameters()
	if err := o.checkNames(parameters); err != nil {
		return nil, err
	}
	rules := map[parameterKey]hmm.Rule{}
	for _, p := range earlier {
		rules[keyOf(p)] = p.Rule
	}
	whole := sync.OnceValues(func() (*hmm.Model, error) { return typical(d, familiesOf(m)) })
	for k := range parameters {
		p := &parameters[k]
		p.Rule = rules[keyOf(*p)]
		p.Frozen, p.Shared = p.Frozen || isNamed(*p, o.Freeze), p.Shared || isNamed(*p, o.Share)
		if p.Shared && !ofChain(*p) && !p.Frozen {
			p.Values = simplex.Averaged(p.Values)
		}
		for _, name := range slices.Backward(namesOf(*p)) {
			if weight, ok := o.Priors[name]; ok && (p.TakesPrior || name != "emissions") {
				p.Weight, p.Center = weight, nil
			}
		}
		if p.Weight > 0 && p.Center == nil && p.TakesPrior { // the model refuses any other
			var err error
			if p.Center, err = o.center(m, *p, whole); err != nil {
				return nil, err
			}
		}
	}
	return m.WithParameters(parameters)
}

func (o Options) checkNames(parameters []hmm.Parameter) error {
	for _, name := range slices.Concat(o.Share, o.Freeze, slices.Sorted(maps.Keys(o.Priors))) {
		if o.anyNames || slices.ContainsFunc(parameters, func(p hmm.Parameter) bool { return isNamed(p, []string{name}) }) {
			continue
		}
		var known []string
		for _, p := range parameters {
			if p.Column == hmm.StayColumn {
				p.Name = namesOf(p)[0]
			}
			if !slices.Contains(known, p.Name) {
				known = append(known, p.Name)
			}
		}
		return fmt.Errorf("%w %q; it has %s", ErrNoParameter, name, strings.Join(known, ", "))
	}
	return nil
}

// center returns what the imagined observations of a prior are typical of.
func (o Options) center(m *hmm.Model, p hmm.Parameter, whole func() (*hmm.Model, error)) ([][]float64, error) {
	if o.PriorModel != nil {
		given, ok := find(o.PriorModel.Parameters(), p)
		if !ok || !sameSymbols(o.PriorModel, m, p.Column) {
			return nil, fmt.Errorf("the prior's model lacks %s, or has it for other symbols", namesOf(p)[0])
		}
		return positive(given), nil
	}
	if p.Domain == hmm.Probabilities {
		return ones(p.Values), nil
	}
	one, err := whole()
	if err != nil {
		return nil, err
	}
	if overall, ok := find(one.Parameters(), p); ok {
		return slices.Repeat(overall.Values, len(p.Values)), nil
	}
	return nil, errors.New("a prior on " + namesOf(p)[0] + " needs a model to center it")
}

func familiesOf(m *hmm.Model) (families []Family) {
	for _, emission := range m.Emissions() {
		if family, ok := emission.(Family); ok {
			families = append(families, family)
		}
	}
	return families
}

func sameSymbols(a, b *hmm.Model, column string) bool {
	symbols := func(m *hmm.Model) []string {
		for _, f := range m.Fields() {
			if f.Column == column {
				return f.Symbols
			}
		}
		return nil
	}
	return slices.Equal(symbols(a), symbols(b))
}

// positive returns the values with zeros raised to next to nothing, as a prior's center must have them.
func positive(p hmm.Parameter) [][]float64 {
	if p.Domain == hmm.Real {
		return p.Values
	}
	return simplex.Map(p.Values, func(x float64) float64 { return max(x, 1e-300) })
}

func ones(rows [][]float64) [][]float64 {
	return simplex.Map(rows, func(float64) float64 { return 1 })
}
