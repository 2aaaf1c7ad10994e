package hmm_test

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

// A following is all that the three kinds of stream gave for one sequence.
type following struct {
	filtered, smoothed []hmm.Belief
	decided            []int // after each row, how many were
	path               hmm.Path
	score              hmm.Score
	err                error
}

type saver interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

func moved[S saver](t *testing.T, from, to S) S {
	if err := to.UnmarshalBinary(must(from.MarshalBinary())); err != nil {
		t.Fatal(err)
	}
	return to
}

func appendKept(all []hmm.Belief, more ...hmm.Belief) []hmm.Belief {
	for _, e := range more {
		e.Probabilities = slices.Clone(e.Probabilities)
		all = append(all, e)
	}
	return all
}

func appendStates(t *testing.T, states []int32, decisions []hmm.Decision) []int32 {
	for _, d := range decisions {
		if d.Start != len(states) || d.End <= d.Start {
			t.Fatalf("got %+v after %d rows", d, len(states))
		}
		states = append(states, slices.Repeat([]int32{int32(d.State)}, d.End-d.Start)...)
	}
	return states
}

// follow stops at the first error. Unless r is nil, it now and then moves to streams that are restored from the old ones.
func follow(t *testing.T, m *hmm.Model, d *hmm.Data, sequence, lag int, r *rand.Rand) (got following) {
	filter, smoother, decoder := m.Filter(), must(m.Smoother(lag)), must(m.Decoder(0))
	start, end := d.Span(sequence)
	for row, rowAt := start, must(m.StreamRows(d)); row < end; row++ {
		if r != nil && r.IntN(end-start) < 3 {
			filter, smoother, decoder = moved(t, filter, m.Filter()), moved(t, smoother, must(m.Smoother(lag))), moved(t, decoder, must(m.Decoder(0)))
		}
		estimate, err := filter.Update(rowAt(row)...)
		estimates, smootherErr := smoother.Update(rowAt(row)...)
		decisions, decoderErr := decoder.Update(rowAt(row)...)
		if !reflect.DeepEqual(err, smootherErr) || !reflect.DeepEqual(err, decoderErr) {
			t.Fatalf("row %d gives the errors %v, %v and %v", row, err, smootherErr, decoderErr)
		}
		if got.err = err; err != nil {
			return got
		}
		got.filtered, got.smoothed = appendKept(got.filtered, estimate), appendKept(got.smoothed, estimates...)
		got.path.States = appendStates(t, got.path.States, decisions)
		got.decided = append(got.decided, len(got.path.States))
	}
	estimates, smootherErr := smoother.Rest()
	decisions, log, decoderErr := decoder.Rest()
	got.smoothed, got.score, got.err = append(got.smoothed, estimates...), filter.Score(), cmp.Or(smootherErr, decoderErr)
	got.path = hmm.Path{States: appendStates(t, got.path.States, decisions), LogProbability: log}
	return got
}

// followTwice checks that saving and restoring changes no bit.
func followTwice(t *testing.T, m *hmm.Model, d *hmm.Data, sequence, lag int, r *rand.Rand) following {
	got := follow(t, m, d, sequence, lag, nil)
	if restored := follow(t, m, d, sequence, lag, r); !reflect.DeepEqual(got, restored) {
		t.Fatalf("sequence %d: restored streams give\n%v, and the first ones\n%v", sequence, restored, got)
	}
	return got
}

func checkEstimate(t *testing.T, what string, got hmm.Belief, position int, want []float64) {
	t.Helper()
	if got.Position != position || !slices.EqualFunc(got.Probabilities, want, func(p, q float64) bool { return math.Abs(p-q) <= 1e-9 && p >= 0 && p <= 1 }) {
		t.Fatalf("%s, row %d: got %+v, want %v", what, position, got, want)
	}
}

