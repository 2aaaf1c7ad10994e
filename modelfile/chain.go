package modelfile

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/simplex"
)

// A chain has the parts of any kind of hmm.Chain.
type chain struct {
	start       []float64
	stationary  bool
	transitions [][]float64 // nil if there are edges
	edges       []hmm.Edge

	after      [][][]float64
	covariates []hmm.Covariate
	durations  *durations
	end        []string
}

type durations struct {
	stays   hmm.Emission
	longest int
}

func chainOf(c hmm.Chain, states []string) (chain, error) {
	switch c := c.(type) {
	case hmm.Matrix:
		return chain{start: c.Start, stationary: c.Stationary, transitions: c.Transitions}, nil
	case hmm.Sparse:
		return chain{start: c.Start, stationary: c.Stationary, edges: c.Edges}, nil
	case hmm.SecondOrder:
		return chain{start: c.Start, transitions: c.Transitions, after: c.After}, nil
	case hmm.Logit:
		return chain{start: c.Start, transitions: c.Transitions, covariates: c.Covariates}, nil
	case hmm.SemiMarkov:
		return chain{start: c.Start, transitions: c.Transitions, durations: &durations{c.Stays, c.Longest}}, nil
	case hmm.Ending:
		inner, err := chainOf(c.Chain, states)
		inner.end = simplex.Pick(states, c.States)
		return inner, err
	}
	return chain{}, fmt.Errorf("a model file cannot hold a chain of type %T", c)
}

// checkKind refuses keys that do not go together, and ends that are no states.
func (c *chain) checkKind(d *decoder, states []string) error {
	var keys []string
	for key, given := range map[string]bool{"covariates": c.covariates != nil, "durations": c.durations != nil, "second_order": c.after != nil} {
		if given {
			keys = append(keys, key)
		}
	}
	switch slices.Sort(keys); {
	case len(keys) > 1:
		return d.faultIn(keys[1], "cannot be given together with %q", keys[0])
	case len(keys) > 0 && (c.stationary || c.transitions == nil):
		return d.faultIn(keys[0], `needs "transitions", and a list as the "start"`)
	}
	if k := slices.Index(c.endStates(states), -1); k >= 0 {
		return d.faultIn(fmt.Sprintf("end[%d]", k), "%.40q is not one of the states", c.end[k])
	}
	return nil
}

// endStates gives -1 for a name that is no state's. Without names, states are numbered from 1.
func (c *chain) endStates(states []string) []int {
	ends := make([]int, len(c.end))
	for k, name := range c.end {
		if ends[k] = slices.Index(states, name); states == nil {
			number, _ := strconv.Atoi(name)
			if strconv.Itoa(number) == name && number > 0 && (number <= len(c.start) || c.stationary) {
				ends[k] = number - 1
			}
		}
	}
	return ends
}

func (c *chain) public(states []string) (public hmm.Chain) {
	switch {
	case c.transitions == nil:
		public = hmm.Sparse{Start: c.start, Stationary: c.stationary, Edges: c.edges}
	case c.after != nil:
		public = hmm.SecondOrder{Start: c.start, Transitions: c.transitions, After: c.after}
	case c.covariates != nil:
		public = hmm.Logit{Start: c.start, Transitions: c.transitions, Covariates: c.covariates}
	case c.durations != nil:
		public = hmm.SemiMarkov{Start: c.start, Transitions: c.transitions, Stays: c.durations.stays, Longest: c.durations.longest}
	default:
		public = hmm.Matrix{Start: c.start, Stationary: c.stationary, Transitions: c.transitions}
	}
	if c.end != nil {
		return hmm.Ending{Chain: public, States: c.endStates(states)}
	}
	return public
}

var covariate = objectOf(func(c *hmm.Covariate) object {
	return object{
		required("column", name, &c.Column),
		optional("center", number, &c.Center),
		required("effects", matrix, &c.Effects),
		optional("spread", number, &c.Spread).omittedIf(c.Spread == 1),
	}
})

// durationsCodec is an emission that has "longest" in place of a column.
var durationsCodec = codec[*durations]{
	read: func(d *decoder) (_ *durations, err error) {
		var all durations
		all.stays, err = families.read(d, all.inPlaceOfColumn)
		return &all, err
	},
	write: func(e *encoder, all *durations) { families.write(e, all.stays, all.inPlaceOfColumn) },
}

func (all *durations) inPlaceOfColumn(members object) object {
	members = slices.DeleteFunc(members, func(m member) bool { return m.key == "column" })
	return append(members, required("longest", integer, &all.longest))
}

// startMember holds a list of probabilities, or the word "stationary".
func (c *chain) startMember() member {
	const stationary = "stationary"
	start := required("start", numbers, &c.start)
	readList := start.read
	start.read = func(d *decoder) error {
		if d.PeekKind() == '[' {
			return readList(d)
		}
		const want = `a list or "` + stationary + `"`
		word, err := d.expect(want, '"')
		if err == nil && word.String() != stationary {
			return d.unexpected(want, word)
		}
		c.stationary = true
		return err
	}
	if c.stationary {
		start.write = func(e *encoder) { name.write(e, stationary) }
	}
	return start
}
