package cluster

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"strconv"

	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/internal/cli"
	"github.com/trellis-go/hmm/table"
)

// A request is for a pass over some units. With neither a query nor numbers, it asks for their sizes.
type request struct {
	Units  []unit
	Query  *fit.Query
	Before []int // for each part of a text, how many sequences to take it that those before have
}

// A reply is that for a unit.
type reply struct {
	Warnings      []string
	Rows, Columns int
	Answer        *fit.Answer
	Part          *cli.Part
}

func (r *request) byLot(j *job) map[int][]unit {
	units := map[int][]unit{}
	for _, u := range r.Units {
		units[j.lotOf(u)] = append(units[j.lotOf(u)], u)
	}
	return units
}

func requestName(key string) string      { return path.Join(key, "request") }
func lotName(key string, lot int) string { return path.Join(key, strconv.Itoa(lot)) }
func textName(u unit, before int) string { return fmt.Sprintf("text-%d-%d", u.Index, before) }

// served says who has served some lots, and which of them it had no room for.
type served struct {
	Worker string
	Unkept []int
}

// A serving is an activity at work.
type serving struct {
	*node
	*session
	request
	read     func(context.Context, []string) (*table.Table, error) // nil until it is needed
	warnings []string
	unkept   bool
}

// Serve writes the replies of some lots to a request.
func (n *node) Serve(ctx context.Context, id, key string, lots []int) (served, error) {
	result := served{Worker: n.name}
	err := n.attend(ctx, id, func(s *session) error {
		select {
		case n.cores <- struct{}{}:
			defer func() { <-n.cores }()
		case <-ctx.Done():
			return ctx.Err()
		}
		v := &serving{node: n, session: s}
		if err := s.read(requestName(key), &v.request); err != nil {
			return err
		}
		n.keepOnly(s, v.Units)
		units := v.byLot(s.job)
		for _, lot := range lots {
			if v.unkept = false; units[lot] == nil {
				continue
			}
			if err := s.write(lotName(key, lot), func(w io.Writer) error { return v.replyAll(ctx, w, units[lot]) }); err != nil {
				return err
			}
			if v.unkept {
				result.Unkept = append(result.Unkept, lot)
			}
		}
		return nil
	})
	return result, err
}

func (v *serving) replyAll(ctx context.Context, w io.Writer, units []unit) error {
	for _, u := range units {
		v.warnings = nil
		r, err := v.reply(ctx, u)
		// A change comes first, since it may be the cause of any other fault.
		if err := cmp.Or(v.checkUnchanged(v.Data[u.First:u.End]), err); err != nil {
			return err
		}
		r.Warnings = v.warnings
		if err := encode(w, r); err != nil {
			return err
		}
	}
	return nil
}

func (v *serving) reply(ctx context.Context, u unit) (r reply, err error) {
	if v.Before != nil {
		r.Part = &cli.Part{Files: v.Data[u.First:u.End], AmongOthers: len(v.Data) > 1, SequencesBefore: v.Before[u.Index], Continues: u.First > 0}
		return r, v.write(textName(u, v.Before[u.Index]), func(w io.Writer) error { return v.command().Write(ctx, r.Part, w) })
	}
	t, err := v.table(ctx, u)
	if err != nil {
		return r, err
	}
	if r.Rows, r.Columns = t.Data.Rows(), len(t.Data.Columns()); v.Query != nil {
		r.Answer, err = v.Query.Answer(ctx, u.Index, t.Data, v.threads)
	}
	return r, cli.FaultOf(ctx, t.Explain(err))
}

func (v *serving) command() *cli.Worker {
	return v.node.command(v.folder, func(warning string) { v.warnings = append(v.warnings, warning) })
}

func (v *serving) table(ctx context.Context, u unit) (t *table.Table, err error) {
	if t = v.lookUp(v.session, u); t != nil {
		return t, nil
	}
	if v.read == nil {
		if v.read, err = v.command().Reader(ctx); err != nil {
			return nil, err
		}
	}
	if t, err = v.read(ctx, v.Data[u.First:u.End]); err != nil {
		return nil, err
	}
	kept := v.keep(v.session, u, t)
	v.unkept = v.unkept || !kept
	v.log.Info("parsed", "job", v.id, "file", v.Data[u.First], "files", u.End-u.First, "kept", kept)
	return t, nil
}
