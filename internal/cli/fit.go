package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/modelfile"
	"github.com/trellis-go/hmm/table"
)

func newFitting(a *app) *fitting {
	f := &fitting{app: a}
	f.learn = f.learnHere
	cmd := &cobra.Command{
		Use:   "fit DATA... (--states N | --labels COLUMN | --from MODEL)",
		Short: "Learn a model from data",
		Long: `Learn a model from data, by EM from many starts. The model goes to -o or to
standard output, and a summary to standard error. Ctrl-C saves the best so far.
Files that do not fit in memory together are kept, parsed, in a temporary file.`,
		Example: `  hmm fit nile.csv --emit volume=gaussian --states 2 -o nile.json
  hmm fit lambda.fa --states 1-2 -o lambda.json
  hmm fit nile.csv --emit volume=gaussian --states 2 --share sd --start stationary
  hmm fit train.conllu --emit form=token --labels upos --order 2 -o tagger.json
  hmm fit train.csv --emit 'c*=gaussian' --sequence utterance --states 5 --by speaker -o speakers
  hmm fit --obs red,white,red --from boxes.json --max-iter 1 --tol 0`,
		PreRunE: func(*cobra.Command, []string) error { return cmp.Or(f.settle(), f.settleFolder()) },
		RunE:    a.run(f.run),
	}
	f.register(cmd)
	return f
}

// A fitting is one run of the command.
type fitting struct {
	*app
	fitFlags
	given       *hmm.Model // that of --from, or nil
	givenLabels string     // the column that its states are from
	reading     table.Options
	folder      folder // of --by

	// learn trains on the files, here or elsewhere.
	learn    func(ctx context.Context, paths []string, save func(*Learnt) error) error
	labelled int          // states
	latest   *table.Table // the rows that training has come to, unless they are in shards
}

// settleFolder takes -o for the folder of --by.
func (f *fitting) settleFolder() error {
	if f.by == "" {
		return nil
	}
	if f.output.path == "" || f.output.path == "-" {
		return errors.New("--by writes a model for each class, so it needs a folder: -o DIR")
	}
	f.folder, f.output.path = folder(filepath.Clean(f.output.path)), ""
	return nil
}

func (f *fitting) run(ctx context.Context, paths []string) error {
	if err := checkStandardInput(append([]string{f.from, f.priorModel}, paths...)); err != nil {
		return err
	}
	err := f.readModels()
	if err == nil && f.by != "" {
		err = f.folder.check()
	}
	if err != nil {
		return err
	}
	return f.learn(ctx, paths, func(l *Learnt) error {
		if f.by != "" {
			return f.saveClasses(l, paths)
		}
		return f.save(ctx, l)
	})
}

func (f *fitting) save(ctx context.Context, l *Learnt) error {
	if len(l.Results) == 0 {
		note("interrupted before there was a model to save")
		return context.Canceled
	}
	best := l.Results[l.Best]
	file := f.fileOf(best)
	if l.Interrupted {
		return f.saveInterrupted(file)
	}
	f.awaited.Store(false)
	if err := modelfile.Write(f.output.Writer, file); err != nil {
		return err
	}
	if err := f.output.commit(); err != nil {
		return err
	}
	f.summarize(os.Stderr, best, l.Sequences)
	return f.compare(ctx, l.Results, best)
}

func (f *fitting) fileOf(r *fit.Result) *modelfile.File {
	return &modelfile.File{Model: r.Model, Sequence: f.reading.Sequence, Missing: f.reading.Missing, Labels: cmp.Or(f.labels, f.givenLabels), Fit: &r.Report}
}

func (f *fitting) readModels() (err error) {
	if f.from == "" {
		f.reading = f.options(f.app, nil)
		if f.reading.Choose = f.choose; f.areKnown() {
			f.reading.Fields = f.fields()
		}
	} else {
		file, err := f.readModel(f.from)
		if err != nil {
			return err
		}
		f.given, f.givenLabels, f.reading = file.Model, file.Labels, f.options(f.app, file)
		if n := len(f.given.States()); f.states.most != 0 && f.states != (stateRange{n, n}) {
			return usagef("--states must be left out or be %d, as %s has", n, f.from)
		}
	}
	if f.priorModel != "" {
		file, err := f.readModel(f.priorModel)
		if err != nil {
			return err
		}
		f.PriorModel = file.Model
	}
	if f.reading.Fields != nil {
		f.reading.Fields, err = withKeys(f.reading.Fields, f.labels, f.by)
	}
	if k := slices.IndexFunc(f.reading.Fields, func(field hmm.Field) bool { return field.Column == f.labels }); k >= 0 {
		f.reading.Fields[k].Symbols = f.given.States()
	}
	if f.labels == "" || f.given != nil {
		err = cmp.Or(err, f.settleEnds(f.given.States()))
	}
	return cmp.Or(err, f.output.spare(f.heldOut))
}

// checkHeldOut looks at the start of each file now, and not after all the training.
func (f *fitting) checkHeldOut(ctx context.Context) error {
	o := f.reading
	if o.Warn, o.Fields = nil, f.given.Fields(); f.given == nil {
		o.Fields = f.fields()
	}
	for _, path := range f.heldOut {
		if _, err := os.Stat(path); err == nil && f.readOnce(path) || path == "-" {
			return usagef("--held-out %s must be a file, since it is read more than once", path)
		}
		for _, err := range table.Loads(ctx, o, table.File(path)) {
			if err != nil {
				return err
			}
			break
		}
	}
	return nil
}
