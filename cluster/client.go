package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/trellis-go/hmm/internal/cli"
)

// running is a job as its client has it.
type running struct {
	*folder
	server client.Client
}

func (c *cluster) Start(ctx context.Context, command *cli.Job, note func(string, ...any)) (cli.Running, error) {
	j, err := newJob(command, c.folder)
	if err != nil {
		return nil, err
	}
	server, err := dial(ctx, slog.DiscardHandler)
	if err != nil {
		return nil, err
	}
	shared, err := os.OpenRoot(c.folder)
	if err != nil {
		return nil, err
	}
	f, err := createFolder(shared, j)
	if err != nil {
		return nil, err
	}
	options := client.StartWorkflowOptions{ID: f.id, TaskQueue: c.queue, WorkflowExecutionErrorWhenAlreadyStarted: true}
	switch _, err := server.ExecuteWorkflow(ctx, options, jobWorkflow, course{Job: f.id, Fit: j.Fit, Owners: make([]string, j.lots())}); {
	case temporal.IsWorkflowExecutionAlreadyStartedError(err):
		note("attached to the job %s", f.id)
	case err != nil:
		return nil, fmt.Errorf("cannot start the job: %w", err)
	default:
		note("started the job %s; if this command ends first, run it again to attach", f.id)
	}
	time.AfterFunc(silence/2, func() {
		if queue, err := server.DescribeTaskQueue(ctx, c.queue, enums.TASK_QUEUE_TYPE_WORKFLOW); err == nil && len(queue.Pollers) == 0 {
			note("waiting for a worker on the task queue %q", c.queue)
		}
	})
	return running{f, server}, nil
}

func (r running) Await(ctx context.Context, show func(float64, fmt.Stringer), deliver func(*cli.Outcome) error) error {
	defer r.server.Close()
	watching, stop := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	if show != nil {
		watcher.Go(func() { r.watch(watching, show) })
	}
	err := r.server.GetWorkflow(ctx, r.id, "").Get(ctx, nil)
	stop()
	watcher.Wait()
	if fault, ok := asFault(err); ok {
		usage := false
		_ = fault.Details(&usage) // without which it is no bad usage
		_ = r.remove("")          // a worker may still be writing, and the fault matters more
		return &cli.Fault{Message: fault.Message(), Usage: usage}
	} else if failed, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		err = errors.New(failed.Message())
	} else if ended, ok := errors.AsType[*temporal.WorkflowExecutionError](err); ok {
		err = fmt.Errorf("the server has ended the job: %w", ended.Unwrap())
	}
	if err != nil {
		return fmt.Errorf("%w; what is done is kept for the same command", err)
	}
	var o outcome
	if err := r.read("outcome", &o); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the job %s has finished, and another command that was attached to it has taken the result", r.id)
	} else if err != nil {
		return err
	}
	o.Text = joinedText{r.folder, o.Texts}
	if err := deliver(&o.Outcome); err != nil && !errors.Is(err, syscall.EPIPE) { // by which a reader such as head has had enough
		return err
	}
	return r.remove("")
}

// watch passes over a query that fails, as while no worker is there to answer it.
func (r running) watch(ctx context.Context, show func(float64, fmt.Stringer)) {
	for ticks := time.Tick(time.Second / 2); ctx.Err() == nil; {
		var s status
		if value, err := r.server.QueryWorkflow(ctx, r.id, "", statusQuery); err == nil && value.Get(&s) == nil && s.Lots > 0 {
			if !r.Fit {
				s.Share = float64(s.Served) / float64(s.Lots)
			}
			show(s.Share, s)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
		}
	}
}

func (s status) String() string {
	if s.Words == "" {
		return fmt.Sprintf("pass %d, %d%% done", s.Passes, 100*s.Served/s.Lots)
	}
	return fmt.Sprintf("pass %d, %s", s.Passes, s.Words)
}

func stopCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stop JOB",
		Short: "Stop a job",
		Long: `Stop a job. A fit ends with its best model so far. The command that started the job saves
that, now if it is attached, or else when it is run again.`,
		Example: "  hmm-cluster stop hmm-5f1c0e7a9b3d2c4e6f8a0b1c",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			server, err := dial(cmd.Context(), slog.DiscardHandler)
			if err != nil {
				return err
			}
			defer server.Close()
			err = server.SignalWorkflow(cmd.Context(), args[0], "", stopSignal, nil)
			if _, ok := errors.AsType[*serviceerror.NotFound](err); ok {
				return fmt.Errorf("no job %s is running", args[0])
			}
			return err
		},
	}
}