// streams holds a few sequences to the oracle: whole, and as far as some row.
func (c checker) streams(r *rand.Rand) {
	for _, s := range r.Perm(len(c.lengths))[:min(len(c.lengths), 2)] {
		want, lag := c.answers[s], oneOf(r, 0, 1, 3, 40)
		got := followTwice(c.T, c.model, c.data, s, lag, r)
		if want.ImpossibleAt >= 0 {
			if !reflect.DeepEqual(got.err, error(&hmm.ImpossibleError{Position: want.ImpossibleAt})) {
				c.Fatalf("got the error %v, want position %d", got.err, want.ImpossibleAt)
			}
			continue
		}
		c.checkScore(s, got.score)
		c.checkBest(s, got.path)
		for position := max(c.lengths[s]-lag-1, 0); position < c.lengths[s]; position++ {
			checkEstimate(c.T, "the rest", got.smoothed[position], position, want.Posterior[position])
		}
		if last := r.IntN(min(c.lengths[s], 200)+1) - 1; last >= 0 {
			part := c.problems()[s]
			part.LogDensities = part.LogDensities[:last+1]
			want = c.solve(part)
			checkEstimate(c.T, "filtered", got.filtered[last], last, want.Posterior[last])
			if last >= lag {
				checkEstimate(c.T, "smoothed", got.smoothed[last-lag], last-lag, want.Posterior[last-lag])
			}
		}
	}
}

func TestStreamsEqualBatchesUnderEachChain(t *testing.T) {
	for name, define := range definedChains {
		for seed := range trials(12) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				r := rand.New(rand.NewPCG(uint64(seed), 9))
				const rows = 30
				c, lag := newChainCase(r, define, []int{rows}), 1+r.IntN(5)
				got, score := followTwice(t, c.model, c.data, 0, lag, r), must(c.model.Score(t.Context(), c.data))[0]
				if score.ImpossibleAt >= 0 {
					if !reflect.DeepEqual(got.err, error(&hmm.ImpossibleError{Position: score.ImpossibleAt})) {
						t.Fatalf("got the error %v, want position %d", got.err, score.ImpossibleAt)
					}
					return
				}
				path, whole := must(c.model.Viterbi(t.Context(), c.data))[0], must(c.model.Posterior(t.Context(), c.data))[0]
				sameLog(t, "score", got.score.LogLikelihood, score.LogLikelihood)
				if sameLog(t, "path", got.path.LogProbability, path.LogProbability); !slices.Equal(got.path.States, path.States) {
					t.Errorf("got the path %v, want %v", got.path.States, path.States)
				}
				open, before := c.model, 0.0
				if ending, ok := c.Chain.(hmm.Ending); ok {
					open = must(hmm.New(ending.Chain, c.regression))
				}
				for last := range rows {
					part := must(open.Posterior(t.Context(), rowsOf(c.data, []int{last + 1}, 0, last+1)))[0]
					checkEstimate(t, "filtered", got.filtered[last], last, part.At(last))
					within(t, "the row's log-likelihood", got.smoothed[last].LogLikelihood, part.LogLikelihood-before, 1e-9)
					if before = part.LogLikelihood; last >= lag {
						checkEstimate(t, "smoothed", got.smoothed[last-lag], last-lag, part.At(last-lag))
					}
					if last >= rows-lag {
						checkEstimate(t, "the rest", got.smoothed[last], last, whole.At(last))
					}
				}
			})
		}
	}
}

func noisy(chain hmm.Chain, states int) *hmm.Model {
	return must(hmm.New(chain, emit.Gaussian{Column: "x", Mean: []float64{0, 1, 2, 3}[:states], SD: []float64{1, 1, 1, 1}[:states]}))
}

var fourRegimes = noisy(hmm.Markov([]float64{.25, .25, .25, .25}, [][]float64{{.85, .05, .05, .05}, {.05, .85, .05, .05}, {.05, .05, .85, .05}, {.05, .05, .05, .85}}), 4)

