package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/internal/message"
	"github.com/trellis-go/hmm/modelfile"
	"github.com/trellis-go/hmm/table"
)

// trainClasses holds all rows in memory.
func (f *fitting) trainClasses(ctx context.Context, paths []string) (_ *Learnt, err error) {
	o := f.reading
	if o.Names = []string{f.by}; o.Sequence == "" { // so that each class's dates are checked and sorted apart
		o.Sequence, o.SequenceOptional = f.by, true
	}
	if f.latest, err = table.Read(ctx, o, f.sources(f.app, paths)...); err != nil {
		return nil, err
	}
	return f.train(fit.Whole(f.latest.Data), func(ctx context.Context, families []fit.Family, l *Learnt) (err error) {
		if f.given != nil {
			l.Classes, err = fit.ClassesFrom(ctx, f.given, f.latest.Data, f.by, f.Options)
		} else {
			l.Classes, err = fit.Classes(ctx, f.latest.Data, f.by, f.states.fewest, f.states.most, families, f.Options)
		}
		if err != nil {
			l.Classes = nil
		}
		return err
	})
}

func (f *fitting) saveClasses(l *Learnt, paths []string) error {
	if l.Interrupted {
		note("interrupted; no model is saved, since classes that are not all trained cannot be compared")
		return context.Canceled
	}
	classes := l.Classes
	stems, err := f.folder.write(display.Map(classes, func(c fit.Class) *modelfile.File {
		file := f.fileOf(c.Result)
		file.Class = c.Name
		return file
	}), append(paths, f.from, f.priorModel))
	if err != nil {
		return err
	}
	f.summarizeClasses(classes, stems)
	return f.folder.warnOfOthers(stems, f.warn)
}

func (f *fitting) summarizeClasses(classes []fit.Class, stems []string) {
	g := grid{textColumns: 1}
	g.add("model", "sequences", "rows", "states", "log-likelihood", "agreed")
	for k, c := range classes {
		g.add(f.folder.path(stems[k]), fmt.Sprint(c.Sequences), fmt.Sprint(c.Rows), fmt.Sprint(len(c.Shares)),
			fmt.Sprintf("%.4f", c.LogLikelihood), fmt.Sprintf("%d of %d", c.Agreed, c.Restarts))
	}
	fmt.Fprintf(os.Stderr, "Fitted %s, one for each value of %s.\n\n%s", count(len(classes), "model"), message.Printable(f.by), g)
	for _, c := range classes {
		for _, warning := range c.Warnings {
			fmt.Fprintf(os.Stderr, "Warning: class %q: %s\n", c.Name, message.Printable(warning))
		}
	}
}
