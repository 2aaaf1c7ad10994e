package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/table"
)

// A Worker does parts of a job by the code of the command itself. Unless the context has ended, each error is a [*Fault].
type Worker struct {
	Job      *Job
	Register func(*pflag.FlagSet) // as the [Cluster] does
	Open     func(name string) (*os.File, error)
	Warn     func(message string)
	Progress progress
	Threads  int
	Memory   int64
}

// Memory returns the bytes that this process may use, and keeps it within them.
var Memory = sync.OnceValue(limitMemory)

// execute runs the job's command line, with fit replaced.
func (w *Worker) execute(ctx context.Context, part *Part, fit func(*fitting) error) error {
	if w.Job.Version != release() {
		return &Fault{Message: fmt.Sprintf("a worker has version %s, and the job is from %s", release(), w.Job.Version)}
	}
	a := &app{memory: w.Memory, worker: w, part: part, interrupted: ctx}
	f := newFitting(a)
	f.command.RunE = a.run(func(context.Context, []string) error {
		if a.output.path, f.heldOut = "", nil; fit == nil { // which the client sees to
			return errors.New("the job is not what its command line says")
		}
		if err := f.readModels(); err != nil {
			return err
		}
		return fit(f)
	})
	root := withCommands(new(cobra.Command), a.jobCommands(w.Register, f)...)
	root.SetArgs(w.Job.Args)
	root.SetOut(io.Discard)
	return FaultOf(ctx, root.ExecuteContext(ctx))
}

// FaultOf words an error as the command would.
func FaultOf(ctx context.Context, err error) error {
	if _, ok := errors.AsType[*Fault](err); ok || err == nil || errors.Is(err, ctx.Err()) {
		return err
	}
	_, usage := errors.AsType[usageError](err)
	return &Fault{err.Error() + hint(err), usage}
}

// workForCluster is [app.run] in a worker.
func (a *app) workForCluster(ctx context.Context, work func(context.Context, []string) error, args []string) error {
	if a.threads = min(cmp.Or(a.threads, a.worker.Threads), a.worker.Threads); a.part == nil {
		return work(ctx, args)
	}
	if a.output.Writer = bufio.NewWriterSize(a.part.out, 64<<10); !a.worker.Job.Terminal {
		a.output.target = a.output.path
	}
	if err := work(ctx, slices.Concat(args[:1], a.part.Files)); err != nil {
		return err
	}
	return a.output.finish()
}

var errChosen = errors.New("the columns are chosen")

// settleFields looks at the start of the job's first file, if the flags leave the columns to that.
func (f *fitting) settleFields(ctx context.Context) error {
	if f.reading.Fields != nil {
		return nil
	}
	o := f.reading
	o.Warn, o.Choose = nil, func(columns []table.Heading) (_ []hmm.Field, err error) {
		f.reading.Fields, err = f.choose(columns)
		return nil, cmp.Or(err, errChosen)
	}
	if _, err := table.Read(ctx, o, f.sources(f.app, f.worker.Job.Data[:1])...); err != errChosen {
		return err
	}
	return nil
}

// Reader returns a function that reads some files of a fit.
func (w *Worker) Reader(ctx context.Context) (read func(context.Context, []string) (*table.Table, error), _ error) {
	err := w.execute(ctx, nil, func(f *fitting) error {
		read = func(ctx context.Context, files []string) (*table.Table, error) {
			t, err := table.Read(ctx, f.reading, f.sources(f.app, files)...)
			return t, FaultOf(ctx, err)
		}
		return f.settleFields(ctx)
	})
	return read, err
}

// Fit trains on shards, or for nil on the files themselves. Once stop has ended, it returns the best so far.
func (w *Worker) Fit(ctx, stop context.Context, shards fit.Shards) (l *Learnt, _ error) {
	err := w.execute(ctx, nil, func(f *fitting) (err error) {
		if f.interrupted = stop; shards == nil {
			return f.learnHere(ctx, w.Job.Data, func(learnt *Learnt) error { l = learnt; return nil })
		}
		if err = f.settleFields(ctx); err == nil {
			l, err = f.trainOnShards(ctx, shards)
		}
		return err
	})
	return l, err
}

// A Part is the share of some files in the result of score or decode.
type Part struct {
	Files           []string
	AmongOthers     bool
	SequencesBefore int
	Continues       bool // it follows other parts

	// Once it is written:
	Sequences int
	Numbered  bool     // the name of some sequence depends on those before
	Columns   []string // if it is a table

	out io.Writer
}

// Write writes a part, whose text can go after that of the part before.
func (w *Worker) Write(ctx context.Context, part *Part, out io.Writer) error {
	part.out = out
	return w.execute(ctx, part, nil)
}

// count and join do nothing for a result that is whole.
func (p *Part) count(t *table.Table) {
	for k := 0; p != nil && t != nil && k < len(t.Sequences); k++ {
		p.Sequences, p.Numbered = max(p.Sequences, t.Sequences[k].Index+1), p.Numbered || !t.Sequences[k].Named
	}
}

func (p *Part) join(w *table.Writer) {
	if p == nil {
		return
	}
	if p.Columns = w.Names(); p.Continues {
		w.Continue()
	}
}