func TestRowsAreDecidedAsSoonAsAllPathsAgree(t *testing.T) {
	for seed := range trials(10) {
		r := rand.New(rand.NewPCG(uint64(seed), 10))
		chain := hmm.Markov(randomRows(r, 1, 3)[0], randomRows(r, 3, 3))
		data, _ := noisy(chain, 3).Sampler(uint64(seed)).Next(40)
		for last, decided := range follow(t, noisy(chain, 3), data, 0, 0, nil).decided {
			var common []int32
			for end := range 3 {
				paths, err := noisy(hmm.Ending{Chain: chain, States: []int{end}}, 3).Viterbi(t.Context(), rowsOf(data, []int{last + 1}, 0, last+1))
				if err == nil && common == nil {
					common = paths[0].States
				}
				for err == nil && !slices.Equal(common, paths[0].States[:len(common)]) {
					common = common[:len(common)-1]
				}
			}
			if decided != len(common) {
				t.Fatalf("seed %d: after row %d, %d are decided, but all paths agree on %d", seed, last, decided, len(common))
			}
		}
	}
}

func TestACapForcesOnlyWhatItMust(t *testing.T) {
	data, _ := fourRegimes.Sampler(1).Next(400)
	free, xs := follow(t, fourRegimes, data, 0, 0, nil), data.Columns()[0].Numbers()
	for _, delay := range []int{1, 4, 10} {
		decoder, forced := must(fourRegimes.Decoder(delay)), 0
		var states []int32
		for last, x := range xs {
			decisions := must(decoder.Update(x))
			if states = appendStates(t, states, decisions); len(states) != max(free.decided[last], last+1-delay) {
				t.Fatalf("delay %d: %d rows are decided after row %d", delay, len(states), last)
			}
			for _, d := range decisions {
				want := free.path.States
				if d.Forced != (d.Start >= free.decided[last]) {
					t.Fatalf("delay %d: got %+v, where the paths agree on %d rows", delay, d, free.decided[last])
				} else if d.Forced {
					want, forced = must(fourRegimes.Viterbi(t.Context(), hmm.Sequence(hmm.Numbers("x", xs[:last+1]...))))[0].States, forced+1
				}
				if !slices.Equal(states[d.Start:d.End], want[d.Start:d.End]) {
					t.Fatalf("delay %d: got %+v, want %v", delay, d, want[d.Start:d.End])
				}
			}
			decoder = moved(t, decoder, must(fourRegimes.Decoder(delay)))
		}
		if forced == 0 {
			t.Errorf("a delay of %d forced nothing", delay)
		}
	}
}

func TestALongLagEqualsThePosterior(t *testing.T) {
	const rows, lag = 3000, 1000 // far more than the chain remembers
	data, _ := fourRegimes.Sampler(2).Next(rows)
	want := must(fourRegimes.Posterior(t.Context(), data))[0]
	for position, got := range follow(t, fourRegimes, data, 0, lag, nil).smoothed {
		for state, p := range got.Probabilities {
			within(t, fmt.Sprint("row ", position), p, want.At(position)[state], 1e-13)
		}
	}
}

// eachStream gives a new stream of each kind, with a function that updates it.
func eachStream(t *testing.T, m *hmm.Model, check func(t *testing.T, s saver, update func(row ...float64) error)) {
	filter, smoother, decoder := m.Filter(), must(m.Smoother(3)), must(m.Decoder(50))
	t.Run("filter", func(t *testing.T) {
		check(t, filter, func(row ...float64) error { _, err := filter.Update(row...); return err })
	})
	t.Run("smoother", func(t *testing.T) {
		check(t, smoother, func(row ...float64) error { _, err := smoother.Update(row...); return err })
	})
	t.Run("decoder", func(t *testing.T) {
		check(t, decoder, func(row ...float64) error { _, err := decoder.Update(row...); return err })
	})
}

