package hmm

import (
	"fmt"
	"slices"
)

// Ending is a chain whose sequences must finish in one of some states. A sequence's likelihood is that
// of its rows together with such an end.
type Ending struct {
	Chain
	States []int
}

type ending struct {
	machine
	states []int
}

func (c Ending) compile() (machine, error) {
	if _, nested := c.Chain.(Ending); nested || c.Chain == nil {
		return nil, &ModelError{"end", "needs a chain that has no end yet"}
	}
	if len(c.States) == 0 {
		return nil, &ModelError{"end", "needs at least one state"}
	}
	inner, err := c.Chain.compile()
	if err != nil {
		return nil, err
	}
	for k, state := range c.States {
		if states := inner.graph().States(); state < 0 || state >= states {
			return nil, &ModelError{fmt.Sprintf("end[%d]", k), fmt.Sprintf("is %d, but the states are 0 to %d", state, states-1)}
		}
	}
	return ending{inner, slices.Compact(slices.Sorted(slices.Values(c.States)))}, nil
}

func (e ending) with(p []Parameter) Chain { return Ending{e.machine.with(p), slices.Clone(e.states)} }

// byNode says whether a sequence may end in each node.
func (e ending) byNode() []bool {
	ends := make([]bool, e.graph().Nodes())
	for node := range ends {
		_, ends[node] = slices.BinarySearch(e.states, e.graph().StateOf(node))
	}
	return ends
}
