package trellis

import (
	"cmp"
	"container/heap"
	"iter"
	"math"
	"slices"
)

// A detour stands for a path. It follows its parent back from the end, takes another source at one
// position, and from there on takes the best ones. Every path but the best is one such detour, and
// is no better than its parent, so a queue gives them in order (Eppstein 1998).
type detour struct {
	parent           *detour
	position, source int
	loss             float64 // in logs, against the best path
	serial           int     // settles ties
}

// BestPaths yields, from a table of δ, up to k paths of the sequence that has the rows from first up
// to end. They come in order, each with the log of its probability relative to the best one's.
// Each takes time in proportion to its length.
func (t *Table) BestPaths(first, end, k int) iter.Seq2[[]int32, float64] {
	return func(yield func([]int32, float64) bool) {
		r := ranker{tracer: t.newTracer(first, end), wanted: k, bound: math.Inf(1)}
		r.judge, r.queue = t.runnerUp, queue{{position: r.rows}}
		for r.wanted > 0 && len(r.queue) > 0 {
			next := heap.Pop(&r.queue).(*detour)
			if r.wanted--; !yield(r.follow(next), -next.loss) {
				return
			}
		}
	}
}

// runnerUp notes what the second best source loses.
func (t *Table) runnerUp(row, node int) choice {
	best, top := t.best(row, node)
	c := choice{made: true, best: int32(best), mark: math.Inf(1)}
	for source, x := range t.offers(row, node) {
		if source != best {
			c.mark = min(c.mark, -logShare(x, top))
		}
	}
	return c
}

type ranker struct {
	*tracer
	queue  queue
	wanted int     // paths yet to come
	bound  float64 // a detour that loses this much cannot be among them
	serial int
}

// follow returns a detour's path, and queues the detours from it.
func (r *ranker) follow(d *detour) []int32 {
	path := slices.Repeat([]int32{-1}, r.rows)
	for forced := d; forced.parent != nil; forced = forced.parent {
		path[forced.position] = int32(forced.source)
	}
	for position, node := r.rows-1, -1; position >= 0; position-- {
		if path[position] < 0 {
			c := r.choose(position, node)
			if path[position] = c.best; d.loss+c.mark < r.bound && position < d.position && r.wanted > 0 {
				r.branch(d, position, node)
			}
		}
		node = int(path[position])
	}
	return path
}

func (r *ranker) branch(d *detour, position, node int) {
	best, top := r.best(r.first+position, node)
	for source, x := range r.offers(r.first+position, node) {
		if loss := d.loss - logShare(x, top); source != best && loss < r.bound {
			r.serial++
			heap.Push(&r.queue, &detour{d, position, source, loss, r.serial})
		}
	}
	if len(r.queue) > 2*r.wanted {
		slices.SortFunc(r.queue, (*detour).compare) // which leaves it a heap
		r.queue = slices.Delete(r.queue, r.wanted, len(r.queue))
		r.bound = r.queue[r.wanted-1].loss
	}
}

func (d *detour) compare(other *detour) int {
	return cmp.Or(cmp.Compare(d.loss, other.loss), d.serial-other.serial)
}

// A queue implements heap.Interface.
type queue []*detour

func (q queue) Len() int           { return len(q) }
func (q queue) Less(a, b int) bool { return q[a].compare(q[b]) < 0 }
func (q queue) Swap(a, b int)      { q[a], q[b] = q[b], q[a] }
func (q *queue) Push(d any)        { *q = append(*q, d.(*detour)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
