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
	bar := bars.AddBar(0,
		mpb.PrependDecorators(decor.CountersNoUnit("fitting %d/%d")),
		mpb.AppendDecorators(decor.Elapsed(decor.ET_STYLE_GO), status))
	update = func(p fit.Progress) {
		if before := latest.Swap(&p); before == nil || before.Done != p.Done || before.Total != p.Total {
			bar.SetTotal(int64(p.Total), false)
			bar.SetCurrent(int64(p.Done))
		}
	}
	return update, func() {
		bar.Abort(true)
		bars.Wait()
	}
}
