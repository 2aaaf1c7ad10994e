package trellis

import "github.com/trellis-go/hmm/internal/kernel"

// A Task is a graph and the sequences to run it over.
type Task struct {
	Graph    *Graph
	Bounds   []int // sequence s has the rows from Bounds[s] up to Bounds[s+1]
	Source   Source
	Threads  int
	Progress func(done, total int) // in rows; may be nil; called by one goroutine at a time

	// goesOn makes each sequence's last row a hard piece, as later rows may need its exact values.
	goesOn bool
}

func (t *Task) rows() int { return t.Bounds[len(t.Bounds)-1] }

// A Source is the data of a task.
type Source interface {
	// Open is called once for each thread.
	Open() Reader
}

// A Reader evaluates the emissions on one tile of rows at a time. Its matrices have a row for each
// node, and the column step·lanes + lane stands for the row starts[lane] + step. The columns are
// padded to a multiple of kernel.Lanes with rows in which all is missing.
type Reader interface {
	// Seek moves to a tile. There is one lane, or there are kernel.Lanes.
	Seek(starts []int, steps int)
	// LogDensities writes the logs of the densities.
	LogDensities(m kernel.Matrix)
	// LogTerms writes terms that sum to those logs, and calls written after each. Apart, they keep
	// what rounding takes from an enormous sum.
	LogTerms(m kernel.Matrix, written func())
	// Densities writes what kernel.Exp makes of LogDensities at the graph's LogFloor.
	Densities(m kernel.Matrix, offsets []float64)
	// Accumulate adds to the emissions' statistics, given each node's probability at each row.
	Accumulate(statistics []float64, weights kernel.Matrix)
	// Close ends the reader's use.
	Close()
}

// An Outcome is what a recursion found for one sequence.
type Outcome struct {
	LogProbability float64
	ImpossibleAt   int // the first position that no path explains, or -1
}

// AllPossible reports whether no sequence has probability 0.
func AllPossible(outcomes []Outcome) bool {
	for _, o := range outcomes {
		if o.ImpossibleAt >= 0 {
			return false
		}
	}
	return true
}
