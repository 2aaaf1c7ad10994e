package fit_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
)

func nameOf(e fit.Estimate) string {
	return fmt.Sprint(e.Parameter, "/", e.Column, "/", e.State, "/", e.Of)
}

func byName(estimates []fit.Estimate) map[string]fit.Estimate {
	named := map[string]fit.Estimate{}
	for _, e := range estimates {
		named[nameOf(e)] = e
	}
	return named
}

// With one state, each has a closed form.
func TestErrorsOfOneState(t *testing.T) {
	const z = 1.959964
	for _, unit := range []float64{1, 1e-9, 1e12} {
		x := []float64{1001 * unit, 1003 * unit, 1005 * unit, 1007 * unit}
		data := hmm.Sequence(hmm.Numbers("x", x...), hmm.Numbers("n", 0, 2, 3, 11), letters("s", "aaab"), hmm.Numbers("u", 1, -1, 1, -1), hmm.Numbers("v", 3, -3, -1, 1))
		got := byName(must(fit.Search(t.Context(), data, 1, append(families[:3:3], emit.MVGaussian{Columns: []string{"u", "v"}}), fit.Options{Errors: true})).Errors)
		for name, want := range map[string]float64{
			"mean/x/1/": math.Sqrt(5./4) * unit, "sd/x/1/": math.Sqrt(5./8) * unit, "rate/n/1/": 1, "probabilities/s/1/a": math.Sqrt(3. / 64), "probabilities/s/1/b": math.Sqrt(3. / 64),
			"mean/v/1/": math.Sqrt(5. / 4), "covariance/v/1/v": 5 * math.Sqrt(2./4), "covariance/u/1/v": math.Sqrt((1*5 + 1*1) / 4.),
		} {
			near(t, name, []float64{got[name].SE / want}, []float64{1}, 5e-3)
		}
		rate, b := got["rate/n/1/"], got["probabilities/s/1/b"]
		odds := math.Exp(z * math.Sqrt(1./3+1))
		near(t, "intervals", []float64{rate.Low, rate.High, b.Low, b.High}, []float64{4 * math.Exp(-z/4), 4 * math.Exp(z/4), 1 / (1 + 3*odds), 1 / (1 + 3/odds)}, 2e-3)
	}
}

// These have closed forms too, though their information is all but singular along the axes.
func TestErrorsOfEstimatesThatGoCloselyTogether(t *testing.T) {
	const rows = 200
	z, noise := column("z", rows, func(row int) float64 { return float64(row%2*2 - 1) }), []float64{1, 1, -1, -1}
	for _, far := range []float64{1e2, 1e4, 1e6} {
		x := column("x", rows, func(row int) float64 { return far + z.Numbers()[row] })
		y := column("y", rows, func(row int) float64 { return z.Numbers()[row] + noise[row%4]/math.Sqrt(far) })
		slope := byName(must(fit.Search(t.Context(), hmm.Sequence(x, y), 1, []fit.Family{emit.Regression{Column: "y", On: []string{"x"}}}, fit.Options{Errors: true})).Errors)["slopes/y/1/x"]
		near(t, fmt.Sprint("a slope at ", far), []float64{slope.SE * math.Sqrt(far*rows)}, []float64{1}, 0.01)
		variance := byName(must(fit.Search(t.Context(), hmm.Sequence(z, y), 1, []fit.Family{emit.MVGaussian{Columns: []string{"z", "y"}}}, fit.Options{Errors: true})).Errors)["covariance/z/1/z"]
		near(t, fmt.Sprint("a variance at ", far), []float64{variance.SE / math.Sqrt(2./rows)}, []float64{1}, 0.01)
	}
}

func TestAFillValueLeavesTheOtherStatesTheirErrors(t *testing.T) {
	data := sample(300)
	data.Columns()[0].Numbers()[100] = 1e20
	got := byName(must(fit.Search(t.Context(), data, 2, onlyX, fit.Options{Errors: true})).Errors)
	if got["mean/x/1/"].Status != fit.Estimated || got["mean/x/2/"].Status != fit.Boundary {
		t.Errorf("got %+v and %+v", got["mean/x/1/"], got["mean/x/2/"])
	}
}