func TestABadRowLeavesTheStream(t *testing.T) {
	chain := hmm.Logit{Start: []float64{.5, .5}, Transitions: [][]float64{{.9, .1}, {.2, .8}}, Covariates: []hmm.Covariate{{Column: "z", Effects: [][]float64{{0, 1}, {1, 0}}}}}
	m := must(hmm.New(chain,
		emit.Categorical{Column: "sky", Symbols: []string{"clear", "dark", "green"}, Probabilities: [][]float64{{.8, .2, 0}, {.1, .9, 0}}},
		emit.Poisson{Column: "n", Rate: []float64{1, 5}},
		emit.Regression{Column: "x", Lags: 1, Intercept: []float64{0, 1}, Slopes: [][]float64{{.5}, {.1}}, SD: []float64{1, 2}}))
	eachStream(t, m, func(t *testing.T, s saver, update func(...float64) error) {
		for k := range 5 {
			if err := update(must(m.Code("sky", "dark")), float64(k), 1, 0); err != nil {
				t.Fatal(err)
			}
		}
		before := must(s.MarshalBinary())
		for column, row := range map[string][]float64{"": {0, 1, 2}, "sky": {3, 1, 2, 0}, "n": {0, 1.5, 2, 0}, "x": {0, 1, math.Inf(1), 0}, "z": {0, 1, 2, math.NaN()}} {
			if e, ok := errors.AsType[*hmm.DataError](update(row...)); !ok || e.Column != column || column != "" && e.Row != 5 {
				t.Errorf("a bad %q gives the error %v", column, e)
			}
		}
		if e, ok := errors.AsType[*hmm.ImpossibleError](update(must(m.Code("sky", "green")), 1, 2, 0)); !ok || e.Position != 5 {
			t.Errorf("an impossible row gives the error %v", e)
		}
		if !slices.Equal(must(s.MarshalBinary()), before) {
			t.Error("the stream has changed")
		}
	})
	for _, unknown := range [][2]string{{"sky", "blue"}, {"n", "dark"}, {"sea", "dark"}} {
		if code, err := m.Code(unknown[0], unknown[1]); err == nil {
			t.Errorf("%q has the code %v", unknown, code)
		}
	}
}

func TestAStateOfAnotherModelIsRefused(t *testing.T) {
	a, b := [][]float64{{.9, .1}, {.2, .8}}, [][]float64{{.9, .1}, {.2 + 1e-15, .8}}
	plain, ones := hmm.Markov(a[0], a), []float64{1, 1}
	own := func(mean float64) hmm.Emission {
		return emit.Custom{Column: "x", States: []emit.Distribution{distuv.Normal{Mu: mean, Sigma: 1}, distuv.UnitNormal}}
	}
	makers := []func() (*hmm.Model, error){
		func() (*hmm.Model, error) { return hmm.New(plain, own(1)) },
		func() (*hmm.Model, error) { return hmm.New(plain, own(1.001)) },
		func() (*hmm.Model, error) { return hmm.New(hmm.Markov(a[0], b), own(1)) },
		func() (*hmm.Model, error) { return hmm.New(hmm.Ending{Chain: plain, States: []int{0}}, own(1)) },
		func() (*hmm.Model, error) { return hmm.New(plain, emit.Poisson{Column: "x", Rate: ones}) },
		func() (*hmm.Model, error) { return hmm.New(plain, emit.Poisson{Column: "y", Rate: ones}) },
		func() (*hmm.Model, error) { return hmm.New(plain, emit.Exponential{Column: "x", Rate: ones}) },
		func() (*hmm.Model, error) {
			return hmm.New(plain, emit.Binomial{Column: "x", Trials: 900, Probability: a[0]})
		},
		func() (*hmm.Model, error) {
			return hmm.New(plain, emit.Binomial{Column: "x", Trials: 901, Probability: a[0]})
		},
	}
	for j, first := range makers {
		filter := must(first()).Filter()
		must(filter.Update(1))
		for k, second := range makers {
			if err := must(second()).Filter().UnmarshalBinary(must(filter.MarshalBinary())); j == k && err != nil || j != k && !errors.Is(err, hmm.ErrOtherModel) {
				t.Errorf("from model %d to %d: got the error %v", j, k, err)
			}
		}
	}
}

