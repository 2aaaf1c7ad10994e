package table

import (
	"slices"
	"strconv"
)

// A grouping assigns rows to sequences, and works out the order that puts each sequence together.
type grouping struct {
	before   int // sequences that are read elsewhere
	started  int // sequences so far
	finished int // those of them that can get no more rows
	load     int // counted from 1

	rows      int
	sequences []Sequence
	lengths   []int
	runs      pile[run]
	current   run
	mixed     bool // some sequence has rows that are not adjacent
}

type sequence struct {
	Sequence
	load int   // the last one that had it
	slot int32 // its index in that load
}

// A run is adjacent rows of one sequence.
type run struct{ slot, rows int32 }

func newGrouping(held *int64, before int) grouping {
	return grouping{before: before, load: 1, runs: pile[run]{held: held}}
}

// start returns a new sequence, which its number names if name is empty.
func (g *grouping) start(name string) *sequence {
	g.started++
	s := &sequence{Name: name, Index: g.started - 1, Named: name != ""}
	if !s.Named {
		s.Name = strconv.Itoa(g.before + g.started)
	}
	return s
}

// finish notes that the sequences so far get no more rows.
func (g *grouping) finish() { g.finished = g.started }

func (g *grouping) add(s *sequence, rows int) {
	if s.load != g.load {
		s.load, s.slot = g.load, int32(len(g.sequences))
		g.sequences, g.lengths = append(g.sequences, s.Sequence), append(g.lengths, 0)
		*g.runs.held += int64(len(s.Name)) + entryBytes
	}
	if s.slot != g.current.slot {
		g.mixed = g.mixed || s.slot < g.current.slot
		g.runs.add(g.current)
		g.current = run{slot: s.slot}
	}
	g.current.rows += int32(rows)
	g.lengths[s.slot] += rows
	g.rows += rows
	s.Start += rows // for the next load
}

// take ends the load. Row k belongs at order[k], which is nil if no row moves. If times has a
// moment for each row, sequences are sorted by them.
func (g *grouping) take(times []moment) (sequences []Sequence, lengths []int, order []int32) {
	if g.mixed || times != nil {
		order = g.gather()
	}
	if times != nil {
		order = sortByTime(order, g.lengths, times)
	}
	sequences, lengths = g.sequences, g.lengths
	*g = grouping{before: g.before, started: g.started, finished: g.finished, load: g.load + 1, runs: pile[run]{held: g.runs.held}}
	return sequences, lengths, order
}

func (g *grouping) gather() []int32 {
	next, start := make([]int32, len(g.lengths)), 0
	for slot, length := range g.lengths {
		next[slot] = int32(start)
		start += length
	}
	g.runs.add(g.current)
	order := make([]int32, 0, g.rows)
	for _, block := range g.runs.blocks() {
		for _, r := range block {
			for range r.rows {
				order = append(order, next[r.slot])
				next[r.slot]++
			}
		}
	}
	return order
}

// sortByTime changes order so that each sequence is sorted. Rows of one moment keep their order.
func sortByTime(order []int32, lengths []int, times []moment) []int32 {
	inputs := make([]int32, len(order))
	for input, row := range order {
		inputs[row] = int32(input)
	}
	rest := inputs
	for _, length := range lengths {
		sortRows(rest[:length], times)
		rest = rest[length:]
	}
	if slices.IsSorted(inputs) {
		return nil
	}
	for row, input := range inputs {
		order[input] = int32(row)
	}
	return order
}

func sortRows(rows []int32, times []moment) {
	slices.SortFunc(rows, func(a, b int32) int {
		if c := times[a].compare(times[b]); c != 0 {
			return c
		}
		return int(a - b)
	})
}
