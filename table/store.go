package table

import (
	"context"
	"errors"
	"sync"

	"github.com/trellis-go/hmm/fit"
)

// A Store has files that were parsed once, as [fit.Shards]. It keeps them in memory while they take less
// than half of [Options.Memory], and otherwise in a temporary file. It must be closed.
type Store struct {
	memory int64
	rows   int
	shards []shard
	held   int64 // by the shards in memory
	spill  *spill

	reading sync.Mutex // of the spill, which has room for one query
}

// A shard is some whole sources.
type shard struct {
	rows  int
	table *Table // nil once it is spilled
	spilled
}

// isShard reports whether sources of so many rows, after so many others, are enough for one. Shards grow with the data,
// so that a little can be shared out and much is not in too many. They go by rows alone, whatever the format and the memory.
func isShard(rows, before, columns int) bool {
	const fewestRows = 1 << 15
	return rows >= min(max(before/4, fewestRows), loadValues/max(columns, 1))
}

// ShardEnds says how a [Store] groups sources that have these rows, and so many columns each. Shard k has those before ends[k].
func ShardEnds(rows []int, columns int) (ends []int) {
	before, own := 0, 0
	for k, n := range rows {
		if own += n; isShard(own, before, columns) || k == len(rows)-1 {
			ends, before, own = append(ends, k+1), before+own, 0
		}
	}
	return ends
}

// NewStore reads the sources, of which each must fit in memory.
func NewStore(ctx context.Context, o Options, sources ...Source) (*Store, error) {
	r := newReader(o, sources)
	defer r.close()
	s := &Store{memory: r.Memory}
	r.enough = func() bool { return isShard(r.grouping.rows, s.rows, len(r.columns)) }
	makeSpill := sync.OnceValues(newSpill)
	r.grown = func() (err error) {
		all := s.held + r.memory.load + r.memory.source + r.memory.lasting
		if s.held == 0 || all <= s.memory/2 {
			return nil
		}
		if s.spill, err = makeSpill(); err == nil {
			return s.spillAll()
		} else if all <= s.memory { // it may yet do without
			return nil
		}
		return err
	}
	for len(s.shards) == 0 || len(r.sources) > 0 {
		t, err := r.load(ctx, false)
		if err == nil {
			s.shards, s.held = append(s.shards, shard{rows: t.Data.Rows(), table: t}), s.held+t.bytes
			if s.rows += t.Data.Rows(); s.spill != nil {
				err = s.spillAll()
			}
		}
		if err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

func (s *Store) spillAll() (err error) {
	for k := len(s.shards) - 1; k >= 0 && s.shards[k].table != nil && err == nil; k-- {
		s.shards[k].spilled, err = s.spill.write(s.shards[k].table)
		s.shards[k].table, s.held = nil, 0
	}
	return err
}

// Close removes any temporary file.
func (s *Store) Close() error { return s.spill.close() }

// Table returns all rows if they are in one shard, and otherwise nil.
func (s *Store) Table() *Table {
	if len(s.shards) > 1 {
		return nil
	}
	return s.shards[0].table
}

// Ask implements [fit.Shards]. Its errors point into the input.
func (s *Store) Ask(ctx context.Context, q *fit.Query, threads int) (*fit.Answer, error) {
	threads = max(threads, 1)
	together := 2 * threads // shards whose answers are not yet added
	if s.spill != nil {
		s.reading.Lock()
		defer s.reading.Unlock()
		together = s.spill.makeRooms(s.memory, together)
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	total, busy := new(fit.Answer), make(chan struct{}, threads)
	added := make([]sync.WaitGroup, len(s.shards))
	for k, shard := range s.shards {
		if k >= together {
			added[k-together].Wait() // whose room it takes
		}
		// Threads do best with a shard each, unless there is no room for that or the shard would hold up the end.
		own := min(max(threads/together, 3*threads*shard.rows/max(s.rows, 1), 1), threads)
		for range own {
			busy <- struct{}{}
		}
		added[k].Go(func() {
			answer, err := s.answer(ctx, q, k, k%together, own)
			for range own {
				<-busy
			}
			if k > 0 {
				added[k-1].Wait()
			}
			if err == nil {
				err = total.Add(answer)
			}
			if err != nil {
				fail(err) // of which the first counts
			}
		})
	}
	added[len(added)-1].Wait()
	return total, context.Cause(ctx)
}

func (s *Store) answer(ctx context.Context, q *fit.Query, k, room, threads int) (*fit.Answer, error) {
	shard := s.shards[k]
	if err := ctx.Err(); err != nil {
		return nil, err
	} else if shard.table != nil {
		answer, err := q.Answer(ctx, k, shard.table.Data, threads)
		return answer, shard.table.Explain(err)
	}
	d, err := s.spill.read(shard.spilled, room)
	if err != nil {
		return nil, err
	}
	answer, err := q.Answer(ctx, k, d, threads)
	if err != nil {
		return nil, s.spill.explain(shard.spilled, d, err)
	}
	return answer, nil
}
