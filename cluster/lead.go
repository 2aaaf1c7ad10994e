package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/internal/cli"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/table"
)

// A step is how far a leader has come: to a request, to the end, or to neither yet.
type step struct {
	Worker  string
	Request string
	Done    bool
	Share   float64
	Words   string
}

// A leader runs a job's command in a goroutine, which waits wherever it needs a pass that has not been made.
type leader struct {
	*session
	command *cli.Worker
	outcome outcome
	shards  []unit

	needs   chan string // a request's key
	resume  chan struct{}
	waiting bool // for that
	asking  sync.Mutex
	done    chan struct{}
	err     error

	stop     func() // the fit, which then gives its best so far
	stopping atomic.Bool
	latest   atomic.Pointer[progress]
}

type progress struct {
	share  float64
	status fmt.Stringer
}

// Lead lets a job go on. It returns after a while in any case, so that the workflow can show progress and pass on a stop.
func (n *node) Lead(ctx context.Context, id string, stop bool) (step, error) {
	const patience = 2 * time.Second
	next := step{Worker: n.name}
	err := n.attend(ctx, id, func(s *session) error {
		s.lead.Lock()
		defer s.lead.Unlock()
		if s.leader == nil {
			s.leader = n.startLeader(s, stop) // which first catches up
		} else if stop {
			s.leader.stop()
		}
		l := s.leader
		if l.waiting {
			l.resume <- struct{}{}
		}
		select {
		case next.Request = <-l.needs:
		case <-l.done:
			next.Done, s.leader = true, nil
			return l.err
		case <-time.After(patience):
		}
		if l.waiting = next.Request != ""; l.latest.Load() != nil {
			next.Share, next.Words = l.latest.Load().share, l.latest.Load().status.String()
		}
		return nil
	})
	return next, err
}

func (n *node) startLeader(s *session, stopping bool) *leader {
	n.log.Info("leading", "job", s.id)
	l := &leader{session: s, needs: make(chan string), resume: make(chan struct{}, 1), done: make(chan struct{})}
	l.command = n.command(s.folder, func(warning string) { l.outcome.Warnings = append(l.outcome.Warnings, warning) })
	l.command.Progress = func(share float64, status fmt.Stringer) { l.latest.Store(&progress{share, status}) }
	var stop context.Context
	stop, l.stop = context.WithCancel(s.ctx)
	l.stopping.Store(stopping)
	go func() {
		defer close(l.done)
		if _, err := s.shared.Stat(s.path("outcome")); err == nil {
			return
		}
		if s.Fit {
			l.err = l.fit(stop)
		} else {
			l.err = l.writeParts()
		}
		if l.err = cmp.Or(s.ctx.Err(), s.checkUnchanged(s.Data), l.err); l.err == nil {
			l.err = s.writeValue("outcome", l.outcome)
		}
	}()
	return l
}

// fit cuts the files into the shards that one machine would, and so gets the same sums.
func (l *leader) fit(stop context.Context) (err error) {
	var sizes []reply
	if !l.Undivided && len(l.Data) > 1 {
		if sizes, err = l.ask(l.ctx, request{Units: l.files()}); err != nil {
			return err
		}
		l.shards = unitsEnding(table.ShardEnds(display.Map(sizes, func(r reply) int { return r.Rows }), sizes[0].Columns))
	}
	var shards fit.Shards
	if len(l.shards) > 1 {
		shards = l
		l.passOnWarnings(sizes)
	}
	l.outcome.Learnt, err = l.command.Fit(l.ctx, stop, shards)
	return err
}

func (l *leader) passOnWarnings(replies []reply) {
	for _, r := range replies {
		l.outcome.Warnings = append(l.outcome.Warnings, r.Warnings...)
	}
}

// Ask implements [fit.Shards].
func (l *leader) Ask(ctx context.Context, q *fit.Query, _ int) (*fit.Answer, error) {
	replies, err := l.ask(ctx, request{Units: l.shards, Query: q})
	if err != nil {
		return nil, err
	}
	return replies[0].Answer, nil
}

// writeParts guesses that each file is one sequence. Parts are written again where a wrong guess shows in their names.
func (l *leader) writeParts() error {
	guess := request{Units: l.files()}
	guess.Before = display.Map(guess.Units, func(u unit) int { return u.First })
	replies, err := l.ask(l.ctx, guess)
	if err != nil {
		return err
	}
	l.passOnWarnings(replies)
	again, before := request{Before: slices.Clone(guess.Before)}, 0
	for k, r := range replies {
		if first := replies[0].Part.Columns; !slices.EqualFunc(r.Part.Columns, first, strings.EqualFold) {
			return &cli.Fault{Message: fmt.Sprintf("%s: cannot be written in one table with %s, since it gives the columns %q and not %q", l.Data[k], l.Data[0], r.Part.Columns, first)}
		}
		if r.Part.Numbered && before != guess.Before[k] {
			again.Units, again.Before[k] = append(again.Units, guess.Units[k]), before
		}
		l.outcome.Texts, before = append(l.outcome.Texts, textName(guess.Units[k], again.Before[k])), before+r.Part.Sequences
	}
	if again.Units != nil {
		_, err = l.ask(l.ctx, again)
	}
	return err
}
