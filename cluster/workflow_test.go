package cluster

import (
	"log/slog"
	"testing"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

func TestALongJobKeepsToTemporalsLimits(t *testing.T) {
	r := newRig(t)
	line := "fit" + r.writeData(2, 40_000) + "--from slow.json --max-iter 200 --tol 0"
	client := r.start("hmm-cluster", line)
	r.same(client, line)
	replayer := worker.NewWorkflowReplayer()
	replayer.RegisterWorkflowWithOptions(runJob, workflow.RegisterOptions{Name: jobWorkflow})
	runs := 0
	for run := ""; runs == 0 || run != ""; runs++ {
		h := new(history.History)
		for events := server.client.GetWorkflowHistory(t.Context(), r.jobOf(client), run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			if r.check(err); event.Size() > 2000 {
				t.Errorf("an event has %d bytes", event.Size())
			}
			h.Events = append(h.Events, event)
		}
		if len(h.Events) > mostEvents+100 {
			t.Errorf("a run has %d events", len(h.Events))
		}
		r.check(replayer.ReplayWorkflowHistory(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), h))
		run = h.Events[0].GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId()
	}
	if runs < 2 {
		t.Error("the workflow has not continued as new")
	}
}
