package cluster

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// The names that Temporal knows things by.
const (
	jobWorkflow    = "hmm-job"
	leadActivity   = "Lead"
	serveActivity  = "Serve"
	forgetActivity = "Forget"
	stopSignal     = "stop"
	statusQuery    = "status"
	faultType      = "Fault" // of an error that is not tried again
)

const (
	// A worker that is silent for this long is taken to be lost.
	silence = 10 * time.Second
	// A piece of work that is lost so often may be what ends its workers.
	mostTries = 5
	// A workflow continues as new after about so many events. Temporal's limit is 51,200.
	mostEvents = 2000
)

// A course is all that a job's workflow knows, and carries on to its next run. A worker is named by the task
// queue that it has to itself, and "" stands for any.
type course struct {
	Job      string
	Fit      bool     // it has something to save if it is stopped
	Owners   []string // for each lot, the worker that keeps it
	Leader   string
	Losses   int // of leaders, since the last pass
	Stopping bool
	Status   status
}

type status struct {
	Passes       int
	Served, Lots int     // in this pass
	Share        float64 // of a fit, and where that stands
	Words        string
}

// runJob drives the EM loop: it lets a leader go on to the next pass, and has the workers make it.
func runJob(ctx workflow.Context, c course) error {
	if err := workflow.SetQueryHandler(ctx, statusQuery, func() (status, error) { return c.Status, nil }); err != nil {
		return err
	}
	work, cancel := workflow.WithCancel(ctx)
	stops := workflow.GetSignalChannel(ctx, stopSignal)
	workflow.Go(ctx, func(ctx workflow.Context) {
		stops.Receive(ctx, nil)
		if c.Stopping = true; !c.Fit {
			cancel()
		}
	})
	for {
		done, err := c.advance(work)
		if done || err != nil {
			cancel()
			c.forget(ctx)
			return err
		}
		if info := workflow.GetInfo(ctx); stops.Len() == 0 && (info.GetContinueAsNewSuggested() || info.GetCurrentHistoryLength() > mostEvents) {
			return workflow.NewContinueAsNewError(ctx, jobWorkflow, c)
		}
	}
}

// on has an activity tried once, since only the workflow can send it to another worker.
func on(ctx workflow.Context, worker string) workflow.Context {
	o := workflow.ActivityOptions{TaskQueue: worker, HeartbeatTimeout: silence, StartToCloseTimeout: 30 * 24 * time.Hour,
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1}, DisableEagerExecution: true}
	if worker != "" {
		o.ScheduleToStartTimeout = silence
	}
	return workflow.WithActivityOptions(ctx, o)
}

func asFault(err error) (*temporal.ApplicationError, bool) {
	fault, ok := errors.AsType[*temporal.ApplicationError](err)
	return fault, ok && fault.Type() == faultType
}

// finalError returns nil if work that has failed so often is worth another try.
func finalError(err error, tries int) error {
	if fault, ok := asFault(err); ok {
		return fault
	} else if temporal.IsCanceledError(err) {
		return temporal.NewApplicationError("the job was stopped", faultType, false)
	} else if tries < mostTries {
		return nil
	}
	cause := "its worker was lost"
	if reported, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		cause = reported.Message()
	}
	return temporal.NewApplicationError(fmt.Sprintf("the same work has failed %d times, the last since %s", tries, cause), "")
}

func (c *course) advance(ctx workflow.Context) (done bool, _ error) {
	var next step
	if err := workflow.ExecuteActivity(on(ctx, c.Leader), leadActivity, c.Job, c.Stopping).Get(ctx, &next); err != nil {
		c.lose(c.Leader)
		c.Losses++
		return false, finalError(err, c.Losses)
	}
	if c.Leader, c.Status.Share, c.Status.Words = next.Worker, next.Share, next.Words; next.Request == "" {
		return next.Done, nil
	}
	c.Losses = 0
	return false, c.pass(ctx, next.Request)
}

// lose takes all from a worker, so that nothing more waits for it.
func (c *course) lose(worker string) {
	if c.Leader == worker {
		c.Leader = ""
	}
	for lot, owner := range c.Owners {
		if owner == worker {
			c.Owners[lot] = ""
		}
	}
}

// pass gives each worker the lots that it keeps, all in one activity. Each other lot goes to the first that is free.
func (c *course) pass(ctx workflow.Context, request string) (failure error) {
	c.Status.Passes, c.Status.Served, c.Status.Lots = c.Status.Passes+1, 0, len(c.Owners)
	selector := workflow.NewSelector(ctx)
	var send func(worker string, lots []int, tries int)
	send = func(worker string, lots []int, tries int) {
		if worker == "" && len(lots) > 1 {
			for _, lot := range lots {
				send("", []int{lot}, tries)
			}
			return
		}
		selector.AddFuture(workflow.ExecuteActivity(on(ctx, worker), serveActivity, c.Job, request, lots), func(f workflow.Future) {
			var result served
			if err := f.Get(ctx, &result); err == nil {
				c.note(lots, result)
			} else if failure = finalError(err, tries); failure == nil {
				c.lose(worker)
				send("", lots, tries+1)
			}
		})
	}
	kept := map[string][]int{}
	for lot, owner := range c.Owners {
		kept[owner] = append(kept[owner], lot)
	}
	for _, owner := range slices.Sorted(maps.Keys(kept)) {
		send(owner, kept[owner], 1)
	}
	for c.Status.Served < len(c.Owners) && failure == nil {
		selector.Select(ctx)
	}
	return failure
}

func (c *course) note(lots []int, s served) {
	for _, lot := range lots {
		if c.Owners[lot] = s.Worker; slices.Contains(s.Unkept, lot) {
			c.Owners[lot] = ""
		}
	}
	c.Status.Served += len(lots)
}

// forget frees the workers' memory. One that misses this does so itself, in time.
func (c *course) forget(ctx workflow.Context) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	var calls []workflow.Future
	for _, worker := range slices.Compact(slices.Sorted(slices.Values(append(c.Owners, c.Leader)))) {
		if worker != "" {
			soon := workflow.WithScheduleToCloseTimeout(on(ctx, worker), 2*time.Second)
			calls = append(calls, workflow.ExecuteActivity(soon, forgetActivity, c.Job))
		}
	}
	for _, call := range calls {
		_ = call.Get(ctx, nil)
	}
}
