package hmm_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
)

func TestThreadsChangeNoBit(t *testing.T) {
	for seed := range uint64(16) {
		r := rand.New(rand.NewPCG(seed, 1))
		lengths := []int{1 + r.IntN(40_000), 0, 900}
		for range 100 {
			lengths = append(lengths, r.IntN(60))
		}
		model, data, err := hostileTrial(r, 2+r.IntN(3), 1, lengths).build(1)
		if err != nil {
			t.Fatal(err)
		}
		for _, job := range jobs {
			want, wantErr := job.run(t.Context(), model, data, hmm.Threads(1))
			var callers sync.WaitGroup // which also share the model
			for _, threads := range []int{2, 5} {
				callers.Go(func() {
					if got, err := job.run(t.Context(), model, data, hmm.Threads(threads)); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(err, wantErr) {
						t.Errorf("seed %d: %s differs on %d threads", seed, job.name, threads)
					}
				})
			}
			callers.Wait()
		}
	}
}

func TestProgressAndCancellation(t *testing.T) {
	model := ordinaryModel(t, "gaussian", 3)
	data, _ := model.Sampler(1).Next(1_000_000)
	for _, job := range jobs {
		var seen []int
		must(job.run(t.Context(), model, data, hmm.Progress(func(done, total int) {
			within(t, "total", float64(total), 1_000_000, 0)
			seen = append(seen, done)
		})))
		if !slices.IsSorted(seen) || seen[0] > 300_000 || seen[len(seen)-1] != 1_000_000 {
			t.Errorf("%s reported %v", job.name, seen)
		}

		ctx, cancel := context.WithCancel(t.Context())
		calls := 0
		_, err := job.run(ctx, model, data, hmm.Threads(1), hmm.Progress(func(int, int) { calls++; cancel() }))
		if cancel(); !errors.Is(err, context.Canceled) || calls != 1 {
			t.Errorf("%s went on for %d reports, and gave the error %v", job.name, calls, err)
		}
	}
}

