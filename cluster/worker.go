package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/trellis-go/hmm/internal/cli"
	"github.com/trellis-go/hmm/internal/message"
)

// A node is a worker process. Its exported methods are the activities.
type node struct {
	name    string // of the task queue that it has to itself
	shared  *os.Root
	threads int
	memory  int64         // for the work, beside the shards that it keeps
	cores   chan struct{} // held while a lot is served
	log     *slog.Logger
	sessions
}

func (c *cluster) workerCommand() *cobra.Command {
	var memory string
	var threads int
	var budget uint64
	cmd := &cobra.Command{
		Use:   "worker --folder FOLDER",
		Short: "Serve shards, until it is stopped",
		Long: `Serve shards, until it is stopped. The worker reads and writes only inside the folder.
It keeps the shards that it has parsed, and parses again those beyond --memory.`,
		Example: "  hmm-cluster worker --folder /mnt/data --memory 16GiB",
		Args:    cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			if threads < 0 {
				return errors.New("--threads cannot be negative")
			}
			if budget = uint64(cli.Memory()) / 2; cmd.Flags().Changed("memory") {
				if budget, err = humanize.ParseBytes(memory); err != nil || budget > uint64(cli.Memory())/4*3 {
					return fmt.Errorf("--memory is a size such as 500MB or 8GiB, and here at most %s", humanize.IBytes(uint64(cli.Memory())/4*3))
				}
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			return c.work(cmd.Context(), min(cmp.Or(threads, runtime.GOMAXPROCS(0)), runtime.GOMAXPROCS(0)), int64(budget))
		},
	}
	c.Register(cmd.Flags())
	cmd.MarkFlagRequired("folder") // since it is what jobs are let at
	cmd.Flags().Lookup("folder").DefValue = ""
	cmd.Flags().StringVar(&memory, "memory", "", "keep parsed shards up to this `size`, such as 8GiB (default half of the memory)")
	cmd.Flags().IntVar(&threads, "threads", 0, "use at most `N` cores, which changes no result (default all)")
	return cmd
}

func (c *cluster) work(ctx context.Context, threads int, budget int64) error {
	runtime.GOMAXPROCS(threads)
	shared, err := confine(c.folder)
	if err != nil {
		return err
	}
	server, err := dial(ctx, slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	if err != nil {
		return err
	}
	defer server.Close()
	n := &node{name: c.queue + "-" + rand.Text(), shared: shared, threads: threads, memory: cli.Memory() - budget,
		cores: make(chan struct{}, 1), log: slog.New(slog.NewTextHandler(os.Stderr, nil)), spare: budget}
	failed := make(chan error, 2)
	options := worker.Options{MaxHeartbeatThrottleInterval: silence / 5, OnFatalError: func(err error) { failed <- err }}
	options.DisableWorkflowWorker = true
	own := worker.New(server, n.name, options)
	// It takes new work only when it has done the last, which shares the lots out by speed.
	options.DisableWorkflowWorker, options.MaxConcurrentActivityExecutionSize = false, 1
	common := worker.New(server, c.queue, options)
	common.RegisterWorkflowWithOptions(runJob, workflow.RegisterOptions{Name: jobWorkflow})
	for _, w := range []worker.Worker{own, common} {
		w.RegisterActivity(n)
		if err := w.Start(); err != nil {
			return err
		}
		defer w.Stop()
	}
	n.log.Info("serving", "folder", c.folder, "queue", c.queue, "threads", threads, "memory", humanize.IBytes(uint64(budget)))
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return err
	}
}

// confine also keeps the process's temporary files in the folder.
func confine(folder string) (*os.Root, error) {
	shared, err := os.OpenRoot(folder)
	if err != nil {
		return nil, fmt.Errorf("--folder %s: %w", folder, message.WithoutPath(err))
	}
	temporary := filepath.Join(folder, jobsFolder)
	return shared, errors.Join(makeJobsFolder(shared), os.Setenv("TMPDIR", temporary), os.Setenv("TMP", temporary))
}

// command returns the job's, which tells warn of what it would print.
func (n *node) command(f *folder, warn func(string)) *cli.Worker {
	return &cli.Worker{Job: &f.Job, Register: new(cluster).Register, Open: f.open, Warn: warn, Threads: n.threads, Memory: n.memory}
}

// attend does an activity's work in the job's session, with a heartbeat.
func (n *node) attend(ctx context.Context, id string, work func(*session) error) error {
	done := make(chan struct{})
	defer close(done)
	go func() {
		for beats := time.Tick(silence / 10); ; {
			select {
			case <-beats:
				activity.RecordHeartbeat(ctx)
			case <-done:
				return
			}
		}
	}()
	s, err := n.session(n.shared, id)
	if err == nil {
		defer s.touch()
		err = work(s)
	}
	if fault, ok := errors.AsType[*cli.Fault](err); ok {
		return temporal.NewApplicationErrorWithOptions(fault.Message, faultType, temporal.ApplicationErrorOptions{
			NonRetryable: true, Category: temporal.ApplicationErrorCategoryBenign, Details: []any{fault.Usage}})
	}
	return err
}

// Forget lets go of a job that has ended.
func (n *node) Forget(_ context.Context, id string) error {
	n.end(id)
	return nil
}
