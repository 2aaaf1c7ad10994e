package emit

import (
	"fmt"
	"slices"

	"github.com/trellis-go/hmm"
)

// A wrapper is a density that is made of others. Their sums come end to end, and so do their parameters.
type wrapper struct {
	parts            []hmm.Density
	sums, parameters []int // where each part's start, and then where all end
}

func newWrapper(parts ...hmm.Density) wrapper {
	w := wrapper{parts, []int{0}, []int{0}}
	for k, part := range parts {
		w.sums, w.parameters = append(w.sums, w.sums[k]+part.Statistics()), append(w.parameters, w.parameters[k]+len(part.Parameters()))
	}
	return w
}

func (w wrapper) Fields() []hmm.Field { return w.parts[0].Fields() }
func (w wrapper) Statistics() int     { return w.sums[len(w.parts)] }

func (w wrapper) sumsOf(part int, sums []float64) []float64 { return sums[w.sums[part]:w.sums[part+1]] }

func (w wrapper) parametersOf(part int, p []hmm.Parameter) []hmm.Parameter {
	return p[w.parameters[part]:w.parameters[part+1]]
}

func (w wrapper) LogPrior(p []hmm.Parameter) (log float64) {
	for k, part := range w.parts {
		if c, ok := part.(hmm.Conjugate); ok {
			log += c.LogPrior(w.parametersOf(k, p))
		}
	}
	return log
}

func (w wrapper) recenter(sums []float64, from wrapper) {
	for k, part := range w.parts {
		if c, ok := part.(hmm.Centered); ok {
			c.Recenter(w.sumsOf(k, sums), from.parts[k])
		}
	}
}

// maximizeParts passes on only the warnings of collapse, since a state need not use every part.
func (w wrapper) maximizeParts(sums []float64, p []hmm.Parameter) (warnings []hmm.Warning) {
	for k, part := range w.parts {
		for _, warning := range part.Maximize(w.sumsOf(k, sums), w.parametersOf(k, p)) {
			if warning.Kind == hmm.Collapsed && !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	return warnings
}

// These ask a part for what package fit asks of a family.

func typical(e hmm.Emission, d *hmm.Data) (hmm.Emission, error) {
	if family, ok := e.(interface {
		Typical(*hmm.Data) (hmm.Emission, error)
	}); ok {
		return family.Typical(d)
	}
	return nil, fmt.Errorf("an emission of type %T cannot be learnt from nothing", e)
}

func bounded(e hmm.Emission, d *hmm.Data) (hmm.Emission, error) {
	if family, ok := e.(interface {
		Bounded(*hmm.Data) (hmm.Emission, error)
	}); ok {
		return family.Bounded(d)
	}
	return e, nil
}

func meansOf(e hmm.Emission, states int) []float64 {
	if family, ok := e.(interface{ Means() []float64 }); ok {
		return family.Means()
	}
	return make([]float64, states)
}
