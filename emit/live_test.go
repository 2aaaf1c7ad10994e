package emit_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/modelfile"
)

func TestStreamsEqualBatches(t *testing.T) {
	eachSpecimen(t, func(t *testing.T, s specimen, m *hmm.Model) {
		data := withGaps(m, 300)
		rowAt, filter, decoder := must(m.StreamRows(data)), m.Filter(), must(m.Decoder(0))
		var last hmm.Belief
		var decisions []hmm.Decision
		for row := range data.Rows() {
			last, decisions = must(filter.Update(rowAt(row)...)), append(decisions, must(decoder.Update(rowAt(row)...))...)
		}
		rest, _, _ := decoder.Rest()
		var states []int32
		for _, d := range append(decisions, rest...) {
			states = append(states, slices.Repeat([]int32{int32(d.State)}, d.End-d.Start)...)
		}
		want := must(m.Posterior(t.Context(), data))[0]
		if got := filter.Score().LogLikelihood; !(math.Abs(got-want.LogLikelihood) < 1e-9 && math.Abs(last.Probabilities[0]-want.At(299)[0]) < 1e-10) {
			t.Errorf("got %v and %v, want %v and %v", got, last, want.LogLikelihood, want.At(299))
		}
		if !slices.Equal(states, must(m.Viterbi(t.Context(), data))[0].States) {
			t.Error("the paths differ")
		}
		row := rowAt(0)
		if row[0] = s.outside; len(row) > 1 {
			row[1] = 12
		}
		if _, err := filter.Update(row...); !m.Fields()[0].Symbolic && !errors.As(err, new(*hmm.DataError)) {
			t.Errorf("%v gives the error %v", s.outside, err)
		}
	})
}

func TestASavedStateSuitsTheModelFile(t *testing.T) {
	eachSpecimen(t, func(t *testing.T, _ specimen, m *hmm.Model) {
		fitted := must(fit.From(t.Context(), m, withGaps(m, 300), fit.Options{MaxIterations: 2})).Model
		var text bytes.Buffer
		if err := modelfile.Write(&text, &modelfile.File{Model: fitted}); err != nil {
			t.Fatal(err)
		}
		saved := must(fitted.Filter().MarshalBinary())
		if err := must(modelfile.Read(&text)).Model.Filter().UnmarshalBinary(saved); err != nil {
			t.Error(err)
		}
		if err := m.Filter().UnmarshalBinary(saved); !errors.Is(err, hmm.ErrOtherModel) {
			t.Errorf("the model before training gives the error %v", err)
		}
	})
}

func firstForecast(t *testing.T, m *hmm.Model, shares ...float64) hmm.ColumnForecast {
	for forecast, err := range m.Filter().Forecast(1, nil, shares...) {
		return must(forecast, err).Columns[0]
	}
	panic("there is no forecast")
}

func TestForecastsAgreeWithTheDensity(t *testing.T) {
	eachSpecimen(t, func(t *testing.T, s specimen, m *hmm.Model) {
		if s.log == nil {
			t.Skip("it has no density of x alone")
		}
		shares := []float64{0.01, 0.25, 0.5, 0.95}
		got := firstForecast(t, m, shares...)
		_, angles := s.emission.(emit.VonMises)
		if angles {
			s.from, s.to = got.Mean-math.Pi, got.Mean+math.Pi
		}
		ends, totals := s.distribution(t, m)
		width := ends[1] - ends[0]
		expect := func(f func(x float64) float64) (sum float64) {
			before := 0.0
			for k, total := range totals {
				sum, before = sum+(total-before)*f(ends[k]-width/2), total
			}
			return sum
		}
		mean := expect(func(x float64) float64 { return x })
		sd := math.Sqrt(expect(func(x float64) float64 { return (x - mean) * (x - mean) }))
		if angles {
			sd = math.Sqrt(-2 * math.Log(expect(func(x float64) float64 { return math.Cos(x - mean) })))
		}
		if !(math.Abs(got.Mean-mean) < 1e-4 && math.Abs(got.SD/sd-1) < 1e-3) || got.SimulatedMoments || got.SimulatedQuantiles {
			t.Errorf("got %+v, want the mean %v and the SD %v", got, mean, sd)
		}
		for k, share := range shares {
			at, _ := slices.BinarySearch(totals, share)
			if want := ends[at] - width/2; !(math.Abs(got.Quantiles[k]-want) <= width) || s.whole && got.Quantiles[k] != want {
				t.Errorf("the quantile of %v is %v, want %v", share, got.Quantiles[k], want)
			}
		}
	})
}

