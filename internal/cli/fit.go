package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/modelfile"
	"github.com/trellis-go/hmm/table"
)

func (a *app) fit() *cobra.Command {
	f := &fitting{app: a}
	cmd := &cobra.Command{
		Use:   "fit DATA... (--states N | --labels COLUMN | --from MODEL)",
		Short: "Learn a model from data",
		Long: `Learn a model from data, by EM from many starts. The model goes to -o or to
standard output, and a summary to standard error. Ctrl-C saves the best so far.`,
		Example: `  hmm fit nile.csv --emit volume=gaussian --states 2 -o nile.json
  hmm fit lambda.fa --states 1-3 -o lambda.json
  hmm fit nile.csv --emit volume=gaussian --states 2 --share sd --start stationary
  hmm fit train.conllu --emit form=token --labels upos --order 2 -o tagger.json
  hmm fit train.csv --emit 'c*=gaussian' --sequence utterance --states 5 --by speaker -o speakers
  hmm fit --obs red,white,red --from boxes.json --max-iter 1 --tol 0`,
		PreRunE: func(*cobra.Command, []string) error { return cmp.Or(f.settle(), f.settleFolder()) },
		RunE:    a.run(f.run),
	}
	f.register(cmd)
	return cmd
}

// A fitting is one run of the command.
type fitting struct {
	*app
	fitFlags
	given       *hmm.Model // that of --from, or nil
	givenLabels string     // the column that its states are from
	reading     table.Options
	labelled    int          // states
	folder      folder       // of --by
	latest      *table.Table // the rows that training has come to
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
	if err := f.readModels(); err != nil {
		return err
	}
	if f.by != "" {
		return f.byClass(ctx, paths)
	}
	train := f.trainInMemory
	if f.Method == fit.Online {
		train = f.trainOnline
	}
	results, err := train(ctx, paths)
	if len(results) == 0 {
		return err
	}
	best := fit.Pick(results)
	file := f.fileOf(best)
	if err != nil {
		return f.saveInterrupted(file)
	}
	f.awaited.Store(false)
	if err := modelfile.Write(f.output.Writer, file); err != nil {
		return err
	}
	if err := f.output.commit(); err != nil {
		return err
	}
	f.summarize(os.Stderr, best)
	return f.compare(ctx, results, best)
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
		if _, err := os.Stat(path); err == nil && readOnce(path) || path == "-" {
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

func (f *fitting) trainInMemory(ctx context.Context, paths []string) (results []*fit.Result, err error) {
	if f.latest, err = table.Read(ctx, f.reading, f.sources(paths)...); err != nil {
		return nil, err
	}
	return f.train()
}

// train returns results beside an error only if it was interrupted.
func (f *fitting) train() (results []*fit.Result, _ error) {
	err := f.learn(func(ctx context.Context, families []fit.Family) (err error) {
		if f.given == nil {
			results, err = fit.Compare(ctx, f.latest.Data, f.states.fewest, f.states.most, families, f.Options)
			return err
		}
		result, err := fit.From(ctx, f.given, f.latest.Data, f.Options)
		if result != nil {
			results = []*fit.Result{result}
		}
		return err
	})
	return results, err
}

// learn does what every kind of training needs before and after.
func (f *fitting) learn(train func(context.Context, []fit.Family) error) error {
	if f.given == nil { // or else the reader has matched them to its states
		unifyKeys(f.latest, f.labels)
	}
	f.warnOfNewWords()
	families, err := f.families()
	if err := cmp.Or(err, f.settleLabels(), f.checkMemory(f.latest.Data), f.checkHeldOut(f.interrupted)); err != nil {
		return err
	}
	progress, stop := showProgress()
	defer stop()
	f.Threads, f.Progress, f.TransitionsOn = f.threads, progress, f.covariates
	ctx := f.interruptible()
	if err = train(ctx, families); errors.Is(err, fit.ErrNoParameter) {
		return usageError{err}
	}
	return f.latest.Explain(cmp.Or(err, ctx.Err()))
}

// warnOfNewWords is for --from, which keeps a model's words. The reader gives all others higher codes.
func (f *fitting) warnOfNewWords() {
	for _, e := range f.given.Emissions() {
		if token, ok := e.(emit.Token); ok {
			column, _ := f.latest.Data.Column(hmm.Field{Column: token.Column, Symbolic: true})
			if _, codes := column.Codes(); slices.ContainsFunc(codes, func(code int32) bool { return int(code) >= len(token.Words) }) {
				warn(fmt.Sprintf("%q has words that %s lacks, and --from learns no new ones; to add text, fit to the old and the new together", token.Column, f.from))
			}
		}
	}
}

// settleLabels does what had to wait for the names of the states.
func (f *fitting) settleLabels() error {
	if f.labels == "" || f.given != nil {
		return nil
	}
	if f.by != "" && f.ends != nil {
		return usagef("--end cannot go with both --labels and --by, since each class has states of its own")
	}
	names, err := fit.Labels(f.latest.Data, f.labels, f.LeftRight && f.by == "")
	if f.labelled = len(names); err != nil {
		return f.latest.Explain(err)
	}
	return f.settleEnds(names)
}
