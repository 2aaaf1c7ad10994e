// Package cli is the hmm command: flags in, library calls, results out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/message"
	"github.com/trellis-go/hmm/table"
)

const (
	exitDone     = 0
	exitBadInput = 1
	exitBadUsage = 2
	exitSignal   = 128 // plus the signal's number, as shells have it
)

// app is what all commands share.
type app struct {
	interruption
	output  output
	threads int
	memory  int64 // the bytes that the process may use

	modelTexts map[string][]byte // nil unless they are to be sent to a cluster
	worker     *Worker           // nil unless it works for a cluster
	part       *Part             // nil unless it writes only some of a result
}

// Main runs the command that os.Args gives, and returns the exit status.
func Main() int { return run((*app).root) }

func run(root func(*app) *cobra.Command) int {
	signal.Ignore(syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}

	// The work has its own goroutine, because nothing can cancel a blocked read or write.
	a := &app{memory: Memory()}
	defer a.output.discard()
	var interrupt context.CancelFunc
	a.interrupted, interrupt = context.WithCancel(context.Background())
	defer interrupt()
	status := make(chan int, 1)
	go func() { status <- conclude(withCompletions(root(a)).ExecuteContextC(context.Background())) }()
	select {
	case code := <-status:
		return code
	case s := <-signals:
		if interrupt(); a.awaited.Load() {
			select {
			case <-status:
			case s = <-signals: // the user will not wait
			}
		}
		a.output.discard()
		dieOf(s)
		return exitSignal + int(s.(syscall.Signal))
	}
}

// dieOf ends the process by the signal, where the system can. After a plain exit, a shell would go
// on with its loop or script.
func dieOf(s os.Signal) {
	signal.Reset(s)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(100 * time.Millisecond) // another thread may be the one to take it
	}
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "hmm",
		Short: "Score, decode, simulate and fit hidden Markov models",
		Example: `  hmm fit nile.csv --emit volume=gaussian --states 2 -o nile.json
  hmm decode nile.json nile.csv`,
	}
	a.registerCommon(root.PersistentFlags())
	return withCommands(root, a.score(), a.decode(), a.posterior(), a.filter(), a.forecast(), a.sample(), newFitting(a).command,
		a.evaluate(), a.classify(), a.show(), a.explain(), a.report(), a.version())
}

func (a *app) registerCommon(set *pflag.FlagSet) {
	set.StringVarP(&a.output.path, "output", "o", "", "write the result to this `file`, not to standard output")
	set.IntVar(&a.threads, "threads", 0, "use at most `N` cores, which changes no result (default all)")
}

func withCommands(root *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	root.Version, root.SilenceErrors, root.SilenceUsage = versionLine(), true, true
	root.SetVersionTemplate("{{.Version}}\n")
	root.AddCommand(commands...)
	refuseUnknownTopics(root)
	return root
}

// refuseUnknownTopics makes "hmm help nope" bad usage. Cobra would call it a success.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Example = "  hmm help fit"
	help.Args = func(_ *cobra.Command, topic []string) error {
		_, _, err := root.Find(topic)
		return err
	}
}

// run wraps a command's work in what all commands do before and after.
func (a *app) run(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if a.worker != nil {
			return a.workForCluster(cmd.Context(), work, args)
		}
		if _, err := hmm.Kernel(); err != nil {
			return err
		}
		if a.threads < 0 {
			return errors.New("--threads cannot be negative")
		}
		if a.threads == 0 || a.threads > runtime.GOMAXPROCS(0) {
			a.threads = runtime.GOMAXPROCS(0)
		}
		runtime.GOMAXPROCS(a.threads) // so that the collector keeps to them too
		err := a.output.open(args)
		if err == nil {
			err = work(cmd.Context(), args)
		}
		if err == nil {
			err = a.output.commit()
		}
		return asFailure(err)
	}
}

func asFailure(err error) error {
	_, usage := errors.AsType[usageError](err)
	if fault, ok := errors.AsType[*Fault](err); err == nil || usage || ok && fault.Usage {
		return err
	}
	return failure{err}
}

// A failure is an error of the work itself. Every other error, such as cobra's, is bad usage.
type failure struct{ error }

// A usageError is bad usage that shows only once the work has begun.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// conclude prints the error that ended a command, if any, and returns the exit status.
func conclude(cmd *cobra.Command, err error) int {
	f, failed := errors.AsType[failure](err)
	switch status, exits := f.error.(Exit); {
	case exits:
		return int(status)
	case err == nil || errors.Is(f.error, syscall.EPIPE) || errors.Is(f.error, context.Canceled):
		return exitDone
	case failed:
		note("%v%s", err, hint(f.error))
		return exitBadInput
	}
	for k, line := range strings.Split(strings.TrimSpace(err.Error()), "\n") {
		if k == 0 {
			note("%s", line)
		} else {
			fmt.Fprintln(os.Stderr, message.Printable(strings.ReplaceAll(line, "\t", "  ")))
		}
	}
	fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	return exitBadUsage
}

// note writes a line to standard error.
func note(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "hmm:", message.Printable(fmt.Sprintf(format, args...)))
}

func (a *app) warnOfReading(e *table.Error) { a.warn(e.Error() + hint(e)) }

func (a *app) warn(message string) {
	if a.worker != nil {
		a.worker.Warn(message)
	} else {
		note("warning: %s", message)
	}
}