type onlyLogProb struct{ emit.Distribution }

type drawable struct {
	emit.Distribution
	quantile func(float64) float64
}

func (d drawable) Quantile(p float64) float64 { return d.quantile(p) }

func TestForecastsAtTheEdges(t *testing.T) {
	const z = 1.2815515655446004 // the normal quantile of 0.9
	nan, two, normal := math.NaN(), func(x float64) []float64 { return []float64{x, x} }, distuv.Normal{Mu: 1, Sigma: 2}
	own := func(d emit.Distribution) hmm.Emission {
		return emit.Custom{Column: "x", States: []emit.Distribution{d, d}}
	}
	for _, c := range []struct {
		hmm.Emission
		want      [4]float64 // the mean, the SD, and the quantiles of 0.5 and 0.9
		tolerance float64
	}{
		{emit.Gaussian{Column: "x", Mean: two(1e299), SD: two(1e298)}, [4]float64{1e299, 1e298, 1e299, 1e299 + z*1e298}, 1e286},
		{emit.Gaussian{Column: "x", Mean: two(0), SD: two(1e-200)}, [4]float64{0, 1e-200, 0, z * 1e-200}, 1e-212},
		{emit.Student{Column: "x", Mean: two(1), Scale: two(1), DF: two(1)}, [4]float64{nan, nan, 1, 1 + math.Tan(0.4*math.Pi)}, 1e-9},
		{emit.Student{Column: "x", Mean: two(0), Scale: two(1), DF: two(2)}, [4]float64{0, infinity, 0, 0.8 / math.Sqrt(0.18)}, 1e-9},
		{emit.Poisson{Column: "x", Rate: two(0)}, [4]float64{}, 0},
		{emit.Poisson{Column: "x", Rate: two(1e12)}, [4]float64{1e12, 1e6, 1e12, 1e12 + z*1e6}, 1},
		{emit.Bernoulli{Column: "x", Probability: two(0.5)}, [4]float64{0.5, 0.5, 0, 1}, 0},
		{emit.Binomial{Column: "x", Trials: 7, Probability: two(1)}, [4]float64{7, 0, 7, 7}, 0},
		{emit.Binomial{Column: "x", Trials: 4e8, Probability: two(0.5)}, [4]float64{2e8, 1e4, 2e8, 2e8 + z*1e4}, 1},
		{emit.VonMises{Column: "x", Mean: two(3), Concentration: two(1e8)}, [4]float64{3, 1e-4, 3, 3 + z*1e-4}, 1e-10},
		{emit.VonMises{Column: "x", Mean: two(0), Concentration: two(0)}, [4]float64{0, infinity, 0, 0.8 * math.Pi}, 1e-12},
		{own(normal), [4]float64{1, 2, 1, 1 + 2*z}, 1e-12},
		{own(drawable{normal, normal.Quantile}), [4]float64{1, 2, 1, 1 + 2*z}, 0.05},
		{own(onlyLogProb{normal}), [4]float64{nan, nan, nan, nan}, 0},
		{emit.Precomputed{Columns: []string{"a", "b"}}, [4]float64{nan, nan, nan, nan}, 0},
	} {
		got := firstForecast(t, sticky(c.Emission), 0.5, 0.9)
		if !slices.EqualFunc(append([]float64{got.Mean, got.SD}, got.Quantiles...), c.want[:], func(x, want float64) bool {
			return x == want || math.Abs(x-want) <= c.tolerance || math.IsNaN(x) && math.IsNaN(want)
		}) {
			t.Errorf("%+v: got %+v, want %v", c.Emission, got, c.want)
		}
	}
}

func BenchmarkARow(b *testing.B) {
	for name, s := range specimens {
		m := sticky(s.emission)
		rowAt, filter := must(m.StreamRows(withGaps(m, 1000))), m.Filter()
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for row := 0; b.Loop(); row++ {
				filter.Update(rowAt(row % 1000)...)
			}
		})
	}
}
