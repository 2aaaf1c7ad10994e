package hmm

import (
	"runtime"

	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/trellis"
)

// An Option changes how work is done, and never its result.
type Option struct {
	threads  int
	progress func(done, total int)
}

// Threads limits the work to n goroutines. The default, also for an n of 0, is GOMAXPROCS.
func Threads(n int) Option { return Option{threads: n} }

// Progress calls f as the work goes on, from one goroutine at a time, with the rows that are done.
func Progress(f func(done, total int)) Option { return Option{progress: f} }

// Kernel names the vector instructions in use: "avx512", "avx2", "neon", or "go" for none. The
// environment variable HMM_KERNEL forces a lower one than the processor has; err says if it was
// ignored because it names none.
func Kernel() (name string, err error) {
	tier, err := kernel.Current()
	return tier.String(), err
}

func (s *source) task(options []Option) trellis.Task {
	task := trellis.Task{Graph: s.model.graph, Bounds: s.data.bounds, Source: s}
	for _, o := range options {
		if o.threads > 0 {
			task.Threads = o.threads
		}
		if o.progress != nil {
			task.Progress = o.progress
		}
	}
	if task.Threads == 0 {
		task.Threads = runtime.GOMAXPROCS(0)
	}
	return task
}
