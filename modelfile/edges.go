package modelfile

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/trellis-go/hmm"
)

// edgesMember skips its value when reading, since the states' names may follow it. See readEdges.
func (c *chain) edgesMember(states []string) member {
	return member{
		key:     "edges",
		read:    (*decoder).SkipValue,
		write:   func(e *encoder) { edgeList(stateByName(states, nil)).write(e, c.edges) },
		omitted: c.edges == nil,
	}
}

// readEdges reads the value of "edges". states is nil if the file does not name them.
func (c *chain) readEdges(d *decoder, states []string) (err error) {
	count := len(states)
	switch {
	case states == nil && c.stationary:
		states = numbered(hmm.MaxSparseStates) // the edges will show how many there are
	case max(count, len(c.start)) > hmm.MaxSparseStates:
		return d.faultIn("start", "is for %d states, but a chain has at most %d", max(count, len(c.start)), hmm.MaxSparseStates)
	case states == nil:
		states, count = numbered(len(c.start)), len(c.start)
	case !c.stationary && len(c.start) != count:
		return d.faultIn("states", "has %d names for the %d states of start", count, len(c.start))
	}
	index := make(map[string]int, len(states))
	for k, state := range states {
		if index[state] = k; len(index) <= k {
			return d.faultIn(fmt.Sprintf("states[%d]", k), "%.40q is there twice", state)
		}
	}
	if c.edges, err = edgeList(stateByName(states, index)).read(d); err != nil {
		return err
	}
	if state := deadEnd(c.edges, count); state >= 0 {
		return d.faultIn("edges", "none leaves the state %.40q; a last state needs one to itself", states[state])
	}
	return nil
}

// deadEnd returns the first state that no edge leaves, or -1. The library knows it only by number.
func deadEnd(edges []hmm.Edge, states int) int {
	for _, e := range edges {
		states = max(states, e.From+1, e.To+1)
	}
	left := make([]bool, states)
	for _, e := range edges {
		left[e.From] = true
	}
	return slices.Index(left, false)
}

func numbered(states int) []string {
	names := make([]string, states)
	for k := range names {
		names[k] = strconv.Itoa(k + 1)
	}
	return names
}

// edgeList holds edges as [from, to, probability].
func edgeList(state codec[int]) codec[[]hmm.Edge] {
	const want = "[from, to, probability]"
	return listOf(codec[hmm.Edge]{
		read: func(d *decoder) (edge hmm.Edge, err error) {
			_, err = d.expect(want, '[')
			readItem(d, want, state, &edge.From, &err)
			readItem(d, want, state, &edge.To, &err)
			readItem(d, want, number, &edge.Probability, &err)
			if err == nil {
				_, err = d.expect("the end of "+want, ']')
			}
			return edge, err
		},
		write: func(e *encoder, edge hmm.Edge) {
			e.put("[")
			state.write(e, edge.From)
			e.put(", ")
			state.write(e, edge.To)
			e.put(", ")
			number.write(e, edge.Probability)
			e.put("]")
		},
	}, hmm.MaxEdges, oneALine)
}

// readItem reads the next item of a list that must have one, unless there has been an error.
func readItem[T any](d *decoder, want string, c codec[T], item *T, err *error) {
	switch {
	case *err != nil:
	case d.PeekKind() == ']':
		d.next()
		*err = d.fault("has too few items; want %s", want)
	default:
		*item, *err = c.read(d)
	}
}

// stateByName holds a state as its name. Only reading needs the index.
func stateByName(states []string, index map[string]int) codec[int] {
	return codec[int]{
		read: func(d *decoder) (int, error) {
			state, err := name.read(d)
			k, known := index[state]
			if err == nil && !known {
				err = d.fault("unknown state %.40q", state)
			}
			return k, err
		},
		write: func(e *encoder, k int) { name.write(e, states[k]) },
	}
}
