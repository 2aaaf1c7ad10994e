package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/modelfile"
	"github.com/trellis-go/hmm/table"
)

func (a *app) fit() *cobra.Command {
	f := &fitting{app: a}
	cmd := &cobra.Command{
		Use:   "fit DATA... (--states N | --from MODEL)",
		Short: "Learn a model from data",
		Long: `Learn a model from data, by EM from many starts. The model goes to -o or to
standard output, and a summary to standard error. Ctrl-C saves the best so far.`,
		Example: `  hmm fit nile.csv --emit volume=gaussian --states 2 -o nile.json
  hmm fit lambda.fa --states 1-3 -o lambda.json
  hmm fit nile.csv --emit volume=gaussian --states 2 --share sd --start stationary
  hmm fit --obs red,white,red --from boxes.json --max-iter 1 --tol 0`,
		PreRunE: func(*cobra.Command, []string) error { return f.settle() },
		RunE:    a.run(f.run),
	}
	f.register(cmd)
	return cmd
}

// A fitting is one run of the command.
type fitting struct {
	*app
	fitFlags
	given   *hmm.Model // that of --from, or nil
	reading table.Options
	latest  *table.Table // the rows that training has come to
}

func (f *fitting) run(ctx context.Context, paths []string) error {
	if err := f.readModels(); err != nil {
		return err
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
	file := &modelfile.File{Model: best.Model, Sequence: f.reading.Sequence, Missing: f.reading.Missing, Fit: &best.Report}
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
		f.given, f.reading = file.Model, f.options(f.app, file)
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
	return cmp.Or(f.settleEnds(f.given), f.output.spare(f.heldOut))
}

// checkHeldOut looks at the start of each file now, and not after all the training.
func (f *fitting) checkHeldOut(ctx context.Context) error {
	o := f.reading
	if o.Warn = nil; f.given == nil {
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
func (f *fitting) train() (results []*fit.Result, err error) {
	d := f.latest.Data
	families, err := f.families()
	if err := cmp.Or(err, f.checkMemory(d), f.checkHeldOut(f.interrupted)); err != nil {
		return nil, err
	}
	progress, stop := showProgress()
	defer stop()
	f.Threads, f.Progress, f.TransitionsOn = f.threads, progress, f.covariates
	ctx := f.interruptible()
	if f.given == nil {
		results, err = fit.Compare(ctx, d, f.states.fewest, f.states.most, families, f.Options)
	} else if result, failure := fit.From(ctx, f.given, d, f.Options); result != nil {
		results, err = []*fit.Result{result}, failure
	} else {
		err = failure
	}
	if errors.Is(err, fit.ErrNoParameter) {
		return nil, usageError{err}
	}
	return results, f.latest.Explain(cmp.Or(err, ctx.Err()))
}

// checkMemory refuses a model whose copies and statistics will not fit.
func (f *fitting) checkMemory(d *hmm.Data) error {
	const (
		sharedBytes, runBytes = 250, 160 // for each parameter
		mostRuns              = 12       // held at once where they are large: the finalists, and each revived
	)
	states, runs := f.states.most, min(cmp.Or(f.Restarts, mostRuns), mostRuns)
	nodes, moves := states, states*states
	switch {
	case f.given != nil:
		states, nodes, runs = len(f.given.States()), f.given.Nodes(), 1
		moves = nodes * states
		if chain, ok := f.given.Chain().(hmm.Sparse); ok {
			moves = len(chain.Edges)
		}
	case f.covariates != nil || f.Order == 2:
		nodes, moves = min(states*states, hmm.MaxSparseStates), min(states*states*states, hmm.MaxEdges)
	case f.Durations != nil:
		nodes = min(states*cmp.Or(f.LongestStay, min(d.Rows(), 2000)), hmm.MaxSparseStates)
		moves = min(nodes*states, hmm.MaxEdges)
	}
	for _, e := range f.emissions {
		moves += states * len(e.components) * len(e.columns) * (1 + f.lags + len(f.regressors)) * (1 + f.lags + len(f.regressors))
		if e.is("mvgaussian") {
			moves += states * len(e.components) * len(e.columns) * len(e.columns)
		}
	}
	return f.afford(moves+states*countSymbols(d), "parameters", sharedBytes+runs*runBytes, engineFor(nodes, d.Rows(), bothWays))
}

func countSymbols(d *hmm.Data) (symbols int) {
	for _, column := range d.Columns() {
		listed, _ := column.Codes()
		symbols += len(listed)
	}
	return symbols
}
