package emit

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
)

// Mixture draws from Components[k] with the probability Weights[i][k] in state i. The components are
// emissions of the same columns, of any families, with parameters for each state.
type Mixture struct {
	Weights    [][]float64
	Components []hmm.Emission
}

// MaxComponents is the most that a mixture has.
const MaxComponents = 256

// A mixture has its components' sums and parameters, and then those of the weights.
type mixture struct {
	wrapper
	weights [][]float64
}

// Compile implements [hmm.Emission].
func (m Mixture) Compile(states int) (hmm.Density, error) {
	if len(m.Components) == 0 || len(m.Components) > MaxComponents || slices.Contains(m.Components, nil) {
		return nil, &hmm.ModelError{Part: "components", Cause: fmt.Sprintf("must be from 1 to %d emissions", MaxComponents)}
	}
	weights, fault := simplex.Rows("weights", m.Weights, states, len(m.Components))
	if fault != nil {
		return nil, (*hmm.ModelError)(fault)
	}
	parts := make([]hmm.Density, len(m.Components))
	for k, component := range m.Components {
		part, err := component.Compile(states)
		if parts[k] = part; err == nil {
			err = checkComponent(part, parts[0])
		}
		if err != nil {
			return nil, within(fmt.Sprintf("components[%d]", k), err)
		}
	}
	return &mixture{newWrapper(parts...), weights}, nil
}

func checkComponent(part, first hmm.Density) error {
	alike := func(a, b hmm.Field) bool {
		return a.Column == b.Column && a.Given == b.Given && a.Lag == b.Lag && a.Symbolic == b.Symbolic && slices.Equal(a.Symbols, b.Symbols)
	}
	switch {
	case !slices.EqualFunc(part.Fields(), first.Fields(), alike):
		return errors.New("reads other columns than the first component")
	case slices.ContainsFunc(part.Parameters(), func(p hmm.Parameter) bool { return p.Part != 0 }):
		return errors.New("is a mixture itself; list its components in its place")
	}
	return nil
}

func (m *mixture) Parameters() (all []hmm.Parameter) {
	for k, part := range m.parts {
		for _, p := range part.Parameters() {
			p.Part = k + 1
			all = append(all, p)
		}
	}
	return append(all, hmm.Parameter{Name: "weights", Domain: hmm.Probabilities, Values: simplex.Clone(m.weights)})
}

func (m *mixture) Emission(p []hmm.Parameter) hmm.Emission {
	e := Mixture{Weights: p[len(p)-1].Values}
	for k, part := range m.parts {
		e.Components = append(e.Components, part.Emission(m.parametersOf(k, p)))
	}
	return e
}

func (m *mixture) Check(field int, row []float64) (err error) {
	for _, part := range m.parts {
		if err = part.Check(field, row); err == nil {
			break
		}
	}
	return err
}

// joint calls f for each state with a row for each component: the log of its weight times its density.
// It returns them all, component by component, as f has left them.
func (m *mixture) joint(b *hmm.Block, f func(state int, logs, spare kernel.Matrix)) kernel.Matrix {
	states := len(m.weights)
	room := kernel.NewRoom(b.Scratch, len(m.parts)*states+2, b.Rows())
	all, spare := room.Take(len(m.parts)*states), room.Take(2)
	for k, part := range m.parts {
		part.LogDensities(b.Inner(b.Columns, all.Values[k*states*all.Stride:], all.Stride))
	}
	for i, weights := range m.weights {
		logs := kernel.Matrix{Values: all.Values[i*all.Stride:], Rows: len(m.parts), Cols: all.Cols, Stride: states * all.Stride}
		for k, weight := range weights {
			kernel.Standardize(logs.Row(k), logs.Row(k), -kernel.LogOf(weight), 1)
		}
		f(i, logs, spare)
	}
	return all
}

func (m *mixture) LogDensities(b *hmm.Block) {
	m.joint(b, func(state int, logs, spare kernel.Matrix) {
		kernel.LogSum(spare.Row(0), spare.Row(1), logs)
		kernel.SumRows(b.State(state), spare)
	})
}

