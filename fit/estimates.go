package fit

import (
	"fmt"
	"iter"
	"math"

	"github.com/trellis-go/hmm"
)

// An Estimate is one of a model's numbers, and how well the data tells it.
type Estimate struct {
	Parameter string // as the model file has it, such as "mean"; "durations.rate" and the like for those
	Column    string // that it belongs to, or that is its covariate; empty for the chain's other parameters
	Component int    // of a mixture, from 1; else 0
	State     string // empty if all share it; two names for a second order
	Of        string // which of the state's values: the state that a move leads to, a symbol, a regressor and so on

	Value     float64
	SE        float64 // the standard error. It and the 95% interval are NaN unless the status is Estimated
	Low, High float64
	Status    Status
}

// A Status says why an [Estimate] has no standard error.
type Status string

// The values of [Status].
const (
	Estimated    Status = "estimated"
	Boundary     Status = "boundary"     // it is at the edge of its range, or the data sets it no bound on one side
	Unidentified Status = "unidentified" // other values explain the data as well
	Fixed        Status = "fixed"        // it is frozen, or is what others are measured from
)

// Estimates yields a model's numbers, with no status. It leaves out those that others imply, and the counts of words.
func Estimates(m *hmm.Model) iter.Seq[Estimate] {
	return func(yield func(Estimate) bool) {
		for _, e := range placedEstimates(m, m.Parameters()) {
			if !yield(e) {
				return
			}
		}
	}
}

// A place is that of one value among a model's parameters.
type place struct{ parameter, row, item int }

func placedEstimates(m *hmm.Model, parameters []hmm.Parameter) iter.Seq2[place, Estimate] {
	return func(yield func(place, Estimate) bool) {
		n := newNamer(m)
		for k, p := range parameters {
			for i := 0; i < len(p.Values) && p.Domain != hmm.Counts && (i == 0 || !p.Shared); i++ {
				for j, x := range p.Values[i] {
					if e, listed := n.name(p, i, j); listed {
						if e.Value, e.SE, e.Low, e.High = x, math.NaN(), math.NaN(), math.NaN(); !yield(place{k, i, j}, e) {
							return
						}
					}
				}
			}
		}
	}
}

type namer struct {
	states     []string
	targets    [][]int // of a sparse chain's edges, by state
	covariates []hmm.Covariate
	fields     map[string][]hmm.Field // of each emission, by its first column
}

func newNamer(m *hmm.Model) namer {
	n, chain := namer{states: m.States(), fields: map[string][]hmm.Field{}}, m.Chain()
	if ending, ok := chain.(hmm.Ending); ok {
		chain = ending.Chain
	}
	switch c := chain.(type) {
	case hmm.Sparse:
		n.targets = make([][]int, len(n.states))
		for _, e := range c.Edges {
			n.targets[e.From] = append(n.targets[e.From], e.To)
		}
	case hmm.Logit:
		n.covariates = c.Covariates
	}
	for _, e := range m.Emissions() {
		density, _ := e.Compile(len(n.states)) // a model's emissions are valid
		n.fields[density.Fields()[0].Column] = density.Fields()
	}
	return n
}

func (n namer) name(p hmm.Parameter, row, item int) (e Estimate, listed bool) {
	e, states := Estimate{Parameter: p.Name}, len(n.states)
	switch {
	case isStart(p):
		return Estimate{Parameter: p.Name, State: n.states[item]}, true
	case p.ByPair:
		e.Parameter, e.State = "second_order", n.states[row/states]+", "+n.states[row%states]
	case !p.Shared:
		e.State = n.states[row]
	}
	if !ofChain(p) {
		return n.nameInEmission(e, p, item)
	}
	if n.targets != nil {
		item = n.targets[row][item]
	}
	if e.Of = n.states[item]; p.Name == "effects" {
		e.Column = n.covariates[p.Part-1].Column
	}
	return e, true
}

func (n namer) nameInEmission(e Estimate, p hmm.Parameter, item int) (_ Estimate, listed bool) {
	fields := n.fields[p.Column]
	if e.Column, e.Component = p.Column, p.Part; p.Column == hmm.StayColumn {
		e.Parameter, e.Column, fields = namesOf(p)[0], "", []hmm.Field{{}}
	}
	switch width := len(p.Values[0]); {
	case p.Name == "weights":
		e.Component = item + 1
	case p.Name == "slopes" && fields[item+1].Lag > 0:
		e.Of = fmt.Sprint("lag ", fields[item+1].Lag)
	case p.Name == "slopes":
		e.Of = fields[item+1].Column
	case p.Domain == hmm.Probabilities && fields[0].Symbolic:
		e.Of = fields[0].Symbols[item]
	case p.Domain == hmm.Probabilities:
		return e, item == 0
	case p.Domain == hmm.Covariance:
		e.Column, e.Of = fields[item/len(fields)].Column, fields[item%len(fields)].Column
		return e, item/len(fields) <= item%len(fields)
	case width > 1 && width == len(fields):
		e.Column = fields[item].Column
	case width > 1:
		e.Of = fmt.Sprint(item + 1)
	}
	return e, true
}
