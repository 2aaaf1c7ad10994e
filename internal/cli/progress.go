package cli

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/trellis-go/hmm/fit"
)

// A progress is told what share of the work is done, and how to word where it stands.
type progress = func(share float64, status fmt.Stringer)

// showProgress draws a bar until stop is called, if standard error is a terminal. Otherwise update is nil.
func (a *app) showProgress(title string) (update progress, stop func()) {
	switch {
	case a.worker != nil:
		return a.worker.Progress, func() {}
	case !term.IsTerminal(int(os.Stderr.Fd())):
		return nil, func() {}
	}
	var latest atomic.Pointer[fmt.Stringer]
	status := decor.Any(func(decor.Statistics) string {
		if s := latest.Load(); s != nil {
			return " " + (*s).String()
		}
		return ""
	})
	bars := mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(24))
	const steps = 1000
	bar, shown := bars.AddBar(steps+1, mpb.PrependDecorators(decor.Name(title)), mpb.AppendDecorators(decor.Elapsed(decor.ET_STYLE_GO), status)), 0.0
	update = func(share float64, status fmt.Stringer) {
		if latest.Store(&status); share != shown {
			shown = share
			bar.SetCurrent(int64(steps * share))
		}
	}
	return update, sync.OnceFunc(func() {
		bar.Abort(true)
		bars.Wait()
	})
}

type fitStatus fit.Progress

func (p fitStatus) String() string {
	return fmt.Sprintf("update %d, log-likelihood %.2f", p.Iteration, p.LogLikelihood)
}
