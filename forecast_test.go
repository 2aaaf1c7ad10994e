package hmm_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

func forecasts(f *hmm.Filter, steps int, given *hmm.Data, shares ...float64) (all []hmm.Forecast, _ error) {
	for forecast, err := range f.Forecast(steps, given, shares...) {
		if err != nil {
			return all, err
		}
		all = append(all, forecast)
	}
	return all, nil
}

func filtered(t *testing.T, m *hmm.Model, d *hmm.Data) *hmm.Filter {
	f := m.Filter()
	if err := m.Feed(t.Context(), d, []*hmm.Filter{f}); err != nil {
		t.Fatal(err)
	}
	return f
}

// ahead returns the normal distribution of a path's last x, given those before the first that is missing.
func (c chainCase) ahead(path []int32, known int) distuv.Normal {
	// Each x is a constant, and then a multiple of each row's noise.
	terms := make([][]float64, len(path))
	for t, state := range path {
		if terms[t] = make([]float64, 1+len(path)); t < known {
			terms[t][0] = c.x[t]
			continue
		}
		slopes := c.regression.Slopes[state]
		terms[t][0], terms[t][1+t] = c.regression.Intercept[state]+slopes[2]*c.z[t], c.regression.SD[state]
		floats.AddScaled(terms[t], slopes[0], terms[t-1])
		floats.AddScaled(terms[t], slopes[1], terms[t-2])
	}
	last := terms[len(path)-1]
	return distuv.Normal{Mu: last[0], Sigma: floats.Norm(last[1:], 2)}
}

func TestForecastsOfARegressionAgainstEnumeration(t *testing.T) {
	const known, steps = 3, 4
	shares := []float64{0.1, 0.5, 0.97}
	for _, name := range []string{"logit", "varying", "second order", "durations"} {
		for seed := range trials(4) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				r := rand.New(rand.NewPCG(uint64(seed), 11))
				c := newChainCase(r, definedChains[name], []int{known + steps})
				copy(c.x, slices.Concat([]float64{r.Float64(), -1, 3}, slices.Repeat([]float64{math.NaN()}, steps)))
				f := filtered(t, c.model, rowsOf(c.data, []int{known}, 0, known))
				for step, got := range must(forecasts(f, steps, hmm.Sequence(hmm.Numbers("z", c.z[known:]...)), shares...)) {
					rows, column := known+step+1, got.Columns[0]
					c.data = hmm.Sequence(hmm.Numbers("x", c.x[:rows]...), hmm.Numbers("z", c.z[:rows]...))
					paths := c.allPaths(0)
					total := floats.LogSumExp(mapped(paths, func(p hmm.Path) float64 { return p.LogProbability }))
					expect := func(f func(last int32, x distuv.Normal) float64) (sum float64) {
						for _, path := range paths {
							sum += math.Exp(path.LogProbability-total) * f(path.States[rows-1], c.ahead(path.States, known))
						}
						return sum
					}
					for state, p := range got.Probabilities {
						within(t, "a state's probability", p, expect(func(last int32, _ distuv.Normal) float64 { return truth(int(last) == state) }), 1e-10)
					}
					mean := expect(func(_ int32, x distuv.Normal) float64 { return x.Mu })
					within(t, "the mean", column.Mean, mean, 1e-10)
					within(t, "the SD", column.SD, math.Sqrt(expect(func(_ int32, x distuv.Normal) float64 { return x.Variance() + math.Pow(x.Mu-mean, 2) })), 1e-10)
					if column.SimulatedMoments || column.SimulatedQuantiles != (step > 0) {
						t.Errorf("step %d: got %+v", step+1, column)
					}
					for k, share := range shares {
						below := expect(func(_ int32, x distuv.Normal) float64 { return x.CDF(column.Quantiles[k]) })
						within(t, "the share below a quantile", below, share, 1e-10+0.04*math.Sqrt(share*(1-share))*truth(step > 0))
					}
				}
			})
		}
	}
}

var twoRegimes = hmm.Markov([]float64{1, 0}, [][]float64{{.7, .3}, {.4, .6}})

// A column that is regressed on others has exact moments, unless those are tied to each other.
func TestForecastsOfColumnsThatDependOnOthers(t *testing.T) {
	y := emit.Regression{Column: "y", On: []string{"u", "v"}, Intercept: []float64{1, 1}, Slopes: [][]float64{{2, -1}, {2, -1}}, SD: []float64{1, 1}}
	for _, c := range []struct {
		inputs    []hmm.Emission
		variance  float64
		simulated bool
	}{
		{[]hmm.Emission{emit.Poisson{Column: "u", Rate: []float64{4, 4}}, emit.Gaussian{Column: "v", Mean: []float64{3, 3}, SD: []float64{3, 3}}}, 1 + 16 + 9, false},
		{[]hmm.Emission{emit.MVGaussian{Columns: []string{"u", "v"}, Mean: [][]float64{{4, 3}, {4, 3}}, Covariance: [][][]float64{{{4, 5}, {5, 9}}, {{4, 5}, {5, 9}}}}}, 1 + 16 + 9 - 20, true},
	} {
		got := must(forecasts(must(hmm.New(twoRegimes, append(c.inputs, y)...)).Filter(), 2, nil))[1].Columns[2]
		within(t, "the mean", got.Mean, 6, 1e-12+0.05*truth(c.simulated))
		if within(t, "the SD", got.SD, math.Sqrt(c.variance), 1e-12+0.05*truth(c.simulated)); got.SimulatedMoments != c.simulated {
			t.Errorf("got %+v", got)
		}
	}
}

