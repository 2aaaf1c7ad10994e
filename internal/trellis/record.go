package trellis

import (
	"context"
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
)

// A Quantity is what one of the recursions computes.
type Quantity int

// The quantities, by their names in the textbooks.
const (
	Alpha Quantity = iota
	Beta
	Delta
)

func (q Quantity) direction() direction {
	if q == Beta {
		return backward
	}
	return forward
}

// Tabulate returns a quantity at every row. All pieces are walked carefully, so the least of the
// values is as accurate as the largest. The outcomes of Beta mean nothing.
func Tabulate(ctx context.Context, task Task, q Quantity) ([]Outcome, *Table, error) {
	t := newTable(task.Graph, task.rows())
	if q == Beta { // which is defined also for nodes that no path reaches
		task.Graph = NewGraph(slices.Repeat([]float64{1}, task.Graph.nodes), task.Graph.edges)
	}
	outcomes, err := record(ctx, task, q, t)
	return outcomes, t, err
}

// ScoreBackward is [Score] by the backward recursion. It does not say where a sequence is impossible.
func ScoreBackward(ctx context.Context, task Task) ([]Outcome, error) {
	return record(ctx, task, Beta, nil)
}

// record fills the table, unless it is nil.
func record(ctx context.Context, task Task, q Quantity, t *Table) ([]Outcome, error) {
	dir, sweep := q.direction(), sweeper(q.direction())
	probe := sweeper(forward)
	if q == Delta {
		probe, sweep = (*walker).sweepBest, (*walker).sweepBest
	}
	p, err := newPlan(ctx, task, probe, true)
	defer p.close()
	if err != nil {
		return nil, err
	}
	for k := range p.pieces {
		p.pieces[k].hard = true
	}
	err = p.resolveBy(p.all(), dir, sweep, func(w *walker, b batch) {
		if w.careful.begin(w, b, dir); q == Delta {
			w.careful.keepPointers()
		}
		w.walk(&recorder{careful: &w.careful, table: t})
	})
	if err == nil && t != nil {
		p.eachSequence(func(_ int, pieces []piece) { t.join(pieces, dir) })
	}
	return p.outcomes(), err
}

// A recorder is a careful walk that copies each row to a table.
type recorder struct {
	*careful
	table  *Table
	priors kernel.Matrix
}

func (r *recorder) advance() {
	r.priors = r.tileIn(&r.betaValues, r.prior.Rows)
	r.copyPlane(r.first(r.priors), r.prior)
	if r.table == nil {
		r.takeAll(&r.prior, &r.priors)
		return
	}
	for k := range r.tile.steps {
		before := r.scale
		if r.takeOne(k, &r.prior, &r.priors); r.dir == forward {
			r.keep(k, r.latest, &r.scale)
		} else { // β does not include its own row's densities
			r.keep(k, r.stepOf(r.priors, r.dir.nth(k, r.tile.steps)), &before)
		}
	}
}

func (r *recorder) keep(k int, values kernel.Matrix, scales *[kernel.Lanes]kernel.Wide) {
	for lane := range r.tile.busy {
		if row := r.starts[lane] + r.dir.nth(k, r.tile.steps); !r.handsOn(lane, k) {
			r.table.row(row).laneOf(&values, lane)
			r.table.offsets[row] = scales[lane].Log()
		}
	}
}

func (r *recorder) unload(low, high int) {
	r.leave(low, high, r.stepOf(r.priors, r.dir.nth(r.tile.steps-1, r.tile.steps)))
	for lane := low; lane < high && r.dir == backward; lane++ {
		p, total := r.batch[lane], r.totals[lane]
		if p.opens() { // P(O) = Σ start·density·β
			total = r.spare.laneOf(&r.latest, lane).times(r.graph.start).sum()
		}
		p.logProbability = total.Times(r.scale[lane]).Log()
	}
}
