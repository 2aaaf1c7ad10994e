package cli

import (
	"fmt"
	"os"
	"sync/atomic"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/trellis-go/hmm/fit"
)

// showProgress draws a bar until stop is called, if standard error is a terminal.
func showProgress() (update func(fit.Progress), stop func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil, func() {}
	}
	var latest atomic.Pointer[fit.Progress]
	status := decor.Any(func(decor.Statistics) string {
		p := latest.Load()
		if p == nil {
			return ""
		}
		return fmt.Sprintf(" update %d, log-likelihood %.2f", p.Iteration, p.LogLikelihood)
	})
	bars := mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(24))
	const steps = 1000
	bar := bars.AddBar(steps+1, mpb.PrependDecorators(decor.Name("fitting")), mpb.AppendDecorators(decor.Elapsed(decor.ET_STYLE_GO), status))
	update = func(p fit.Progress) {
		if before := latest.Swap(&p); before == nil || before.Share != p.Share {
			bar.SetCurrent(int64(steps * p.Share))
		}
	}
	return update, func() {
		bar.Abort(true)
		bars.Wait()
	}
}
