package cluster

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/trellis-go/hmm/fit"
)

// ask returns the replies to a request, with the answers to a query added up in one. It waits for a pass, unless
// the same was asked before. A leader whose processor rounds differently asks other things, and so is never misled.
func (l *leader) ask(ctx context.Context, r request) (replies []reply, _ error) {
	l.asking.Lock()
	defer l.asking.Unlock()
	text, err := marshal(r)
	if err != nil {
		return nil, err
	}
	key := hashOf(text)
	for {
		if err := l.read(key+".replies", &replies); !errors.Is(err, fs.ErrNotExist) {
			return replies, err
		}
		if replies, err := l.gather(key, r); err == nil {
			// What is left of the pass goes with the job's folder in any case.
			defer l.remove(key)
			return replies, l.writeValue(key+".replies", replies)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if l.stopping.Load() {
			l.stop()
		}
		if err := cmp.Or(ctx.Err(), l.ctx.Err()); err != nil {
			return nil, err
		}
		if err := l.await(key, text); err != nil {
			return nil, err
		}
	}
}

func (l *leader) await(key string, request []byte) error {
	if err := l.shared.Mkdir(l.path(key), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := l.writeText(requestName(key), request); err != nil {
		return err
	}
	select {
	case l.needs <- key:
	case <-l.ctx.Done():
	}
	select {
	case <-l.resume:
	case <-l.ctx.Done():
	}
	return nil
}

// gather reads the lots in their order, whichever came first.
func (f *folder) gather(key string, r request) (replies []reply, _ error) {
	total, units := new(fit.Answer), r.byLot(f.job)
	for _, lot := range slices.Sorted(maps.Keys(units)) {
		file, err := f.shared.Open(f.path(lotName(key, lot)))
		if err != nil {
			return nil, err
		}
		decoder := jsontext.NewDecoder(file)
		for k := 0; k < len(units[lot]) && err == nil; k++ {
			var next reply
			if err = json.UnmarshalDecode(decoder, &next, wire); err == nil && r.Query != nil {
				err = total.Add(next.Answer)
			} else {
				replies = append(replies, next)
			}
		}
		if err = errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
	}
	if r.Query != nil {
		return []reply{{Answer: total}}, nil
	}
	return replies, nil
}
