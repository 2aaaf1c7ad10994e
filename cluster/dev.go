package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"

	"github.com/trellis-go/hmm/internal/cli"
)

func devCommand() *cobra.Command {
	var workers int
	cmd := &cobra.Command{
		Use:   "dev (fit | score | decode) ...",
		Short: "Run one command on a server and workers that it starts on this machine",
		Long: `Start Temporal's development server and two workers, run one command on them, and stop them
again. The program temporal must be on the PATH. The server listens on loopback only, and has no
web page and no telemetry.`,
		Example: "  hmm-cluster dev fit days/*.csv --emit wind=gaussian --states 3 -o model.json",
		PreRunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || !slices.Contains([]string{"fit", "score", "decode"}, args[0]) || workers < 1 {
				return errors.New("give fit, score or decode with its arguments, and at least one worker")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return runOnDev(cmd.Context(), workers, args) },
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().IntVar(&workers, "workers", 2, "start `N` workers, which share the cores and the memory")
	return cmd
}

func runOnDev(ctx context.Context, workers int, args []string) error {
	c, own := new(cluster), pflag.NewFlagSet("", pflag.ContinueOnError)
	own.ParseErrorsAllowlist.UnknownFlags = true
	own.SetOutput(io.Discard)
	c.Register(own)
	_ = own.Parse(args) // the command itself reports what is wrong with them
	self, err := os.Executable()
	if err != nil {
		return err
	}
	server, env, err := startServer(ctx)
	if err != nil {
		return err
	}
	defer server.Stop()
	ctx, lost := context.WithCancelCause(ctx)
	exits := make(chan struct{})
	defer func() {
		for lost(nil); workers > 0; workers-- {
			<-exits
		}
	}()
	for range workers {
		w := exec.CommandContext(ctx, self, "worker", "--folder", c.folder, "--task-queue", c.queue, "--threads", strconv.Itoa(max(runtime.GOMAXPROCS(0)/workers, 1)))
		w.Env = append(slices.Clone(env), fmt.Sprint("GOMEMLIMIT=", cli.Memory()/int64(workers)))
		go func() {
			output, err := w.CombinedOutput()
			lines := strings.Split(strings.TrimSpace(string(output)), "\n")
			lost(fmt.Errorf("a worker has ended (%v): %s", err, lines[len(lines)-1]))
			exits <- struct{}{}
		}()
	}
	command := exec.CommandContext(ctx, self, args...)
	command.Env, command.Stdout, command.Stderr = env, os.Stdout, os.Stderr
	err = command.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return cli.Exit(exit.ExitCode())
	} else if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// startServer also returns the environment in which a process takes that server, whatever the user's settings are.
// The SDK starts it on loopback, without its web page and its check for new versions.
func startServer(ctx context.Context) (_ *testsuite.DevServer, env []string, _ error) {
	program, err := exec.LookPath("temporal")
	if err != nil {
		return nil, nil, errors.New("the program temporal is not on the PATH; install Temporal's CLI, which conda-forge has as temporalio-cli")
	}
	server, err := testsuite.StartDevServer(ctx, testsuite.DevServerOptions{ExistingPath: program, Stdout: io.Discard, Stderr: io.Discard,
		ExtraArgs:     []string{"--dynamic-config-value", "history.transferProcessorMaxPollRPS=1000"}, // or each task waits for up to 50 ms
		ClientOptions: &client.Options{Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))}})
	if err != nil {
		return nil, nil, fmt.Errorf("cannot start %s: %w", program, err)
	}
	env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "TEMPORAL_") })
	return server, append(env, "TEMPORAL_ADDRESS="+server.FrontendHostPort(), "TEMPORAL_CONFIG_FILE="+os.DevNull), nil
}
