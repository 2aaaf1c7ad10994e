// Package cluster is the hmm-cluster command. docs/cluster.md is its manual.
//
// A job is a command line of hmm, and has a folder among the shared files (folder.go). Its workflow (workflow.go)
// takes turns at two activities. Lead runs the command's own code until that needs a pass over the data (lead.go).
// Serve makes the pass over some of the files (serve.go). Requests and replies are files, named by what
// was asked, so that any worker can lead a job again from its start without a pass being made twice.
package cluster

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/trellis-go/hmm/internal/cli"
)

// Main runs the command that os.Args gives, and returns the exit status.
func Main() int { return cli.MainOver(new(cluster)) }

// A cluster is the workers that have one folder and one task queue.
type cluster struct{ folder, queue string }

func (c *cluster) Register(set *pflag.FlagSet) {
	set.StringVar(&c.folder, "folder", ".", "the `folder` that all workers share, which has the data")
	set.StringVar(&c.queue, "task-queue", "hmm", "the `name` of Temporal's task queue")
}

func (c *cluster) Commands() []*cobra.Command {
	return []*cobra.Command{c.workerCommand(), stopCommand(), devCommand()}
}

// dial takes Temporal's usual settings, from its file and the environment.
func dial(ctx context.Context, logs slog.Handler) (client.Client, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, fmt.Errorf("cannot read the settings for Temporal: %w", err)
	}
	if options.Logger = log.NewStructuredLogger(slog.New(logs)); options.HostPort == "" {
		options.HostPort = client.DefaultHostPort
	}
	temporal, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Temporal at %s, which TEMPORAL_ADDRESS changes: %w", options.HostPort, err)
	}
	return temporal, nil
}
