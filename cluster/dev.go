package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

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
	server, err := startServer(ctx)
	if err != nil {
		return err
	}
	defer server.stop()
	ctx, lost := context.WithCancelCause(ctx)
	exits := make(chan struct{})
	defer func() {
		for lost(nil); workers > 0; workers-- {
			<-exits
		}
	}()
	for range workers {
		w := server.child(ctx, self, "worker", "--folder", c.folder, "--task-queue", c.queue, "--threads", strconv.Itoa(max(runtime.GOMAXPROCS(0)/workers, 1)))
		w.Env = append(w.Env, fmt.Sprint("GOMEMLIMIT=", cli.Memory()/int64(workers)))
		go func() {
			output, err := w.CombinedOutput()
			lines := strings.Split(strings.TrimSpace(string(output)), "\n")
			lost(fmt.Errorf("a worker has ended (%v): %s", err, lines[len(lines)-1]))
			exits <- struct{}{}
		}()
	}
	command := server.child(ctx, self, args...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	err = command.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return cli.Exit(exit.ExitCode())
	} else if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// A devServer is Temporal's, on loopback, without its web page and its check for new versions.
type devServer struct {
	*exec.Cmd
	client client.Client
	env    []string // in which a process takes this server, whatever the user's settings are
}

func startServer(ctx context.Context) (*devServer, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	free.Close()
	address := free.Addr().(*net.TCPAddr)
	s := &devServer{env: slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "TEMPORAL_") })}
	s.env = append(s.env, "TEMPORAL_ADDRESS="+address.String(), "TEMPORAL_CONFIG_FILE="+os.DevNull)
	s.Cmd = s.child(context.WithoutCancel(ctx), "temporal", "server", "start-dev", "--headless", "--ip", address.IP.String(), "--port", strconv.Itoa(address.Port),
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false",
		"--dynamic-config-value", "history.transferProcessorMaxPollRPS=1000") // or each task waits for up to 50 ms
	if err := s.Start(); err != nil {
		return nil, fmt.Errorf("%w; install Temporal's CLI, which conda-forge has as temporalio-cli", err)
	}
	options := client.Options{HostPort: address.String(), Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))}
	for start := time.Now(); time.Since(start) < time.Minute && ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if s.client, err = client.DialContext(ctx, options); err == nil {
			return s, nil
		}
	}
	s.stop()
	return nil, cmp.Or(ctx.Err(), fmt.Errorf("the development server has not started: %w", err))
}

// stop need not be gentle, since the server keeps nothing.
func (s *devServer) stop() {
	s.Process.Kill()
	s.Wait()
}

func (s *devServer) child(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.SysProcAttr = slices.Clone(s.env), endingWithParent()
	return cmd
}
