package report

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/trellis-go/hmm/emit"
)

// A tab has a report open. The test fails if that writes to the console or asks for anything.
type tab struct {
	*testing.T
	ctx context.Context
}

func open(t *testing.T, r Request) tab {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("there is no chromium on the PATH")
	}
	var page strings.Builder
	path := filepath.Join(t.TempDir(), "report.html")
	if err := errors.Join(HTML(t.Context(), &page, r), os.WriteFile(path, []byte(page.String()), 0o666)); err != nil {
		t.Fatal(err)
	}
	var mutex sync.Mutex
	var faults []string
	listen := func(event any) {
		mutex.Lock()
		defer mutex.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			faults = append(faults, e.ExceptionDetails.Exception.Description)
		case *runtime.EventConsoleAPICalled:
			faults = append(faults, fmt.Sprint("console.", e.Type))
		case *log.EventEntryAdded:
			faults = append(faults, e.Entry.Text)
		case *network.EventRequestWillBeSent:
			if e.Request.URL != "file://"+path {
				faults = append(faults, "a request for "+e.Request.URL)
			}
		}
	}
	ctx, stop := context.WithTimeout(context.Background(), 2*time.Minute)
	ctx, closeBrowser := chromedp.NewContext(ctx, chromedp.WithAllocatorOptions(chromedp.ExecPath(chromium)), chromedp.WithListener(listen))
	t.Cleanup(func() {
		closeBrowser()
		stop()
		mutex.Lock()
		defer mutex.Unlock()
		for _, fault := range faults {
			t.Error(fault)
		}
	})
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(1000, 1400), chromedp.Navigate("file://"+path))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// await waits until a condition holds on the page.
func (b tab) await(condition string) {
	b.Helper()
	if _, err := chromedp.Run(b.ctx, chromedp.PollFunction[bool]("() => "+condition, chromedp.WithPollingTimeout(20*time.Second))); err != nil {
		b.Fatalf("%s: %v; the controls say %q", condition, err, must(chromedp.Run(b.ctx, chromedp.Evaluate[string](`byId("controls").innerText`))))
	}
}

// at returns the point that is a share of the way across the first plot.
func (b tab) at(share float64) (x, y float64) {
	box := must(chromedp.Run(b.ctx, chromedp.Evaluate[[]float64](`(({left, top, width}) => [left, top, width])(document.querySelector(".u-over").getBoundingClientRect())`)))
	return box[0] + share*box[2], box[1] + 20
}

func TestAPageZoomsHoversAndSwitchesSequence(t *testing.T) {
	symbols := emit.Categorical{Column: "s", Symbols: []string{markup, "b"}, Probabilities: [][]float64{{1, 0}, {1, 0}}}
	r := requestOf(must(ladder(2, symbols).WithStates(markup, "high")), 100, 40)
	r.TimeColumn, r.Time = "day", func(row int) string { return fmt.Sprint(1000+row, "<b>") }
	r.Data.Columns()[0].Numbers()[50] = 11.25
	b := open(t, r)
	b.await(`byId("range").textContent === "rows 1 to 100 of 100" && document.querySelectorAll("canvas").length >= 12`)

	x, y := b.at(0.505)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	b.await(`/^day 1050<b>, row 51 ·  ?high: 100%.* 11\.25 · s <.script>/.test(byId("readout").textContent)`)

	from, _ := b.at(0.2)
	to, _ := b.at(0.4)
	b.do(chromedp.DragAndDropXY(from, y, to, y))
	b.await(`byId("range").textContent === "rows 21 to 40 of 100" && timeline.charts.every((chart) => chart.scales.x.min > 19)`)
	b.do(chromedp.Click("#later"))
	b.await(`byId("range").textContent === "rows 31 to 50 of 100"`)

	b.do(chromedp.Focus("#sequence"), chromedp.KeyEvent(kb.ArrowDown))
	b.await(`byId("range").textContent === "rows 1 to 40 of 40" && timeline.charts.length === 3 && !window.hacked && !document.images.length`)
}

// One row of the last state, among buckets of many, must still leave its colour in both plots.
func TestABriefStateShowsAmongManyRows(t *testing.T) {
	r := requestOf(ladder(7), 200_000)
	xs := r.Data.Columns()[0].Numbers()
	clear(xs)
	xs[123_456] = 60
	open(t, r).await(`timeline.series.step > 1 && timeline.charts.every(({ctx, bbox}) => {
		const copy = new OffscreenCanvas(bbox.width, bbox.height).getContext("2d");
		copy.drawImage(ctx.canvas, -bbox.left, -bbox.top);
		const isBlack = (pixel) => pixel >>> 24 > 150 && (pixel & 0xc0c0c0) === 0;
		return new Uint32Array(copy.getImageData(0, 0, bbox.width, bbox.height).data.buffer).some(isBlack);
	})`)
}
