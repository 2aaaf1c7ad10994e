package trellis

import (
	"context"
	"sync"
	"sync/atomic"
)

// A crew is the threads that work on a task.
type crew struct {
	Task
	ctx     context.Context
	walkers []*walker // those from hired on are idle
	hired   int
	next    atomic.Int64
	others  sync.WaitGroup
	batches []batch

	progress sync.Mutex
	passes   int // how often the task walks each row, where that is more than once
	walked   int
}

// dismiss lets go of the task, and keeps the walkers' memory for another.
func (c *crew) dismiss() {
	c.others.Wait() // in case a caller's function has panicked
	if c.Progress != nil && c.ctx.Err() == nil {
		c.Progress(c.rows(), c.rows())
	}
	for _, w := range c.walkers[:c.hired] {
		w.forget()
	}
	c.Task, c.ctx, c.hired, c.passes, c.walked = Task{}, nil, 0, 0, 0
}

// parallel calls do with each number below n.
func (c *crew) parallel(n int, do func(w *walker, k int)) error {
	threads := min(max(c.Threads, 1), n)
	for ; c.hired < threads; c.hired++ {
		if c.hired == len(c.walkers) {
			c.walkers = append(c.walkers, new(walker))
		}
		w := c.walkers[c.hired]
		w.ctx, w.graph, w.reader = c.ctx, c.Graph, c.Source.Open()
	}
	c.next.Store(0)
	for t := threads - 1; t > 0; t-- {
		w := c.walkers[t]
		c.others.Go(func() { c.work(w, n, do) })
	}
	if threads > 0 {
		c.work(c.walkers[0], n, do)
	}
	c.others.Wait()
	return c.ctx.Err()
}

func (c *crew) work(w *walker, n int, do func(w *walker, k int)) {
	for k := int(c.next.Add(1)) - 1; k < n && c.ctx.Err() == nil; k = int(c.next.Add(1)) - 1 {
		do(w, k)
	}
}

// run walks the pieces in batches.
func (c *crew) run(pieces []*piece, walk func(*walker, batch)) error {
	c.batches = c.Graph.appendBatches(c.batches[:0], pieces)
	return c.parallel(len(c.batches), func(w *walker, k int) { walk(w, c.batches[k]) })
}

// counted is walk, with its rows counted as progress.
func (c *crew) counted(walk func(*walker, batch)) func(*walker, batch) {
	if c.Progress == nil {
		return walk
	}
	return func(w *walker, b batch) {
		walk(w, b)
		c.advance(b)
	}
}

func (c *crew) advance(b batch) {
	if c.Progress == nil || c.ctx.Err() != nil {
		return
	}
	c.progress.Lock()
	defer c.progress.Unlock()
	c.walked += countRows(b)
	c.Progress(min(c.walked/max(c.passes, 1), c.rows()), c.rows())
}
