package report

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const markup = `</script><img src="x.png" onerror="window.hacked=1">`

// ladder has Gaussian states 10 apart, which seldom change.
func ladder(states int, more ...hmm.Emission) *hmm.Model {
	bells, moves := emit.Gaussian{Column: "x" + markup}, [][]float64{}
	for i := range states {
		bells.Mean, bells.SD, moves = append(bells.Mean, 10*float64(i)), append(bells.SD, 1), append(moves, slices.Repeat([]float64{0.01 / float64(states)}, states))
		moves[i][i] += 0.99
	}
	return must(hmm.New(hmm.Markov(moves[0], moves), append([]hmm.Emission{bells}, more...)...))
}

func requestOf(m *hmm.Model, lengths ...int) Request {
	r, rows := Request{Title: markup, Model: m}, 0
	for k, length := range lengths {
		r.Sequences, rows = append(r.Sequences, fmt.Sprint(k, markup)), rows+length
	}
	data, _ := m.Sampler(1).Next(rows)
	r.Data = hmm.Sequences(lengths, data.Columns()...)
	return r
}

func TestBucketsKeepBriefStatesAndSpikes(t *testing.T) {
	r := requestOf(ladder(3), 100_000)
	xs := r.Data.Columns()[0].Numbers()
	clear(xs)
	xs[31_415], xs[77_777], xs[5] = 20, -4, math.NaN()
	s := must(newStudy(t.Context(), r))
	series := s.newSeries(1, 101)
	if err := s.eachPosterior(t.Context(), series.add); err != nil {
		t.Fatal(err)
	}
	track := series.Tracks[0]
	if series.Step != 1000 || len(series.Major) != 100 || series.States[3*31+2] != 128 || series.States[3*30+2] != 0 || series.Major[31] != 0 ||
		!slices.Equal(track.Extremes[2*31:2*32], []float32{0, 20}) || !slices.Equal(track.StateOf[2*31:2*32], []byte{0, 2}) || track.Extremes[2*77] != -4 {
		t.Errorf("got the states %v and the extremes %v", series.States[3*30:3*32], track.Extremes[2*31:2*32])
	}
}

func TestAPageStaysSmall(t *testing.T) {
	for name, r := range map[string]Request{
		"states":    requestOf(ladder(80), 30_000),
		"sequences": requestOf(ladder(2), slices.Repeat([]int{3, 0, 7}, 20_000)...),
	} {
		r.TimeColumn, r.Time = markup, func(int) string { return strings.Repeat("<", 100) }
		var page bytes.Buffer
		if err := HTML(t.Context(), &page, r); err != nil || page.Len() > 5e6 || strings.Contains(page.String(), "<img") {
			t.Errorf("with many %s, a page has %d bytes, and the error %v", name, page.Len(), err)
		}
	}
}

func TestATrueModelMatchesItsPlots(t *testing.T) {
	m := ladder(2, emit.Poisson{Column: "n", Rate: []float64{1, 6}}, emit.Categorical{Column: "s", Symbols: []string{"a", "b"}, Probabilities: [][]float64{{0.9, 0.1}, {0.3, 0.7}}})
	var p page
	if err := p.plot(t.Context(), must(newStudy(t.Context(), requestOf(m, 100_000)))); err != nil {
		t.Fatal(err)
	}
	closeTo := func(what string, got, want []float64, tolerance float64) {
		if len(got) == 0 || !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < tolerance }) {
			t.Errorf("%s: observed %.3f, and expected %.3f", what, got, want)
		}
	}
	for _, h := range slices.Concat(p.Plots.Histograms...) {
		parts, fitted := len(h.Fitted)/len(h.Observed), make([]float64, len(h.Observed))
		for k, x := range h.Fitted {
			fitted[k/parts] += x / float64(parts)
		}
		closeTo("a histogram", h.Observed, fitted, 0.006)
	}
	closeTo("stays", p.Plots.Stays[1].Observed, p.Plots.Stays[1].Expected, 0.1)
	closeTo("autocorrelations", p.Plots.Residuals[1].Correlations, make([]float64, 30), 0.015)
}

