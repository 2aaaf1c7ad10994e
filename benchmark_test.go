package hmm_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

// ordinaryModel has a sticky dense chain, and states that overlap.
func ordinaryModel(tb testing.TB, family string, states int) *hmm.Model {
	r := rand.New(rand.NewPCG(1, 2))
	draw := func(n int) []float64 {
		row := make([]float64, n)
		for k := range row {
			row[k] = r.ExpFloat64()
		}
		return normalized(row)
	}
	chain := hmm.Matrix{Start: draw(states)}
	gaussian, poisson, categorical := emit.Gaussian{Column: "x"}, emit.Poisson{Column: "x"}, emit.Categorical{Column: "x"}
	for k := range 32 {
		categorical.Symbols = append(categorical.Symbols, strconv.Itoa(k))
	}
	for i := range states {
		row := draw(states)
		row[i] += 9
		chain.Transitions = append(chain.Transitions, normalized(row))
		gaussian.Mean, gaussian.SD = append(gaussian.Mean, 2*float64(i)), append(gaussian.SD, 1+r.Float64())
		poisson.Rate = append(poisson.Rate, float64(1+i*i*3))
		categorical.Probabilities = append(categorical.Probabilities, draw(32))
	}
	model, err := hmm.New(chain, map[string]hmm.Emission{"gaussian": gaussian, "poisson": poisson, "categorical": categorical}[family])
	if err != nil {
		tb.Fatal(err)
	}
	return model
}

type job func(context.Context, *hmm.Model, *hmm.Data, ...hmm.Option) (any, error)

func asJob[T any](method func(*hmm.Model, context.Context, *hmm.Data, ...hmm.Option) (T, error)) job {
	return func(ctx context.Context, m *hmm.Model, d *hmm.Data, options ...hmm.Option) (any, error) {
		return method(m, ctx, d, options...)
	}
}

var jobs = []struct {
	name string
	run  job
}{
	{"score", asJob((*hmm.Model).Score)},
	{"viterbi", asJob((*hmm.Model).Viterbi)},
	{"posterior", asJob((*hmm.Model).Posterior)},
	{"expect", asJob((*hmm.Model).Expect)},
}

func benchmarkJobs(b *testing.B, name string, model *hmm.Model, data *hmm.Data) {
	for _, job := range jobs {
		b.Run(name+"/"+job.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := job.run(b.Context(), model, data, hmm.Threads(1)); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*data.Rows()), "ns/row")
		})
	}
}

func BenchmarkOrdinary(b *testing.B) {
	for _, family := range []string{"gaussian", "categorical", "poisson"} {
		for _, states := range []int{2, 4, 8, 32, 256} {
			b.Run(fmt.Sprint(family, "/", states), func(b *testing.B) {
				model := ordinaryModel(b, family, states)
				long, _ := model.Sampler(1).Next(100 * min(10_000, 100_000/states))
				benchmarkJobs(b, "long", model, long)
				benchmarkJobs(b, "many", model, hmm.Sequences(slices.Repeat([]int{100}, long.Rows()/100), long.Columns()...))
				for _, rows := range []int{20, 300, 5000} {
					short, _ := model.Sampler(1).Next(rows)
					benchmarkJobs(b, fmt.Sprint("rows", rows), model, short)
				}
			})
		}
	}
}

// BenchmarkOutlier shows what one fill value costs, in a chain with zeros where it needs care.
func BenchmarkOutlier(b *testing.B) {
	model, err := hmm.New(
		hmm.Markov([]float64{1, 0, 0}, [][]float64{{.9, .1, 0}, {0, .9, .1}, {.1, 0, .9}}),
		emit.Gaussian{Column: "x", Mean: []float64{0, 3, 6}, SD: []float64{1, 1.5, 2}},
	)
	if err != nil {
		b.Fatal(err)
	}
	data, _ := model.Sampler(1).Next(10_000_000)
	benchmarkJobs(b, "clean", model, data)
	values := slices.Clone(data.Columns()[0].Numbers())
	values[len(values)/3] = 1e10
	benchmarkJobs(b, "outlier", model, hmm.Sequence(hmm.Numbers("x", values...)))
}

// BenchmarkLeftRight has a chain that never forgets, and whose first states underflow for good.
func BenchmarkLeftRight(b *testing.B) {
	model, err := hmm.New(
		hmm.Markov([]float64{1, 0, 0, 0}, [][]float64{{.95, .05, 0, 0}, {0, .95, .05, 0}, {0, 0, .95, .05}, {0, 0, 0, 1}}),
		emit.Gaussian{Column: "x", Mean: []float64{0, 3, 6, 9}, SD: []float64{1, 1, 1, 1}},
	)
	if err != nil {
		b.Fatal(err)
	}
	sampler := model.Sampler(1)
	long, _ := sampler.Next(100_000)
	benchmarkJobs(b, "long", model, long)
	var values []float64
	for range 1000 {
		sampler.Restart()
		data, _ := sampler.Next(100)
		values = append(values, data.Columns()[0].Numbers()...)
	}
	benchmarkJobs(b, "many", model, hmm.Sequences(slices.Repeat([]int{100}, 1000), hmm.Numbers("x", values...)))
}
