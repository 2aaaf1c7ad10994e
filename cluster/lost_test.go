//go:build unix

package cluster

import (
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestAWorkerIsKilledInThePass(t *testing.T) {
	for name, leads := range map[string]bool{"leader": true, "other": false} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			line := "fit" + r.writeData(8, 40_000) + "--from slow.json --max-iter 25"
			client := r.start("hmm-cluster", line)
			r.afterPasses(6)
			victim, survivor := r.workers[0], r.workers[1]
			if strings.Contains(victim.stderr.String(), "leading") != leads {
				victim, survivor = survivor, victim
			}
			// It is held until some shards of a pass are done, and its own are not.
			r.until("a pass is half made", func() bool {
				r.check(victim.Process.Signal(syscall.SIGSTOP))
				time.Sleep(time.Second)
				if len(r.inJobs("*/request")) == 1 && len(r.inJobs("*/[0-7]")) < 6 {
					return true
				}
				r.check(victim.Process.Signal(syscall.SIGCONT))
				return false
			})
			parsed := strings.Count(survivor.stderr.String(), "parsed")
			r.check(victim.Process.Kill())
			if r.same(client, line); strings.Count(survivor.stderr.String(), "parsed") == parsed {
				t.Errorf("the survivor took over no shard:\n%s", r.logs())
			}
		})
	}
}
