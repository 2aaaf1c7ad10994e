package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/modelfile"
	"github.com/trellis-go/hmm/table"
)

type fitFlags struct {
	dataFlags
	fit.Options
	states       int
	emissions    emissions
	from, method string
}

func (a *app) fit() *cobra.Command {
	var flags fitFlags
	cmd := &cobra.Command{
		Use:   "fit DATA... (--states N | --from MODEL)",
		Short: "Learn a model from data",
		Long: `Learn a model from data, by Baum-Welch from several starts. The model goes to
-o or to standard output, and a summary to standard error.`,
		Example: `  hmm fit nile.csv --emit volume=gaussian --states 2 -o nile.json
  hmm fit lambda.fa --states 2 -o lambda.json
  hmm fit --obs red,white,red --from boxes.json --max-iter 1 --tol 0`,
		PreRunE: func(*cobra.Command, []string) error { return flags.check() },
		RunE:    a.run(func(ctx context.Context, paths []string) error { return flags.run(ctx, a, paths) }),
	}
	flags.register(cmd, 0)
	set := cmd.Flags()
	set.IntVar(&flags.states, "states", 0, "fit `N` states")
	set.Var(&flags.emissions, "emit", "model these columns with this family: "+familyNames+" (repeatable)")
	set.StringVar(&flags.from, "from", "", "start from this `model`, once, and keep its structure, names and zeros")
	set.StringVar(&flags.method, "method", "auto", "the training method: `auto|baum-welch`")
	set.IntVar(&flags.MaxIterations, "max-iter", fit.DefaultMaxIterations, "make at most `K` updates from each start")
	set.Float64Var(&flags.Tolerance, "tol", fit.DefaultTolerance, "stop when the log-likelihood has less than `E` to gain; 0 makes exactly K updates")
	set.IntVar(&flags.Restarts, "restarts", fit.DefaultRestarts, "try `R` starts")
	set.Uint64Var(&flags.Seed, "seed", defaultSeed, "the `number` that fixes the starts")
	return cmd
}

func (f *fitFlags) check() error {
	given := f.command.Flags().Changed
	switch {
	case f.from == "" && !given("states"):
		return errors.New("give the number of states with --states N, or a model to start from with --from")
	case f.from != "" && (given("emit") || given("restarts") && f.Restarts != 1):
		return errors.New("--from starts once and keeps the model's emissions, so it takes no --emit or --restarts")
	case given("states") && (f.states < 1 || f.states > hmm.MaxStates):
		return fmt.Errorf("--states must be from 1 to the limit of %d", hmm.MaxStates)
	case f.MaxIterations < 1 || f.Restarts < 1:
		return errors.New("--max-iter and --restarts must be at least 1")
	case f.Tolerance < 0 || math.IsNaN(f.Tolerance):
		return errors.New("--tol must be 0 or more")
	}
	return checkChoice("method", f.method, "auto", "baum-welch")
}

func (f *fitFlags) run(ctx context.Context, a *app, paths []string) error {
	start, err := f.readStart(a)
	if err != nil {
		return err
	}
	o := f.options(a, start)
	if start == nil {
		o.Fields, o.Choose = f.emissions.fields(), f.emissions.choose
	}
	t, err := table.Read(ctx, o, f.sources(paths)...)
	if err != nil {
		return err
	}
	if err := f.checkMemory(a, start, t.Data); err != nil {
		return err
	}
	result, err := f.train(ctx, start, t.Data, a.threads)
	if err != nil {
		return t.Explain(err)
	}
	if err := modelfile.Write(a.output.Writer, &modelfile.File{Model: result.Model, Sequence: o.Sequence, Fit: &result.Report}); err != nil {
		return err
	}
	if err := a.output.commit(); err != nil {
		return err
	}
	summarize(os.Stderr, result, t.Data)
	return nil
}

// readStart returns the model of --from, or nil.
func (f *fitFlags) readStart(a *app) (*modelfile.File, error) {
	if f.from == "" {
		return nil, nil
	}
	start, err := a.readModel(f.from)
	if err == nil && f.states != 0 && f.states != len(start.Model.States()) {
		return nil, usagef("--states is %d, but %s has %d", f.states, f.from, len(start.Model.States()))
	}
	return start, err
}

// checkMemory refuses a model whose copies and statistics will not fit.
func (f *fitFlags) checkMemory(a *app, start *modelfile.File, d *hmm.Data) error {
	const (
		sharedBytes, runBytes = 200, 130 // for each parameter, as measured
		mostRuns              = 5        // held at once: the finalists and a trial
	)
	states, runs := f.states, min(f.Restarts, mostRuns)
	moves := states * states
	if start != nil {
		states, runs = len(start.Model.States()), 1
		moves = states * states
		if chain, ok := start.Model.Chain().(hmm.Sparse); ok {
			moves = len(chain.Edges)
		}
	}
	return a.afford(moves+states*countSymbols(d), "parameters", sharedBytes+runs*runBytes, engineFor(states, d.Rows(), bothWays))
}

func countSymbols(d *hmm.Data) (symbols int) {
	for _, column := range d.Columns() {
		listed, _ := column.Codes()
		symbols += len(listed)
	}
	return symbols
}

func (f *fitFlags) train(ctx context.Context, start *modelfile.File, d *hmm.Data, threads int) (*fit.Result, error) {
	progress, stop := showProgress()
	defer stop()
	o := f.Options
	o.Threads, o.Progress = threads, progress
	if o.Tolerance == 0 {
		o.Tolerance = -1 // the library's way to ask for exactly MaxIterations updates
	}
	if start != nil {
		return fit.From(ctx, start.Model, d, o)
	}
	return fit.Search(ctx, d, f.states, f.emissions.families(), o)
}
