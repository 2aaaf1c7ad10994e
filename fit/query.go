package fit

import (
	"context"
	"errors"
	"maps"

	"github.com/trellis-go/hmm"
)

// A Query is what training needs to know of each shard. Its fields are exported so that it can be sent to
// another process. They are not for use, and may change in any release.
type Query struct {
	Kind  queryKind
	Model *hmm.Model // or nil

	Labels    string  // the column, if paths are to keep to it
	Viterbi   bool    // count along the best paths
	Unlabeled float64 // unless it is 0, the weight of a row without a label

	Longest, Budget int // the rows of a pick, and of all
	Seed            uint64

	Picks []pick
	Fault hmm.DataError
}

type queryKind int

const (
	expecting queryKind = iota + 1 // the statistics
	scoring                        // the log-likelihood
	outlining                      // the size, and the picks of a survey
	picking                        // stretches at random, or those that the model explains worst
	taking                         // the rows of the picks
	blaming                        // the fault, as an error from the shard of the pick
)

// An Answer is what some shards give for a [Query]. Its fields are exported only so that it can be sent to another
// process, and may change in any release. The zero value is the answer of no shards.
type Answer struct {
	Statistics    *hmm.Statistics
	LogLikelihood float64

	Rows, Sequences int
	Present         map[string]int

	Budget   int
	Ranked   []pick          // the best, which just reach the budget
	Notable  map[string]pick // the best that shows each thing
	Cuttings []cutting
}

// Answer answers for the data of one shard, counted from 0, on so many threads. The answer shares no memory with the data.
func (q *Query) Answer(ctx context.Context, shard int, d *hmm.Data, threads int) (*Answer, error) {
	if err := d.Err(); err != nil {
		return nil, err
	}
	switch q.Kind {
	case expecting, scoring:
		l, err := newLabeling(d, q.Labels, q.Model.States())
		if err != nil {
			return nil, err
		}
		return q.evaluate(ctx, l, threads)
	case outlining:
		return outline(shard, d), nil
	case picking:
		return q.pick(ctx, shard, d, threads)
	case taking, blaming:
		return q.take(shard, d)
	}
	return nil, errors.New("the query was not made by this version of package fit")
}

func (q *Query) evaluate(ctx context.Context, l labeling, threads int) (a *Answer, err error) {
	if a = new(Answer); q.Kind == scoring {
		a.LogLikelihood, err = l.logLikelihood(ctx, q.Model, threads)
	} else if a.Statistics, err = l.expect(ctx, q.Model, q.Viterbi, threads); err == nil && q.Unlabeled > 0 {
		err = l.favour(ctx, q.Model, a.Statistics, q.Unlabeled, threads)
	}
	return a, l.explain(err)
}

func (q *Query) take(shard int, d *hmm.Data) (*Answer, error) {
	var own []stretch
	for _, p := range q.Picks {
		switch {
		case p.Shard != shard:
		case p.End > d.Rows():
			return nil, errors.New("a shard has lost rows")
		default:
			own = append(own, stretch{p.Start, p.End})
		}
	}
	switch {
	case own == nil:
		return new(Answer), nil
	case q.Kind == blaming:
		return nil, new(q.Fault)
	}
	return &Answer{Cuttings: []cutting{cuttingOf(subset(d, own))}}, nil
}

// Add adds the answer of the next shards.
func (a *Answer) Add(next *Answer) error {
	a.LogLikelihood += next.LogLikelihood
	a.Rows, a.Sequences, a.Budget = a.Rows+next.Rows, a.Sequences+next.Sequences, max(a.Budget, next.Budget)
	a.Ranked, a.Cuttings = best(append(a.Ranked, next.Ranked...), a.Budget), append(a.Cuttings, next.Cuttings...)
	if a.Present == nil {
		a.Present = maps.Clone(next.Present)
	} else {
		for column, rows := range next.Present {
			a.Present[column] += rows
		}
	}
	for name, p := range next.Notable {
		a.note(name, p)
	}
	if next.Statistics == nil {
		return nil
	} else if a.Statistics == nil {
		a.Statistics = new(hmm.Statistics)
	}
	return a.Statistics.Add(next.Statistics)
}
