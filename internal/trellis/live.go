package trellis

import (
	"context"

	"github.com/trellis-go/hmm/internal/kernel"
)

// A Live takes the recursions one row at a time. No row can be walked again later, so each step is checked
// at once, and is taken carefully if float64 was not enough for it.
//
// It holds only memory to work in. One serves any number of streams, but one goroutine at a time.
type Live struct {
	walker
	exact bool // no step may lose even a value that later rows cannot need

	logs       kernel.Matrix
	mixed      []float64
	sums       [2]kernel.Recursion // by direction
	best, wide kernel.Recursion
	found      kernel.Extremes
	sources    []int32

	row      piece
	entry    seam
	lone     [1]*piece
	in, out  vector
	wides    [2]kernel.Buffer
	filtered Belief
	next     Belief
}

// A Belief is what a stream keeps of a row: a float64 for each node or, where those are not enough, a wide.
type Belief []float64

// Use readies it for a graph, and for a reader whose one column is the row at hand.
func (l *Live) Use(g *Graph, r Reader, exact bool) {
	l.ctx, l.graph, l.reader, l.single, l.exact = context.Background(), g, r, true, exact
	l.logs = kernel.Matrix{Values: resized(l.logs.Values, kernel.Plane(g.nodes, 1)), Rows: g.nodes, Cols: 1, Stride: 1}
	l.mixed = resized(l.mixed, kernel.Plane(g.nodes, 1))
	l.sources, l.in, l.out = resized(l.sources, kernel.Plane(g.nodes, 1)), resized(l.in, g.nodes), resized(l.out, g.nodes)
	l.sums[forward].Weights, l.sums[backward].Weights, l.best.Weights = nil, nil, nil
}

func (g *Graph) isWide(b Belief) bool { return len(b) > g.nodes }

// Suits reports whether a belief has the size of one of the graph's.
func (g *Graph) Suits(b Belief) bool { return len(b) == g.nodes || len(b) == kernel.WideRows*g.nodes }

func (b Belief) column() *kernel.Matrix { return &kernel.Matrix{Values: b, Cols: 1, Stride: 1} }

// widen sets v to a belief, whose float64s mean what the function makes of them.
func (v vector) widen(b Belief, plain func(float64) kernel.Wide) vector {
	if len(b) > len(v) {
		return v.laneOf(b.column(), 0)
	}
	for i, x := range b {
		v[i] = plain(x)
	}
	return v
}

// keep returns v as a belief of wides, in the memory of an old one.
func (v vector) keep(old Belief) Belief {
	b := Belief(resized(old, kernel.WideRows*len(v)))
	v.copyTo(b.column(), 0)
	return b
}

// narrow returns v as a belief of float64s, in the memory of an old one.
func (v vector) narrow(old Belief, plain func(kernel.Wide) float64) Belief {
	b := resized(old, len(v))
	for i, x := range v {
		b[i] = plain(x)
	}
	return b
}

// reaches reports whether each value is 0, or above the least.
func (v vector) reaches(least kernel.Wide) bool {
	for _, x := range v {
		if x.M != 0 && !x.Exceeds(least, 0) {
			return false
		}
	}
	return true
}

func (l *Live) summing(dir direction) *kernel.Recursion {
	r := &l.sums[dir]
	if r.Weights == nil {
		r.Weights, r.Lanes = l.graph.weights(dir), 1
	}
	return r
}

// mixWide replaces v by the sums along the edges or, if there is room for their sources, by the best terms.
func (l *Live) mixWide(v vector, dir direction, sources []int32) vector {
	size := kernel.WideRows * len(v)
	prior := Belief(l.wides[0].Take(size)).column()
	l.wide.Arcs, l.wide.Lanes, l.wide.Tie, l.wide.From = l.graph.arcs(dir), 1, Tie, sources
	l.wide.Mix(prior, v.keep(Belief(l.wides[1].Take(size))).column())
	v.laneOf(prior, 0).divide(kernel.One) // which normalizes
	return v
}

// weighWide walks the row carefully from a prior. It returns its products with the densities as shares of
// their sum, and the log of that.
func (l *Live) weighWide(prior vector) (shares vector, log float64) {
	l.entry.assumed[forward] = prior
	l.row, l.lone[0] = piece{seams: [2]*seam{forward: &l.entry}, hard: true}, &l.row
	if l.walk(entered{l.careful.begin(&l.walker, l.lone[:], forward)}); l.row.impossibleAt >= 0 {
		return nil, logZero
	}
	l.out.laneOf(&l.careful.latest, 0).divide(l.careful.totals[0])
	return l.out, l.row.logProbability
}

// entered is a walk of one tile, before which there is nothing to mix.
type entered struct{ *careful }

func (entered) mix() {}