func TestValuesWithoutErrorsSaySo(t *testing.T) {
	counts := append(slices.Repeat([]float64{0}, 40), 9, 12, 8, 11, 10, 7, 13, 10)
	data := hmm.Sequence(hmm.Numbers("n", counts...))
	start := must(hmm.New(hmm.Markov([]float64{0.5, 0.5, 0}, [][]float64{{0.9, 0.1, 0}, {0.1, 0.9, 0}, {0.3, 0.3, 0.4}}), emit.Poisson{Column: "n", Rate: []float64{0.5, 9, 4}}))
	got := byName(must(fit.From(t.Context(), start, data, fit.Options{Errors: true})).Errors)
	for name, want := range map[string]fit.Status{
		"start//1/": fit.Boundary, "start//2/": fit.Boundary, "transitions//1/2": fit.Estimated, "transitions//1/3": fit.Boundary, "transitions//2/1": fit.Boundary, "transitions//2/2": fit.Boundary,
		"transitions//3/1": fit.Unidentified, "transitions//3/3": fit.Unidentified, "rate/n/1/": fit.Boundary, "rate/n/2/": fit.Estimated, "rate/n/3/": fit.Unidentified,
	} {
		if e := got[name]; e.Status != want || math.IsNaN(e.SE) == (want == fit.Estimated) {
			t.Errorf("%s is %+v, want %s", name, e, want)
		}
	}
	if e := byName(must(fit.From(t.Context(), start, data, fit.Options{Errors: true, Freeze: []string{"rate"}})).Errors)["rate/n/2/"]; e.Status != fit.Fixed {
		t.Errorf("a frozen rate is %+v", e)
	}
	if _, err := fit.StandardErrors(t.Context(), start, data, fit.Options{}); !errors.Is(err, fit.ErrNoMaximum) {
		t.Errorf("a model that was not fitted gives %v", err)
	}
}

// Of 400 intervals that each cover with 95%, from 91% to 98.5% do but for one time in 2,000.
func TestIntervalsCoverTheTruth(t *testing.T) {
	const trials = 400
	moves := hmm.Matrix{Stationary: true, Transitions: [][]float64{{0.9, 0.1}, {0.2, 0.8}}}
	m := must(hmm.New(moves, emit.Gaussian{Column: "x", Mean: []float64{0, 2}, SD: []float64{1, 0.7}}, emit.Poisson{Column: "n", Rate: []float64{2, 3}}))
	want, covered := byName(slices.Collect(fit.Estimates(m))), map[string]float64{}
	for seed := range uint64(trials) {
		data, _ := m.Sampler(seed).Next(600)
		for _, e := range must(fit.From(t.Context(), m, data, fit.Options{Errors: true, Threads: 1})).Errors {
			if x := want[nameOf(e)].Value; e.Low <= x && x <= e.High {
				covered[nameOf(e)] += 1.0 / trials
			}
		}
	}
	for name := range want {
		if t.Logf("%s: %.3f", name, covered[name]); covered[name] < 0.91 || covered[name] > 0.985 {
			t.Errorf("%s is covered in %.3f of the trials", name, covered[name])
		}
	}
}

// Where the labels give every state, a move's error is that of a binomial share.
func TestErrorsWithLabelsAndEachChain(t *testing.T) {
	data, path := truth.Sampler(1).Next(2000)
	labeled := hmm.Sequence(append(data.Columns(), hmm.Coded("known", truth.States(), path))...)
	r := must(fit.Search(t.Context(), labeled, 0, onlyX, fit.Options{Labels: "known", Errors: true}))
	move := byName(r.Errors)["transitions//2/3"]
	near(t, "a move", []float64{move.SE}, []float64{math.Sqrt(move.Value * (1 - move.Value) / (2000 * r.Shares[1]))}, 1e-4)
	for name, o := range map[string]fit.Options{
		"effects/n/1/2": {TransitionsOn: []string{"n"}}, "second_order//1, 1/2": {Order: 2}, "durations.rate//2/": {Durations: emit.Poisson{Column: hmm.StayColumn}}, "sd/x//": {Share: []string{"sd"}},
	} {
		o.Labels, o.Errors = "known", true
		if r := must(fit.Search(t.Context(), labeled, 0, onlyX, o)); !(byName(r.Errors)[name].SE > 0) {
			t.Errorf("%s is %+v, with %v", name, byName(r.Errors)[name], r.Warnings)
		}
	}
}
