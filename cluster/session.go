package cluster

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/trellis-go/hmm/table"
)

// A job that has had no work for a worker for this long is forgotten by it.
const longestIdle = time.Hour

// sessions are what a worker keeps of its jobs. Any of it can be made again.
type sessions struct {
	mutex sync.Mutex
	byJob map[string]*session
	spare int64 // bytes, for more shards
}

type session struct {
	*folder
	ctx    context.Context // which ends with it
	cancel func()
	idle   *time.Timer
	kept   map[[2]int]*table.Table // by their files; the mutex of the sessions guards it
	leader *leader
	lead   sync.Mutex // guards that
}

func (all *sessions) session(shared *os.Root, id string) (*session, error) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if s := all.byJob[id]; s != nil {
		s.idle.Stop()
		return s, nil
	}
	f, err := openFolder(shared, id)
	if err != nil {
		return nil, err
	}
	s := &session{folder: f, kept: map[[2]int]*table.Table{}, idle: time.AfterFunc(longestIdle, func() { all.end(id) })}
	s.idle.Stop()
	if s.ctx, s.cancel = context.WithCancel(context.Background()); all.byJob == nil {
		all.byJob = map[string]*session{}
	}
	all.byJob[id] = s
	return s, nil
}

func (s *session) touch() { s.idle.Reset(longestIdle) }

func (all *sessions) end(id string) {
	all.mutex.Lock()
	s := all.byJob[id]
	delete(all.byJob, id)
	all.mutex.Unlock()
	if s != nil {
		s.cancel()
		all.keepOnly(s, nil)
	}
}

func filesOf(u unit) [2]int { return [2]int{u.First, u.End} }

func (all *sessions) lookUp(s *session, u unit) *table.Table {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	return s.kept[filesOf(u)]
}

// keep reports whether there was room. Nothing makes way, since each pass needs all shards in turn.
func (all *sessions) keep(s *session, u unit, t *table.Table) bool {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if t.Bytes() > all.spare || s.ctx.Err() != nil {
		return false
	}
	s.kept[filesOf(u)], all.spare = t, all.spare-t.Bytes()
	return true
}

func (all *sessions) keepOnly(s *session, units []unit) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	wanted := map[[2]int]bool{}
	for _, u := range units {
		wanted[filesOf(u)] = true
	}
	for files, t := range s.kept {
		if !wanted[files] {
			delete(s.kept, files)
			all.spare += t.Bytes()
		}
	}
}
