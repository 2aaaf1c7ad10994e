package report

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/internal/display"
)

//go:embed web/page.* web/charts.js web/series.js web/plots.js web/uplot
var web embed.FS

// joined returns some of those files, end to end.
func joined(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		file, _ := web.ReadFile("web/" + name)
		text.Write(file)
	}
	return strings.ReplaceAll(text.String(), "\r\n", "\n") // as a browser has it when it checks the hash
}

// decimals are sent with four digits, and with null for NaN.
type decimals []float64

func (d decimals) MarshalJSON() ([]byte, error) {
	return []byte("[" + strings.Join(display.Map(d, func(x float64) string {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return "null"
		}
		return strconv.FormatFloat(x, 'g', 4, 64)
	}), ",") + "]"), nil
}

// plots is what the scripts draw.
type plots struct {
	States     []state        `json:"states"`
	TimeColumn string         `json:"timeColumn"`
	Series     *series        `json:"series"`
	Histograms [][]*histogram `json:"histograms"` // by column and state
	Stays      []stayPlot     `json:"stays"`
	Residuals  []residualPlot `json:"residuals"`
}

type page struct {
	Title, Summary string
	Warnings       []string
	Facts          []stateFacts
	Plots          plots
	Unshown        int // columns
	Chain          chainPlot
	StayPath       string
	ResidualRows   string // empty if they are of all
	Headings       []string
	Parameters     []*parameterTable
	NoIntervals    string

	Style           template.CSS
	Script          template.JS
	Policy, Licence string
}

type stateFacts struct {
	state
	Share, Stay string
}

// HTML writes the page. A sequence of probability 0 is an [*hmm.ImpossibleError].
func HTML(ctx context.Context, w io.Writer, r Request) error {
	s, err := newStudy(ctx, r)
	if err != nil {
		return err
	}
	p := &page{Title: shortened(r.Title, 200), Unshown: s.unshown, Chain: s.chainPlot(), Headings: display.EstimateColumns}
	if err := p.plot(ctx, s); err != nil {
		return err
	}
	if p.Parameters, p.NoIntervals, err = s.parameterTables(ctx); err != nil {
		return err
	}
	if p.describe(s); p.NoIntervals != "" {
		p.Headings = p.Headings[:3]
	}
	script := joined("uplot/uPlot.iife.min.js", "charts.js", "series.js", "plots.js", "page.js")
	hash := sha256.Sum256([]byte(script))
	p.Style, p.Script, p.Licence = template.CSS(joined("uplot/uPlot.min.css", "page.css")), template.JS(script), joined("uplot/LICENSE")
	p.Policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
	return template.Must(template.New("").Parse(joined("page.html"))).Execute(w, p)
}

func (p *page) plot(ctx context.Context, s *study) (err error) {
	const mostViews, mostBuckets, seriesBytes = 1000, 60_000, 2_000_000
	series, histograms := s.newSeries(mostViews, min(seriesBytes/s.bucketBytes(), mostBuckets)), display.Map(s.columns, s.newHistograms)
	err = s.eachPosterior(ctx, func(row int, probabilities []float64) {
		series.add(row, probabilities)
		for k, c := range s.columns {
			addToHistograms(histograms[k], c, row, probabilities)
		}
	})
	if err != nil {
		return err
	}
	for k, c := range s.columns {
		for i, h := range histograms[k] {
			h.finish(c, s.states[i].index)
		}
	}
	p.Plots = plots{States: s.states, TimeColumn: brief(s.TimeColumn), Series: series, Histograms: histograms}
	paths, origin, err := s.stayPaths(ctx)
	if err != nil {
		return err
	}
	p.Plots.Stays, p.StayPath = s.stayPlots(paths), origin
	var rows int
	if p.Plots.Residuals, rows, err = s.residualPlots(ctx); rows < s.Data.Rows() {
		p.ResidualRows = english.Sprint(rows)
	}
	return err
}

var english = message.NewPrinter(language.English)

func (p *page) describe(s *study) {
	p.Summary = english.Sprintf("States: %d. Sequences: %d. Rows: %d. Log-likelihood: %s.", len(s.shownAs), s.Data.Len(), s.Data.Rows(),
		display.Rounded([]float64{s.logTotal}, []float64{max(10, math.Abs(s.logTotal)/1e9)})[0])
	_, moves := display.PartsOf(s.chain, len(s.shownAs))
	stays := display.ExpectedStays(s.chain, moves)
	for _, st := range s.states {
		facts := stateFacts{st, display.Percent(float64(st.Rows) / float64(s.Data.Rows())), "–"}
		if stays != nil && st.index >= 0 {
			facts.Stay = display.Stay(stays[st.index])
		}
		p.Facts = append(p.Facts, facts)
	}
	p.Warnings = warningsOf(s.Fit)
}

func warningsOf(r *fit.Report) []string {
	const most = 30
	if r == nil {
		return nil
	}
	return display.Map(r.Warnings[:min(len(r.Warnings), most)], func(warning string) string {
		text := []rune(shortened(warning, 500))
		return strings.ToUpper(string(text[:min(len(text), 1)])) + string(text[min(len(text), 1):]) + "."
	})
}
