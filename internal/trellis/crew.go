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
	walkers []*walker

	progress sync.Mutex
	passes   int // how often the task walks each row, where that is more than once
	walked   int
}

var idleWalkers = sync.Pool{New: func() any { return new(walker) }}

func (c *crew) close() {
	if c.Progress != nil && c.ctx.Err() == nil {
		c.Progress(c.rows(), c.rows())
	}
	for _, w := range c.walkers {
		w.forget()
		idleWalkers.Put(w)
	}
}

// parallel calls do with each number below n.
func (c *crew) parallel(n int, do func(w *walker, k int)) error {
	threads := min(max(c.Threads, 1), n)
	for len(c.walkers) < threads {
		w := idleWalkers.Get().(*walker)
		w.ctx, w.graph, w.reader = c.ctx, c.Graph, c.NewReader()
		c.walkers = append(c.walkers, w)
	}
	var next atomic.Int64
	work := func(w *walker) {
		for k := int(next.Add(1)) - 1; k < n && c.ctx.Err() == nil; k = int(next.Add(1)) - 1 {
			do(w, k)
		}
	}
	var others sync.WaitGroup
	for t := 1; t < threads; t++ {
		others.Go(func() { work(c.walkers[t]) })
	}
	if threads > 0 {
		work(c.walkers[0])
	}
	others.Wait()
	return c.ctx.Err()
}

// run walks the pieces in batches.
func (c *crew) run(pieces []*piece, walk func(*walker, batch)) error {
	batches := c.Graph.batches(pieces)
	return c.parallel(len(batches), func(w *walker, k int) { walk(w, batches[k]) })
}

// counted is walk, with its rows counted as progress.
func (c *crew) counted(walk func(*walker, batch)) func(*walker, batch) {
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
