package trellis

import (
	"math"
	"slices"
	"sync"

	"github.com/trellis-go/hmm/internal/kernel"
)

// An Edge is a move with a probability above 0.
type Edge struct {
	From, To    int
	Probability float64
}

// A Graph is a chain, in the forms that the arithmetics need. Goroutines may share it.
type Graph struct {
	nodes      int
	bounds     []int // of each state's nodes; nil if each is one
	stateOf    []int32
	edges      []Edge
	plainStart []float64
	start      vector
	flat       vector // 1 for each node that a path can be in: what backward starts from, and the first guess at a seam

	// Scaled arithmetic raises every positive value to at least floor, so that a product never
	// underflows and a 0 is always exact. Dust bounds what that can add within one tile.
	floor, logFloor, dust float64

	// Each of these is made when it is first needed.
	scaledForm  [2]lazy[*kernel.Weights] // by direction
	carefulForm [2]lazy[*kernel.Arcs]
	logForm     lazy[*kernel.Weights]
	stayLeads   lazy[[]float64]
}

// lazy is sync.OnceValue without its allocations, which would tell in each step of EM on small data.
type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(make func() T) T {
	l.once.Do(func() { l.value = make() })
	return l.value
}

func (g *Graph) weights(dir direction) *kernel.Weights {
	return g.scaledForm[dir].get(func() *kernel.Weights { return g.newWeights(dir, raisedWeight, 0) })
}

func (g *Graph) newWeights(dir direction, value func(weight float64) float64, zero float64) *kernel.Weights {
	entries := g.entries(dir, value)
	w := kernel.NewWeights(g.nodes, entries, zero)
	if dir == forward && g.remembersMoves() {
		return w.InStrands(g.States()+1, entries, zero)
	}
	return w
}

func (g *Graph) arcs(dir direction) *kernel.Arcs {
	return g.carefulForm[dir].get(func() *kernel.Arcs {
		return kernel.NewArcs(g.nodes, g.entries(dir, func(w float64) float64 { return w }))
	})
}

func (g *Graph) logWeights() *kernel.Weights {
	return g.logForm.get(func() *kernel.Weights { return g.newWeights(forward, kernel.LogOf, logZero) })
}

func (g *Graph) leads() []float64 { return g.stayLeads.get(g.findLeads) }

const (
	// A value, a weight and a density multiply to at least 2^-productBits.
	productBits = 1000
	leastWeight = 1.0 / (1 << (productBits / 3))
)

func raisedWeight(w float64) float64 {
	if w == 0 {
		return 0
	}
	return max(w, leastWeight)
}

// NewGraph returns a graph of len(start) nodes. The edges are sorted by From and To, and the weights that
// leave a node sum to at most 1.
func NewGraph(start []float64, edges []Edge) *Graph {
	g := &Graph{nodes: len(start), edges: edges, plainStart: start, start: make(vector, len(start))}
	for node, p := range start {
		g.start[node] = kernel.Widen(p)
	}
	g.flat = g.reachable()

	least := 1.0
	for _, e := range edges {
		least = min(least, e.Probability)
	}
	g.floor = math.Ldexp(1, -(productBits+math.Ilogb(max(least, leastWeight)))/2)
	g.logFloor, g.dust = math.Log(g.floor), 8*maxSteps*float64(g.nodes)*g.floor
	return g
}

func (g *Graph) reachable() vector {
	seen, open := slices.Repeat(vector{kernel.Zero}, g.nodes), make([]int, 0, g.nodes)
	visit := func(node int) {
		if seen[node] != kernel.One {
			seen[node], open = kernel.One, append(open, node)
		}
	}
	for node, p := range g.plainStart {
		if p > 0 {
			visit(node)
		}
	}
	for k := 0; k < len(open) && len(open) < g.nodes; k++ {
		for e := g.edgeFrom(open[k], 0); e < len(g.edges) && g.edges[e].From == open[k]; e++ {
			visit(g.edges[e].To)
		}
	}
	return seen
}

// entries leaves no weight on the edges of unreachable nodes, whose β could swamp all others.
func (g *Graph) entries(dir direction, value func(weight float64) float64) []kernel.Entry {
	entries := make([]kernel.Entry, len(g.edges))
	for k, e := range g.edges {
		if entries[k] = (kernel.Entry{Row: e.To, Source: e.From, Value: value(e.Probability * g.flat[e.From].M)}); dir == backward {
			entries[k].Row, entries[k].Source = e.From, e.To
		}
	}
	return entries
}

// Nodes returns the number of nodes.
func (g *Graph) Nodes() int { return g.nodes }

// Edges returns the edges, which must not be changed.
func (g *Graph) Edges() []Edge { return g.edges }

// Start returns the probability of starting in each node, which must not be changed.
func (g *Graph) Start() []float64 { return g.plainStart }

// LogFloor returns the log of the least relative density that [Reader.Densities] may give.
func (g *Graph) LogFloor() float64 { return g.logFloor }

type direction int

const (
	forward direction = iota
	backward
)

func (d direction) reverse() direction { return 1 - d }

// nth returns which of n things comes kth in this direction.
func (d direction) nth(k, n int) int {
	if d == backward {
		return n - 1 - k
	}
	return k
}