func TestAPanicInACallbackLeavesNoWorkerBehind(t *testing.T) {
	model := ordinaryModel(t, "gaussian", 3)
	data, _ := model.Sampler(1).Next(1_000_000)
	want := must(model.Score(t.Context(), data))
	for range 10 {
		func() {
			defer func() { _ = recover() }()
			must(model.Score(t.Context(), data, hmm.Threads(2), hmm.Progress(func(int, int) {
				if bytes.Contains(debug.Stack(), []byte("testing.tRunner")) { // where it can be recovered
					panic("stop")
				}
			})))
		}()
		if got := must(model.Score(t.Context(), data)); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

// watched counts the rows that take the careful path, which alone asks for terms.
type watched struct {
	hmm.Density
	careful *atomic.Int64
}

func (w watched) Compile(int) (hmm.Density, error) { return w, nil }

func (w watched) LogTerm(b *hmm.Block, _ int) bool {
	w.careful.Add(int64(b.Rows()))
	w.LogDensities(b)
	return false
}

// carefulShare returns the most rows that any job walks carefully, as a share of all.
func carefulShare(t *testing.T, model *hmm.Model, data *hmm.Data) (share float64) {
	w := watched{must(model.Emissions()[0].Compile(len(model.States()))), new(atomic.Int64)}
	for _, job := range jobs {
		must(job.run(t.Context(), must(hmm.New(model.Chain(), w)), data))
		share = max(share, float64(w.careful.Swap(0))/float64(data.Rows()))
	}
	return share
}

func TestZerosStayOnTheFastPath(t *testing.T) {
	bells := emit.Gaussian{Column: "x", Mean: []float64{0, 6, 12}, SD: []float64{1, 1, 2}}
	letters := emit.Categorical{Column: "x", Symbols: []string{"a", "b", "c"}, Probabilities: [][]float64{{.5, .5, 0}, {0, .5, .5}, {1, 0, 0}}}
	counts := emit.Poisson{Column: "x", Rate: []float64{0, 3, 20}}
	for name, transitions := range map[string][][]float64{
		"ring":     {{.9, .1, 0}, {0, .9, .1}, {.1, 0, .9}},
		"band":     {{.99, .01, 0}, {.01, .98, .01}, {0, .01, .99}},
		"tiny":     {{.9, .1, 1e-266}, {.05, .9, .05}, {5e-324, .3, .7}},
		"periodic": {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}},
	} {
		for _, emission := range []hmm.Emission{bells, letters, counts} {
			model := must(hmm.New(hmm.Markov([]float64{1, 0, 0}, transitions), emission))
			data, _ := model.Sampler(1).Next(50_000)
			if share := carefulShare(t, model, data); share > 0 {
				t.Errorf("%s with %T: a share of %v was careful", name, emission, share)
			}
			if name != "ring" {
				continue
			}
			fitted := must(fit.Search(t.Context(), data, 5, []fit.Family{emission.(fit.Family)}, fit.Options{Restarts: 1, MaxIterations: 100})).Model
			if share := carefulShare(t, fitted, data); share > 0 {
				t.Errorf("%v: a share of %v was careful", fitted.Chain(), share)
			}
		}
	}
}

func TestABandStaysOnTheFastPath(t *testing.T) {
	const states = 32
	chain := hmm.Matrix{Start: append(make([]float64, states-1), 1)}
	bells := emit.Gaussian{Column: "x", SD: slices.Repeat([]float64{1}, states)}
	for i := range states {
		row := make([]float64, states)
		row[max(i-1, 0)], row[min(i+1, states-1)] = .05, .05
		row[i] += .9
		chain.Transitions, bells.Mean = append(chain.Transitions, row), append(bells.Mean, float64(i))
	}
	model := must(hmm.New(chain, bells))
	data, _ := model.Sampler(1).Next(50_000)
	if share := carefulShare(t, model, data); share > 0 {
		t.Errorf("a share of %v was careful", share)
	}
}

func TestOnlyTheHardStretchIsCareful(t *testing.T) {
	chain := hmm.Markov([]float64{1, 0, 0}, [][]float64{{.9, .1, 0}, {.05, .9, .05}, {0, .1, .9}})
	for _, gap := range []float64{3, 100} { // with the wider one, some state is always below the floor
		model := must(hmm.New(chain, emit.Gaussian{Column: "x", Mean: []float64{0, gap, 2 * gap}, SD: []float64{1, 1.5, 2}}))
		data, _ := model.Sampler(1).Next(1_000_000)
		data.Columns()[0].Numbers()[345_678] = 1e10
		if share := carefulShare(t, model, data); share == 0 || share > 0.005 {
			t.Errorf("with means %v apart, a share of %v was careful", gap, share)
		}
	}
}

func TestAnUnreachableStateCostsNoCare(t *testing.T) {
	model := must(hmm.New(hmm.Markov([]float64{1, 0, 0}, [][]float64{{.9, .1, 0}, {.1, .9, 0}, {.1, .1, .8}}),
		emit.Gaussian{Column: "x", Mean: []float64{0, 3, 6}, SD: []float64{1, 1.5, 2}}))
	data, _ := model.Sampler(1).Next(1_000_000)
	data.Columns()[0].Numbers()[345_678] = 1e10
	if share := carefulShare(t, model, data); share > 0.005 {
		t.Errorf("a share of %v was careful", share)
	}
}

func TestMemoryBeyondTheResult(t *testing.T) {
	const rows, states = 4_000_000, 4
	model := ordinaryModel(t, "categorical", states)
	data, _ := model.Sampler(1).Next(rows)
	allocated := func() float64 {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return float64(stats.TotalAlloc)
	}
	result := map[string]float64{"viterbi": 4, "posterior": 8 * states}
	for _, job := range jobs {
		before := allocated()
		must(job.run(t.Context(), model, data, hmm.Threads(1)))
		if extra := (allocated()-before)/rows - result[job.name]; extra > 3 {
			t.Errorf("%s took %.2f bytes a row", job.name, extra)
		}
	}
}

// The rows of a long sequence, in windows, with seams between them.
func TestPosteriorRowsComeInParts(t *testing.T) {
	model := ordinaryModel(t, "gaussian", 8)
	data, _ := model.Sampler(1).Next(600_000)
	whole, parts, rows := must(model.Posterior(t.Context(), data))[0], 0, 0
	stop := errors.New("enough")
	err := model.PosteriorRows(t.Context(), data, func(_, position int, part hmm.Posterior) error {
		for k := range part.Len() {
			if got, want := part.At(k)[3], whole.At(position + k)[3]; !(math.Abs(got-want) < 1e-10) {
				t.Fatalf("row %d: got %v, want %v", position+k, got, want)
			}
		}
		if parts, rows = parts+1, rows+part.Len(); rows == data.Rows() {
			return stop
		}
		return nil
	})
	if err != stop || parts < 3 {
		t.Errorf("got %d rows in %d parts, and the error %v", rows, parts, err)
	}
}

// With equal emissions the answers are known at any size: the chain cannot matter.
func TestManyStates(t *testing.T) {
	for _, n := range []int{300, 2100} {
		chain := hmm.Matrix{Start: make([]float64, n)}
		for i := range n {
			chain.Transitions = append(chain.Transitions, make([]float64, n))
			chain.Transitions[i][(i+1)%n] = 1
		}
		chain.Start[0], chain.Start[n-1] = .25, .75
		model := must(hmm.New(chain, emit.Poisson{Column: "n", Rate: slices.Repeat([]float64{2}, n)}))
		data := hmm.Sequences(append(slices.Repeat([]int{10}, 20), 2100), hmm.Numbers("n", make([]float64, 2300)...))
		path, posterior := must(model.Viterbi(t.Context(), data))[20], must(model.Posterior(t.Context(), data))[20]
		within(t, "log-likelihood", posterior.LogLikelihood, -2*2100, 1e-9)
		within(t, "last state", float64(path.States[2099]), float64(2098%n), 0)
		within(t, "probability", posterior.At(2050)[2050%n], .25, 1e-12)
	}
}
