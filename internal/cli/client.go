package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/trellis-go/hmm/table"
)

// A Cluster does the work of fit, score and decode elsewhere, where a [Worker] takes it up.
type Cluster interface {
	// Register adds its own flags to one of those commands.
	Register(*pflag.FlagSet)
	// Commands returns its other commands. A signal ends their context, and waits for them.
	Commands() []*cobra.Command
	// Start starts a job, or attaches to it if it is running.
	Start(ctx context.Context, job *Job, note func(string, ...any)) (Running, error)
}

// Running is a job that has started.
type Running interface {
	// Await gives the outcome to deliver. Unless that fails, the job is then forgotten. Progress may be nil.
	Await(ctx context.Context, show progress, deliver func(*Outcome) error) error
}

// A Job is a command line, and the files that it names.
type Job struct {
	Args      []string
	Version   string
	Data      []string
	Models    map[string][]byte // the text of each, by its name in Args
	Fit       bool
	Undivided bool // one worker must do it all
	Terminal  bool // the result may be shown on one
}

// An Outcome is what a job has made.
type Outcome struct {
	Warnings []string
	Learnt   *Learnt     // by fit
	Text     io.WriterTo `json:"-"` // of the others
}

// A Fault is an error in a job itself, which no other worker would do better with.
type Fault struct {
	Message string
	Usage   bool
}

func (f *Fault) Error() string { return f.Message }

// Exit is an error that ends the process with this status, and no message.
type Exit int

func (e Exit) Error() string { return fmt.Sprint("exit status ", int(e)) }

// MainOver is [Main] for hmm-cluster.
func MainOver(c Cluster) int {
	return run(func(a *app) *cobra.Command {
		f := newFitting(a)
		a.modelTexts = map[string][]byte{}
		f.learn = func(ctx context.Context, paths []string, save func(*Learnt) error) error {
			return f.learnOver(ctx, c, paths, save)
		}
		commands := a.jobCommands(c.Register, f)
		for _, cmd := range commands[1:] {
			cmd.RunE = a.run(func(ctx context.Context, args []string) error { return a.writeOver(ctx, c, cmd, args) })
		}
		for _, cmd := range c.Commands() {
			commands = append(commands, a.awaiting(cmd))
		}
		return withCommands(&cobra.Command{Use: "hmm-cluster", Short: "Fit, score and decode hidden Markov models on many machines"}, commands...)
	})
}

// jobCommands returns fit, and then the others that make jobs.
func (a *app) jobCommands(register func(*pflag.FlagSet), f *fitting) []*cobra.Command {
	commands := []*cobra.Command{f.command, a.score(), a.decode()}
	for _, cmd := range commands {
		a.registerCommon(cmd.Flags())
		register(cmd.Flags())
		cmd.Flag("obs").Hidden = true
		cmd.Long = fmt.Sprintf("Run hmm %s on the workers. DATA is files in the folder that they share. The job goes on\n"+
			"if this command ends, and the same command attaches to it again.", cmd.Name())
		cmd.Example = fmt.Sprintf("  hmm-cluster %s model.json days/*.csv", cmd.Name())
	}
	f.command.Example = "  hmm-cluster fit days/*.csv --emit wind=gaussian --states 3 -o model.json"
	return commands
}

// awaiting lets a command finish after a signal.
func (a *app) awaiting(cmd *cobra.Command) *cobra.Command {
	work := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cmd.SetContext(a.interruptible())
		return asFailure(work(cmd, args))
	}
	return cmd
}

func (f *fitting) learnOver(ctx context.Context, c Cluster, paths []string, save func(*Learnt) error) error {
	if f.given != nil || f.areKnown() {
		if err := f.checkHeldOut(ctx); err != nil {
			return err
		}
	}
	job := &Job{Data: paths, Fit: true, Undivided: f.by != "" || f.method == "online"}
	interrupted := false
	err := f.send(ctx, c, job, "fitting", func(o *Outcome) error {
		err := save(o.Learnt)
		if interrupted = errors.Is(err, context.Canceled); interrupted {
			return nil
		}
		return err
	})
	if interrupted {
		return errors.New("the job was stopped before its end")
	}
	return err
}

func (a *app) writeOver(ctx context.Context, c Cluster, cmd *cobra.Command, args []string) error {
	if _, err := a.readModel(args[0]); err != nil {
		return err
	}
	format, _, _ := table.Format(a.output.path)
	undivided := format == ".parquet" || format == ".xlsx" || slices.ContainsFunc([]string{"path", "draw", "online"}, cmd.Flags().Changed)
	job := &Job{Data: args[1:], Undivided: undivided, Terminal: a.output.target == ""}
	return a.send(ctx, c, job, strings.TrimSuffix(cmd.Name(), "e")+"ing", func(o *Outcome) error {
		if _, err := o.Text.WriteTo(a.output.Writer); err != nil {
			return err
		}
		return a.output.commit()
	})
}

func (a *app) send(ctx context.Context, c Cluster, job *Job, title string, deliver func(*Outcome) error) error {
	if len(job.Data) == 0 || slices.Contains(job.Data, "-") {
		return usagef("the workers can read only files in the folder that they share, and not --obs or standard input")
	}
	job.Args, job.Version, job.Models = os.Args[1:], release(), a.modelTexts
	if k := slices.IndexFunc(job.Args, func(arg string) bool { return !utf8.ValidString(arg) }); k >= 0 {
		return fmt.Errorf("%q is not UTF-8, and so cannot be sent to the workers; rename it", job.Args[k])
	}
	running, err := c.Start(ctx, job, note)
	if err != nil {
		return err
	}
	show, stop := a.showProgress(title)
	defer stop()
	return running.Await(ctx, show, func(o *Outcome) error {
		stop()
		for _, warning := range o.Warnings {
			a.warn(warning)
		}
		return deliver(o)
	})
}
