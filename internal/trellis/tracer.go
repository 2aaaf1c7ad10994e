package trellis

// A tracer follows many paths back through the rows of one sequence. They mostly meet the same
// choices, so it remembers each.
type tracer struct {
	*Table
	first, rows int
	choices     []choice // for each node at each row, and then for the end
	judge       func(row, node int) choice
}

// A choice is among the sources of a node.
type choice struct {
	made bool
	best int32
	mark float64 // what the judge notes of it
}

func (t *Table) newTracer(first, end int) *tracer {
	return &tracer{Table: t, first: first, rows: end - first, choices: make([]choice, max(end-first-1, 0)*t.graph.nodes+1)}
}

// choose returns the choice at a position, for a path that is in the node at the next one.
func (t *tracer) choose(position, node int) *choice {
	c := &t.choices[position*t.graph.nodes+max(node, 0)]
	if !c.made {
		*c = t.judge(t.first+position, node)
	}
	return c
}
