package trellis

import (
	"context"
	"slices"
)

// Counts are the expected counts of a chain, and the statistics of its emissions.
type Counts struct {
	Start     []float64 // by node
	Moves     []float64 // by edge
	Emissions []float64
	All       []float64 // the three, end to end
}

// CountsOf views a flat slice as the counts for a graph.
func (g *Graph) CountsOf(all []float64) *Counts {
	chain := g.ChainCounts()
	return &Counts{all[:g.nodes], all[g.nodes:chain], all[chain:], all}
}

// ChainCounts returns how many counts come before those of the emissions.
func (g *Graph) ChainCounts() int { return g.nodes + len(g.edges) }

func (c *Counts) clear() { clear(c.All) }

// Posterior returns the probability of each state at each row. They mean nothing if any sequence is
// impossible.
func Posterior(ctx context.Context, task Task) ([]Outcome, []float64, error) {
	p, err := newPlan(ctx, task, sweeper(forward), true)
	defer p.close()
	if err != nil {
		return nil, nil, err
	}
	out := sink{probabilities: make([]float64, p.rows()*p.Graph.States())}
	batches := p.Graph.appendBatches(nil, p.all())
	outcomes, err := p.smooth(slices.Collect(slices.Chunk(batches, 1)), func(int) sink { return out })
	return outcomes, out.probabilities, err
}

// Expect returns size counts, of which the last are the emissions' statistics. They mean nothing if
// any sequence is impossible.
func Expect(ctx context.Context, task Task, size int) ([]Outcome, []float64, error) {
	p, err := newPlan(ctx, task, sweeper(forward), true)
	defer p.close()
	if err != nil {
		return nil, nil, err
	}
	// Each share of the batches has counts of its own, so it can be done again alone.
	const mostShares, mostValues = 256, 1 << 22
	batches := p.Graph.appendBatches(nil, p.all())
	most := min(mostShares, max(mostValues/size, 8))
	shares := slices.Collect(slices.Chunk(batches, max(ceilDiv(len(batches), most), 1)))
	parts := make([]float64, max(len(shares), 1)*size)
	outcomes, err := p.smooth(shares, func(share int) sink {
		counts := p.Graph.CountsOf(parts[share*size:][:size])
		counts.clear()
		return sink{counts: counts}
	})
	total := make([]float64, size)
	for part := range slices.Chunk(parts, size) {
		for k, x := range part {
			total[k] += x
		}
	}
	return outcomes, total, err
}

// smooth fills a fresh sink for each share. Where the seams can be guessed it does so at once, and
// again only for the shares in which a guess was wrong.
func (p *plan) smooth(shares [][]batch, newSink func(share int) sink) ([]Outcome, error) {
	for k := range p.pieces {
		p.pieces[k].stale = true
	}
	smoothStale := func() error {
		var due []int
		for k, share := range shares {
			if takeStale(share) {
				due = append(due, k)
			}
		}
		return p.parallel(len(due), func(w *walker, k int) {
			w.smooth(shares[due[k]], newSink(due[k]))
			for _, b := range shares[due[k]] {
				p.advance(b)
			}
		})
	}
	var err error
	if p.warmUp > 0 {
		if len(p.cut) > 0 { // one wrong guess costs a whole share, so it pays to be surer
			p.warmUp = max(p.warmUp, min(p.warmUp*3/2, p.cut[0][0].rows()/10))
		}
		err = inOrder(
			func() error { return p.guess(forward, sweeper(forward)) },
			func() error { return p.guess(backward, sweeper(backward)) },
			smoothStale,
		)
	} else if len(p.cut) > 0 {
		p.passes = 3
		err = inOrder(
			func() error { return p.resolve(p.cutPieces(), forward) },
			func() error { return p.resolve(p.cutPieces(), backward) },
		)
	}
	if err == nil {
		err = p.settleThen(smoothStale)
	}
	return p.outcomes(), err
}

// takeStale reports whether any piece was stale, and leaves none so.
func takeStale(share []batch) bool {
	stale := false
	for _, b := range share {
		for _, p := range b {
			stale, p.stale = stale || p.stale, false
		}
	}
	return stale
}

// StreamPosterior is [Posterior] in bounded memory. It first settles every seam and hands over the
// outcomes. Unless begin fails, it then hands over the probabilities of consecutive rows, in a slice
// that it reuses.
func StreamPosterior(ctx context.Context, task Task, begin func([]Outcome) error, each func(probabilities []float64) error) error {
	p, err := newPlan(ctx, task, sweeper(forward), true)
	defer p.close()
	if err != nil {
		return err
	}
	if p.passes = 2; len(p.cut) > 0 {
		p.passes = 3
	}
	err = inOrder(
		func() error { return p.resolve(p.all(), forward) },
		func() error { return begin(p.outcomes()) },
		func() error { return p.resolve(p.cutPieces(), backward) },
		func() error { return p.settleThen(func() error { return nil }) },
	)
	const windowValues = 1 << 21
	var out sink
	for rest := p.pieces; len(rest) > 0 && err == nil; {
		n := 1
		for n < len(rest) && (rest[n].last-out.firstRow)*p.Graph.States() < windowValues {
			n++
		}
		end := rest[n-1].last + 1
		out.probabilities = resized(out.probabilities, (end-out.firstRow)*p.Graph.States())
		window := batch(pointers(rest[:n]))
		smoothWindow := func() error {
			return p.run(window, p.counted(func(w *walker, b batch) { w.smooth([]batch{b}, out) }))
		}
		hard := len(window.hard())
		if err = smoothWindow(); err == nil && len(window.hard()) > hard {
			err = p.settleThen(smoothWindow)
		}
		if err == nil {
			err = each(out.probabilities)
		}
		out.firstRow, rest = end, rest[n:]
	}
	return err
}