func (m *mixture) Marginals(field, state int, row []float64) (all []hmm.Marginal) {
	for k, part := range m.parts {
		if all = appendPart(all, part, m.weights[state][k], field, state, row); all == nil {
			break
		}
	}
	return all
}

func (m *mixture) Sample(row []float64, state int, r *rand.Rand) {
	m.parts[simplex.NewLottery(m.weights[state]).Draw(r)].Sample(row, state, r)
}

func (m *mixture) Statistics() int { return m.wrapper.Statistics() + len(m.parts)*len(m.weights) }

func (m *mixture) Accumulate(sums []float64, b *hmm.Block) {
	const negligible = 0x1p-130 // or else a far outlier would have some weight in every component
	counts := simplex.InRows(sums[m.wrapper.Statistics():], len(m.parts))
	all := m.joint(b, func(state int, shares, spare kernel.Matrix) {
		kernel.Exp(shares, spare.Row(0), -300)
		kernel.SumRows(spare.Row(0), shares)
		for t, total := range spare.Row(0) {
			spare.Values[t] = b.State(state)[t] / max(total, 1) // which is 0 where the state is impossible
		}
		kernel.Multiply(shares, shares, kernel.Repeated(spare.Row(0), 1), negligible, 0)
		kernel.AddDots(kernel.Repeated(counts[state], 1), kernel.Repeated(kernel.Fill(spare.Row(1), 1), 1), shares)
	})
	for k, part := range m.parts {
		part.Accumulate(m.sumsOf(k, sums), b.Inner(b.Columns, all.Values[k*len(m.weights)*all.Stride:], all.Stride))
	}
}

func (m *mixture) Recenter(sums []float64, from hmm.Density) {
	m.recenter(sums, from.(*mixture).wrapper)
}

func (m *mixture) Maximize(sums []float64, p []hmm.Parameter) []hmm.Warning {
	warnings := m.maximizeParts(sums, p)
	for _, state := range p[len(p)-1].Estimate(simplex.InRows(slices.Clone(sums[m.wrapper.Statistics():]), len(m.parts))) {
		warnings = append(warnings, hmm.Warning{Kind: hmm.NoValues, State: state, Column: m.Fields()[0].Column})
	}
	return warnings
}

// Bounded bounds each component.
func (m Mixture) Bounded(d *hmm.Data) (_ hmm.Emission, err error) {
	m.Components = slices.Clone(m.Components)
	for k := 0; k < len(m.Components) && err == nil; k++ {
		m.Components[k], err = bounded(m.Components[k], d)
	}
	return m, err
}

// Typical implements fit.Family. If all components would be [WithZeros], the mixture is instead.
func (m Mixture) Typical(d *hmm.Data) (hmm.Emission, error) {
	weights := [][]float64{slices.Repeat([]float64{1 / float64(len(m.Components))}, len(m.Components))}
	var all, positive []hmm.Emission
	var zeros WithZeros
	for _, component := range m.Components {
		one, err := typical(component, d)
		if err != nil {
			return nil, err
		}
		if w, ok := one.(WithZeros); ok {
			zeros, positive = w, append(positive, w.Positive)
		}
		all = append(all, one)
	}
	if len(positive) == 0 {
		return Mixture{weights, all}, nil
	}
	if len(positive) < len(all) {
		part, _ := zeros.Compile(1) // which Typical has made
		return nil, &hmm.DataError{Column: part.Fields()[0].Column, Row: -1,
			Cause: "has zeros, to which some of the mixture's families give a probability and others a density; mix only positive families, or none"}
	}
	return WithZeros{zeros.Zero, Mixture{weights, positive}}, nil
}

// Means implements fit.Family.
func (m Mixture) Means() []float64 {
	means := make([]float64, len(m.Weights))
	for k, component := range m.Components {
		for i, mean := range meansOf(component, len(means)) {
			means[i] += m.Weights[i][k] * mean
		}
	}
	return means
}
