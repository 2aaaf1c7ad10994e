package trellis

import (
	"cmp"
	"slices"
)

// Survivors are the best paths into each node, from the first row that is not yet decided. They form a tree
// of stays in one state, so they take memory only where they switch. The zero value has no rows.
type Survivors struct {
	Rows, Decided int

	// Stay 0 stands for none. It heads a ring of the stays that start after the first undecided row,
	// in order. The others are roots, and have no parent.
	stays  []stay
	unused int32   // the first of a list
	tips   []int32 // by node, the stay that its path is in
	moved  []int32 // room for nodes, each with its next tip

	roots         []int32 // how many there are, by state
	distinct, sum int     // of the states that have any
}

type stay struct {
	start         int
	state, parent int32
	holders       int32 // the tips and the stays that follow it
	before, after int32 // in the ring; -1 for a root
}

// A Decision gives the rows from Start up to End a state.
type Decision struct {
	Start, End, State int
	Forced            bool
}

func (s *Survivors) prepare(g *Graph) {
	if s.stays == nil {
		room := make([]int32, 3*g.nodes+g.States())
		s.stays, s.tips, s.moved, s.roots = make([]stay, 1), room[:g.nodes], room[g.nodes:3*g.nodes], room[3*g.nodes:]
	}
}

// Extend adds a row, given the sources that [Live.Best] found.
func (s *Survivors) Extend(g *Graph, sources []int32) {
	s.prepare(g)
	moved := s.moved[:0]
	for node, source := range sources {
		if int(source) == node && s.tips[node] != 0 {
			continue
		}
		var tip int32
		if source >= 0 {
			tip = s.tips[source]
			if state := int32(g.StateOf(node)); tip == 0 || s.stays[tip].state != state {
				tip = s.begin(tip, state, s.Rows)
			}
			s.stays[tip].holders++
		}
		moved = append(moved, int32(node), tip)
	}
	for k := 0; k < len(moved); k += 2 {
		node, tip := moved[k], moved[k+1]
		s.release(s.tips[node])
		s.tips[node] = tip
	}
	s.Rows++
}

// begin returns a new stay, which none may start after.
func (s *Survivors) begin(parent, state int32, start int) int32 {
	k := s.unused
	if k == 0 {
		k, s.stays = int32(len(s.stays)), append(s.stays, stay{})
	}
	last := s.stays[0].before
	s.unused, s.stays[k] = s.stays[k].parent, stay{start: start, state: state, parent: parent, before: last}
	s.stays[last].after, s.stays[0].before = k, k
	if parent != 0 {
		s.stays[parent].holders++
	}
	return k
}

// release lets go of a stay, and of those before it that nothing else holds.
func (s *Survivors) release(k int32) {
	for k != 0 {
		dead := &s.stays[k]
		if dead.holders--; dead.holders > 0 {
			return
		}
		if dead.before >= 0 {
			s.unlink(dead)
		} else if s.roots[dead.state]--; s.roots[dead.state] == 0 {
			s.distinct, s.sum = s.distinct-1, s.sum-int(dead.state)
		}
		k, dead.parent, s.unused = dead.parent, s.unused, k
	}
}

func (s *Survivors) unlink(x *stay) {
	s.stays[x.before].after, s.stays[x.after].before, x.before = x.after, x.before, -1
}

// reach makes roots of the stays that have begun, and returns the row up to which the roots then hold.
func (s *Survivors) reach() (end int) {
	for s.stays[0].after != 0 {
		root := &s.stays[s.stays[0].after]
		if root.start > s.Decided {
			return root.start
		}
		if s.roots[root.state]++; s.roots[root.state] == 1 {
			s.distinct, s.sum = s.distinct+1, s.sum+int(root.state)
		}
		s.unlink(root)
		s.release(root.parent)
		root.parent = 0
	}
	return s.Rows
}

// Decide appends the rows on which all paths agree. Those before the row due are given the states of the
// leader's path even if they do not.
func (s *Survivors) Decide(decisions []Decision, due int, leader func() (node int)) []Decision {
	for s.Decided < s.Rows {
		next := Decision{Start: s.Decided, End: s.reach()}
		if next.State = s.sum; s.distinct > 1 {
			if s.Decided >= due {
				break
			}
			root := s.tips[leader()]
			for s.stays[root].parent != 0 {
				root = s.stays[root].parent
			}
			next.End, next.State, next.Forced = min(next.End, due), int(s.stays[root].state), true
		}
		if n := len(decisions) - 1; n >= 0 && decisions[n].State == next.State && decisions[n].Forced == next.Forced {
			decisions[n].End = next.End
		} else {
			decisions = append(decisions, next)
		}
		s.Decided = next.End
	}
	return decisions
}

// Path returns the undecided rows of the path into a node, which is nil if there is none.
func (s *Survivors) Path(node int) (path []Decision) {
	if s.tips == nil {
		return nil
	}
	for k, end := s.tips[node], s.Rows; k != 0 && end > s.Decided; k = s.stays[k].parent {
		path = append(path, Decision{Start: max(s.stays[k].start, s.Decided), End: end, State: int(s.stays[k].state)})
		end = s.stays[k].start
	}
	slices.Reverse(path)
	return path
}

// Regrow gives survivors that have only Rows and Decided each node's [Survivors.Path].
func (s *Survivors) Regrow(g *Graph, paths [][]Decision) {
	type step struct{ node, start, state int }
	var steps []step
	for node, path := range paths {
		for _, d := range path {
			steps = append(steps, step{node, d.Start, d.State})
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.start, b.start) })
	s.prepare(g)
	for _, next := range steps {
		parent := s.tips[next.node]
		s.tips[next.node] = s.begin(parent, int32(next.state), next.start)
		s.stays[s.tips[next.node]].holders++
		s.release(parent)
	}
}