func TestEachChainAndOddDataCanBeDrawn(t *testing.T) {
	start, swap, half := []float64{0.5, 0.5}, [][]float64{{0, 1}, {1, 0}}, [][]float64{{0.5, 0.5}, {0.5, 0.5}}
	emissions := []hmm.Emission{emit.Student{Column: "x", Mean: start, Scale: start, DF: []float64{1, 9}}, emit.Categorical{Column: "s", Symbols: []string{"a", "b"}, Probabilities: half}}
	for _, chain := range []hmm.Chain{
		hmm.Ending{Chain: hmm.Markov(start, half), States: []int{1}},
		hmm.Sparse{Start: start, Edges: []hmm.Edge{{From: 0, To: 1, Probability: 1}, {From: 1, To: 1, Probability: 1}}},
		hmm.SecondOrder{Start: start, Transitions: half, After: [][][]float64{half, swap}},
		hmm.SemiMarkov{Start: start, Transitions: swap, Stays: emit.Poisson{Rate: start}, Longest: 5},
		hmm.Logit{Start: start, Transitions: half, Covariates: []hmm.Covariate{{Column: "z", Effects: swap}}},
	} {
		for _, xs := range [][]float64{{1, 2, 1e20}, {1e20, 1e20, 1e20}, {5e-324, 1e-323, 0}, {1, 1 + 0x1p-52, 1}, {math.NaN(), math.NaN(), math.NaN()}} {
			r := Request{Model: must(hmm.New(chain, emissions...)), Sequences: []string{"1"}, Data: hmm.Sequence(hmm.Numbers("x", xs...), hmm.Symbols("s", "", "", ""), hmm.Numbers("z", 0, 1, 2))}
			if err := errors.Join(HTML(t.Context(), io.Discard, r), SVG(t.Context(), io.Discard, r)); err != nil {
				t.Errorf("%T on %v: %v", chain, xs, err)
			}
		}
	}
}

func TestGapsDoNotHideAnAutocorrelation(t *testing.T) {
	z := slices.Repeat([]float64{1, 1, math.NaN(), math.NaN(), -1, -1, math.NaN(), math.NaN()}, 50)
	if p := newResidualPlot(hmm.Sequence(hmm.Numbers("z", z...)), z); p.Correlations[0] != 1 || p.Bands[0] != 0.196 {
		t.Errorf("got %v within %v", p.Correlations[0], p.Bands[0])
	}
}

func TestStaysThatAreCutShortCountAsFarAsTheyGo(t *testing.T) {
	got := newStayPlot([]stay{{rows: 1}, {rows: 2, cut: true}, {rows: 3}, {rows: 4}}, func(int) float64 { return 0 })
	if !slices.Equal(got.Observed, decimals{1, 0.75, 0.75, 0.375, 0}) {
		t.Errorf("got %v", got.Observed)
	}
}

func TestIntervalsAreOnlyThoseOfThisModelAndData(t *testing.T) {
	r := requestOf(ladder(2), 2000)
	fitted := must(fit.From(t.Context(), r.Model, r.Data, fit.Options{Share: []string{"sd"}}))
	stale := must(fit.From(t.Context(), r.Model, r.Data, fit.Options{Errors: true})).Report
	for want, report := range map[string]*fit.Report{"sd<td>all<td>": &fitted.Report, "was not fitted to this data": &stale} {
		var page strings.Builder
		r.Model, r.Fit = fitted.Model, report
		if err := HTML(t.Context(), &page, r); err != nil || !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %q, with the error %v", want, err)
		}
	}
}

func TestNamesStayTextInAnSVG(t *testing.T) {
	r := requestOf(must(ladder(2).WithStates("<a>\x00", "&")), 30, 20)
	var picture bytes.Buffer
	if err := SVG(t.Context(), &picture, r); err != nil {
		t.Fatal(err)
	}
	for decoder := xml.NewDecoder(&picture); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			return
		}
		if start, ok := must(token, err).(xml.StartElement); ok && !slices.Contains([]string{"svg", "title", "rect", "path", "text"}, start.Name.Local) {
			t.Errorf("it has the element %s", start.Name.Local)
		}
	}
}