func TestAForecastOfMovesThatDependOnTheRows(t *testing.T) {
	chain := hmm.Varying{Chain: twoRegimes, Fields: []hmm.Field{{Column: "x", Lag: 1}}, LogWeight: func(row []float64, _, to int) float64 { return math.Log(1 + 4*row[0]*float64(to)) }}
	m := must(hmm.New(chain, emit.Bernoulli{Column: "x", Probability: []float64{.2, .9}}))
	got := must(forecasts(filtered(t, m, hmm.Sequence(hmm.Numbers("x", 0))), 2, nil))[1]
	want := make([]float64, 2)
	for _, x := range []float64{0, 1} {
		for _, last := range []float64{0, 1} {
			want[int(last)] += math.Exp(must(m.Score(t.Context(), hmm.Sequence(hmm.Numbers("x", 0, x, last))))[0].LogLikelihood)
		}
	}
	within(t, "the mean", got.Columns[0].Mean, normalized(want)[1], 0.01)
}

func TestForecastsOfSymbols(t *testing.T) {
	f := filtered(t, unevenBoxes, eightBalls)
	before := must(f.MarshalBinary())
	for step, got := range must(forecasts(f, 3, nil, 0.5)) {
		for code, symbol := range unevenBoxes.Fields()[0].Symbols {
			longer := filtered(t, unevenBoxes, eightBalls)
			if err := unevenBoxes.Feed(t.Context(), hmm.Sequence(hmm.Symbols("ball", append(make([]string, step), symbol)...)), []*hmm.Filter{longer}); err != nil {
				t.Fatal(err)
			}
			within(t, symbol, got.Columns[0].Probabilities[code], math.Exp(longer.Score().LogLikelihood-f.Score().LogLikelihood), 1e-12)
		}
	}
	if !reflect.DeepEqual(must(f.MarshalBinary()), before) {
		t.Error("the filter has changed")
	}
}

func TestAForecastDoesNotMakeUpAMissingLag(t *testing.T) {
	m := must(hmm.New(twoRegimes, emit.Regression{Column: "x", Lags: 1, Intercept: []float64{0, 1}, Slopes: [][]float64{{1}, {1}}, SD: []float64{1, 2}}))
	for _, got := range must(forecasts(filtered(t, m, hmm.Sequence(hmm.Numbers("x", 100, math.NaN()))), 2, nil, 0.5)) {
		if c := got.Columns[0]; !math.IsNaN(c.Mean) || !math.IsNaN(c.SD) || !math.IsNaN(c.Quantiles[0]) {
			t.Errorf("got %+v", c)
		}
	}
}

func TestBadForecastsAreRefused(t *testing.T) {
	c := newChainCase(rand.New(rand.NewPCG(1, 1)), definedChains["logit"], []int{3})
	for column, given := range map[string]*hmm.Data{"absent": hmm.Sequence(hmm.Numbers("y", 1, 2)), "short": hmm.Sequence(hmm.Numbers("z", 1)), "missing": hmm.Sequence(hmm.Numbers("z", 1, math.NaN()))} {
		if _, err := forecasts(c.model.Filter(), 2, given); !errors.As(err, new(*hmm.DataError)) {
			t.Errorf("a covariate that is %s gives the error %v", column, err)
		}
	}
	for _, share := range []float64{0, 1, math.NaN()} {
		if _, err := forecasts(c.model.Filter(), 2, nil, share); err == nil {
			t.Errorf("the share %v was taken", share)
		}
	}
}

func TestASimulationDoesNotMakeUpFigures(t *testing.T) {
	last := func(steps int, emissions ...hmm.Emission) (column hmm.ColumnForecast) {
		f := must(hmm.New(hmm.Markov([]float64{1}, [][]float64{{1}}), emissions...)).Filter()
		must(f.Update([]float64{1, 1}[:len(emissions)]...))
		for forecast, err := range f.Forecast(steps, nil, 0.5, 1e-6) {
			column = must(forecast, err).Columns[len(emissions)-1]
		}
		return column
	}
	cauchy := emit.Student{Column: "x", Mean: []float64{3}, Scale: []float64{1}, DF: []float64{1}}
	y := last(1, cauchy, emit.Regression{Column: "y", On: []string{"x"}, Intercept: []float64{0}, Slopes: [][]float64{{1}}, SD: []float64{1}})
	if !math.IsNaN(y.Mean) || y.SD <= math.MaxFloat64 || !(math.Abs(y.Quantiles[0]-3) < 0.1) || !math.IsNaN(y.Quantiles[1]) {
		t.Errorf("a regression on Cauchy values gives %+v", y)
	}
	y = last(4, emit.Regression{Column: "y", Lags: 1, Intercept: []float64{0}, Slopes: [][]float64{{1e36}}, SD: []float64{1}})
	if !(math.Abs(y.Mean/1e144-1) < 1e-9) || !math.IsNaN(y.Quantiles[0]) || y.SimulatedQuantiles {
		t.Errorf("an explosive regression gives %+v", y)
	}
}