func TestADamagedStateIsRefused(t *testing.T) {
	others := [][]byte{nil, must(must(fourRegimes.Smoother(2)).MarshalBinary())}
	eachStream(t, fourRegimes, func(t *testing.T, s saver, update func(...float64) error) {
		for x := range 6 {
			update(float64(x % 3))
		}
		saved := must(s.MarshalBinary())
		damaged := slices.Clone(others)
		for k := range saved {
			damaged = append(damaged, saved[:k], slices.Concat(saved[:k], []byte{saved[k] ^ 4}, saved[k+1:]))
		}
		for _, data := range damaged {
			if s.UnmarshalBinary(data) == nil || !slices.Equal(must(s.MarshalBinary()), saved) {
				t.Fatalf("%x was taken", data)
			}
		}
		others = append(others, saved)
	})
}

func TestARowAllocatesNothing(t *testing.T) {
	if underRaceDetector {
		t.Skip("its pools drop what they are given")
	}
	leftRight := noisy(hmm.Markov([]float64{1, 0, 0}, [][]float64{{.9, .1, 0}, {0, .9, .1}, {0, 0, 1}}), 3)
	for _, m := range []*hmm.Model{fourRegimes, leftRight} {
		eachStream(t, m, func(t *testing.T, _ saver, update func(...float64) error) {
			r, row := rand.New(rand.NewPCG(1, 1)), []float64{0}
			allocations := testing.AllocsPerRun(1, func() { // after a first run, which fills the buffers
				for range 10_000 {
					row[0] = 2 + r.NormFloat64()
					update(row...)
				}
			})
			if allocations > 2 { // a decoder's may yet have to grow
				t.Errorf("%v allocations in 10,000 rows", allocations)
			}
		})
	}
}

func TestAFilterTakesUnder300Bytes(t *testing.T) {
	var before, after runtime.MemStats
	filters := make([]*hmm.Filter, 20_000)
	runtime.ReadMemStats(&before)
	for k := range filters {
		filters[k] = fourRegimes.Filter()
	}
	runtime.ReadMemStats(&after)
	if bytes := int(after.TotalAlloc-before.TotalAlloc) / len(filters); bytes >= 300 {
		t.Errorf("each takes %d", bytes)
	}
}

func TestGoroutinesFollowStreamsOfTheSameModels(t *testing.T) {
	data, _ := fourRegimes.Sampler(3).Next(300)
	var all sync.WaitGroup
	for _, c := range []struct {
		model *hmm.Model
		data  *hmm.Data
	}{{fourRegimes, data}, {evenBoxes, eightBalls}} {
		want := follow(t, c.model, c.data, 0, 2, nil)
		for seed := range uint64(4) {
			all.Go(func() {
				if !reflect.DeepEqual(follow(t, c.model, c.data, 0, 2, rand.New(rand.NewPCG(seed, 0))), want) {
					t.Error("the streams disturbed each other")
				}
			})
		}
	}
	all.Wait()
}

func BenchmarkStreams(b *testing.B) {
	data, _ := fourRegimes.Sampler(1).Next(1 << 16)
	xs := data.Columns()[0].Numbers()
	filter, smoother, decoder := fourRegimes.Filter(), must(fourRegimes.Smoother(10)), must(fourRegimes.Decoder(0))
	for name, update := range map[string]func(float64){
		"filter":   func(x float64) { filter.Update(x) },
		"smoother": func(x float64) { smoother.Update(x) },
		"decoder":  func(x float64) { decoder.Update(x) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for k := 0; b.Loop(); k++ {
				update(xs[k%len(xs)])
			}
		})
	}
}
