package hmm_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

// A definedChain has its probability of a path, written from the definition. Z is the sequence's covariate.
type definedChain struct {
	hmm.Chain
	logPath func(path []int32, z []float64) float64
}

func randomRows(r *rand.Rand, rows, states int) (all [][]float64) {
	for range rows {
		row := make([]float64, states)
		for k := range row {
			row[k] = r.Float64() * truth(r.IntN(6) > 0)
		}
		row[r.IntN(states)] += 0.1
		all = append(all, normalized(row))
	}
	return all
}

// stepwise is for chains whose moves are given one by one.
func stepwise(start []float64, move func(path []int32, z []float64, t int) float64) func([]int32, []float64) float64 {
	return func(path []int32, z []float64) float64 {
		log := math.Log(start[path[0]])
		for t := 1; t < len(path); t++ {
			log += math.Log(move(path, z, t))
		}
		return log
	}
}

var definedChains = map[string]func(r *rand.Rand, start []float64, a [][]float64) definedChain{
	"logit": func(r *rand.Rand, start []float64, a [][]float64) definedChain {
		c := hmm.Covariate{Column: "z", Center: 0.5, Spread: 3, Effects: randomRows(r, len(a), len(a))}
		return definedChain{hmm.Logit{Start: start, Transitions: a, Covariates: []hmm.Covariate{c}}, stepwise(start, func(path []int32, z []float64, t int) float64 {
			odds := slices.Clone(a[path[t-1]])
			for j := range odds {
				odds[j] *= math.Exp(c.Effects[path[t-1]][j] * (z[t] - c.Center))
			}
			return normalized(odds)[path[t]]
		})}
	},
	"varying": func(_ *rand.Rand, start []float64, a [][]float64) definedChain {
		weigh := func(row []float64, from, to int) float64 {
			return math.Log(math.Abs(row[0]-row[1])*float64(from) + float64(2*to))
		}
		chain := hmm.Varying{Chain: hmm.Markov(start, a), Fields: []hmm.Field{{Column: "z"}, {Column: "z", Lag: 1}}, LogWeight: weigh}
		return definedChain{chain, stepwise(start, func(path []int32, z []float64, t int) float64 {
			return a[path[t-1]][path[t]] * math.Exp(weigh([]float64{z[t], z[t-1]}, int(path[t-1]), int(path[t])))
		})}
	},
	"second order": func(r *rand.Rand, start []float64, a [][]float64) definedChain {
		after := slices.Collect(slices.Chunk(randomRows(r, len(a)*len(a), len(a)), len(a)))
		return definedChain{hmm.SecondOrder{Start: start, Transitions: a, After: after}, stepwise(start, func(path []int32, _ []float64, t int) float64 {
			if t == 1 {
				return a[path[0]][path[1]]
			}
			return after[path[t-2]][path[t-1]][path[t]]
		})}
	},
	"durations": durations,
	"end": func(r *rand.Rand, start []float64, a [][]float64) definedChain {
		plain := stepwise(start, func(path []int32, _ []float64, t int) float64 { return a[path[t-1]][path[t]] })
		return withEnd(definedChain{hmm.Markov(start, a), plain}, r.IntN(len(a)))
	},
	"durations with an end": func(r *rand.Rand, start []float64, a [][]float64) definedChain {
		return withEnd(durations(r, start, a), r.IntN(len(a)))
	},
}

func withEnd(c definedChain, end int) definedChain {
	return definedChain{hmm.Ending{Chain: c.Chain, States: []int{end}}, func(path []int32, z []float64) float64 {
		return c.logPath(path, z) + math.Log(truth(int(path[len(path)-1]) == end))
	}}
}

func durations(r *rand.Rand, start []float64, a [][]float64) definedChain {
	rates, longest := make([]float64, len(a)), []int{1, 3, 80}[r.IntN(3)]
	for i, row := range a {
		if rates[i], row[i] = 3*r.Float64(), 0; slices.Max(row) == 0 {
			row[i] = 1
		}
		a[i] = normalized(row)
	}
	// lasts returns the probabilities that a stay has just so many rows, and at least so many.
	lasts := func(state int32, rows int) (just, atLeast float64) {
		var reached, mean float64
		for d := min(rows, longest); d < 200; d++ {
			p := distuv.Poisson{Lambda: rates[state]}.Prob(float64(d - 1))
			reached, mean = reached+p, mean+p*float64(d-longest+1)
		}
		if rows < longest {
			return distuv.Poisson{Lambda: rates[state]}.Prob(float64(rows - 1)), reached
		}
		atLeast = reached * math.Pow(1-reached/mean, float64(rows-longest))
		return atLeast * reached / mean, atLeast
	}
	return definedChain{hmm.SemiMarkov{Start: start, Transitions: a, Stays: emit.Poisson{Rate: rates}, Longest: longest}, func(path []int32, _ []float64) float64 {
		log := math.Log(start[path[0]])
		for {
			state := path[0]
			rows := slices.IndexFunc(path, func(next int32) bool { return next != state })
			if rows < 0 {
				_, atLeast := lasts(state, len(path))
				return log + math.Log(max(atLeast, a[state][state]))
			}
			just, _ := lasts(state, rows)
			log, path = log+math.Log(just*a[state][path[rows]]), path[rows:]
		}
	}}
}

// A chainCase has a regression as its emission, and so lags to keep within each sequence.
type chainCase struct {
	definedChain
	model      *hmm.Model
	data       *hmm.Data
	x, z       []float64
	regression emit.Regression
}

func newChainCase(r *rand.Rand, define func(*rand.Rand, []float64, [][]float64) definedChain, lengths []int) chainCase {
	states := 2 + r.IntN(2)
	c := chainCase{definedChain: define(r, randomRows(r, 1, states)[0], randomRows(r, states, states))}
	c.regression = emit.Regression{Column: "x", Lags: 2, On: []string{"z"}, Intercept: []float64{0, 1, -1}[:states], Slopes: randomRows(r, states, 3), SD: []float64{1, 2, 0.5}[:states]}
	for range int(floats.Sum(mapped(lengths, func(n int) float64 { return float64(n) }))) {
		c.x, c.z = append(c.x, []float64{r.NormFloat64(), math.NaN()}[r.IntN(12)/11]), append(c.z, 2*r.NormFloat64())
	}
	c.model, c.data = must(hmm.New(c.Chain, c.regression)), hmm.Sequences(lengths, hmm.Numbers("x", c.x...), hmm.Numbers("z", c.z...))
	return c
}

func mapped[From, To any](values []From, f func(From) To) (all []To) {
	for _, value := range values {
		all = append(all, f(value))
	}
	return all
}

func (c chainCase) logJoint(sequence int, path []int32) float64 {
	start, end := c.data.Span(sequence)
	x, z := c.x[start:end], c.z[start:end]
	log := c.logPath(path, z)
	for t := 2; t < len(path); t++ {
		mean := c.regression.Intercept[path[t]] + floats.Dot(c.regression.Slopes[path[t]], []float64{x[t-1], x[t-2], z[t]})
		if density := (distuv.Normal{Mu: mean, Sigma: c.regression.SD[path[t]]}).LogProb(x[t]); !math.IsNaN(density) {
			log += density
		}
	}
	return log
}

// allPaths returns a sequence's, from the best.
func (c chainCase) allPaths(sequence int) (paths []hmm.Path) {
	start, end := c.data.Span(sequence)
	states := len(c.model.States())
	for number := range int(math.Pow(float64(states), float64(end-start))) {
		var path []int32
		for range end - start {
			path, number = append(path, int32(number%states)), number/states
		}
		paths = append(paths, hmm.Path{States: path, LogProbability: c.logJoint(sequence, path)})
	}
	slices.SortStableFunc(paths, func(a, b hmm.Path) int { return -cmp.Compare(a.LogProbability, b.LogProbability) })
	return paths
}

func sameLog(t *testing.T, what string, got, want float64) {
	t.Helper()
	if got != want {
		within(t, what, got, want, 1e-10*max(math.Abs(want), 1))
	}
}

// fed scores each sequence in parts of random lengths.
func (c chainCase) fed(t *testing.T, r *rand.Rand) (scores []hmm.Score) {
	for s := range c.data.Len() {
		stream := c.model.Filter()
		for start, end := c.data.Span(s); start < end; {
			next := start + 1 + r.IntN(end-start)
			if err := c.model.Feed(t.Context(), rowsOf(c.data, []int{next - start}, start, next), []*hmm.Filter{stream}); err != nil {
				t.Fatal(err)
			}
			start = next
		}
		scores = append(scores, stream.Score())
	}
	return scores
}

func TestEachChainAgainstEnumeration(t *testing.T) {
	for name, define := range definedChains {
		for seed := range trials(30) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				r := rand.New(rand.NewPCG(uint64(seed), 8))
				c := newChainCase(r, define, slices.Repeat([]int{6, 1, 4}, 1+seed%2*4)) // the many fill lanes
				scores := [][]hmm.Score{must(c.model.Score(t.Context(), c.data)), must(c.model.ScoreBackward(t.Context(), c.data)), must(c.model.Enumerate(t.Context(), c.data)), c.fed(t, r)}
				all, possible := make([][]hmm.Path, c.data.Len()), true
				for s := range all {
					all[s] = c.allPaths(s)
					want := floats.LogSumExp(mapped(all[s], func(p hmm.Path) float64 { return p.LogProbability }))
					for method, got := range scores {
						sameLog(t, fmt.Sprint("score ", method), got[s].LogLikelihood, want)
					}
					possible = possible && !math.IsInf(want, -1)
				}
				some := mapped(all, func(paths []hmm.Path) hmm.Path { return paths[r.IntN(len(paths))] })
				for s, got := range must(c.model.ScorePaths(t.Context(), c.data, some)) {
					sameLog(t, "a path", got.LogJoint, some[s].LogProbability)
				}
				if _, err := c.model.Viterbi(t.Context(), c.data); possible {
					c.checkPaths(t, all)
					c.checkPosteriors(t, all)
				} else if !errors.As(err, new(*hmm.ImpossibleError)) {
					t.Errorf("got the error %v for impossible data", err)
				}
			})
		}
	}
}

func (c chainCase) checkPaths(t *testing.T, all [][]hmm.Path) {
	best, top, drawn := must(c.model.Viterbi(t.Context(), c.data)), must(c.model.BestPaths(t.Context(), c.data, 5)), must(c.model.DrawPaths(t.Context(), c.data, 3, 1))
	for s, want := range all {
		sameLog(t, "the best path", best[s].LogProbability, want[0].LogProbability)
		for rank, path := range slices.Collect(top[s]) {
			sameLog(t, "a ranked path", path.LogProbability, want[rank].LogProbability)
		}
		for _, path := range slices.Concat(best[s:s+1], slices.Collect(top[s]), slices.Collect(drawn[s])) {
			sameLog(t, "a path's own log", path.LogProbability, c.logJoint(s, path.States))
		}
	}
}

func (c chainCase) checkPosteriors(t *testing.T, all [][]hmm.Path) {
	states := len(c.model.States())
	pairs, tables, visits := must(c.model.Pairs(t.Context(), c.data)), must(c.model.Tables(t.Context(), c.data)), make([]float64, states)
	for s, paths := range all {
		share := func(holds func(path []int32) bool) (sum float64) {
			for _, p := range paths {
				sum += truth(holds(p.States)) * math.Exp(p.LogProbability-pairs[s].LogLikelihood)
			}
			return sum
		}
		for at := range pairs[s].Len() {
			for i := range states {
				want := share(func(path []int32) bool { return int(path[at]) == i })
				visits[i] += want
				within(t, "γ", pairs[s].At(at)[i], want, 1e-10)
				within(t, "α·β", math.Exp(tables[s].Alpha.Log(at, i)+tables[s].Beta.Log(at, i)-tables[s].LogLikelihood), want, 1e-10)
				for j := 0; j < states && at+1 < pairs[s].Len(); j++ {
					want := share(func(path []int32) bool { return int(path[at]) == i && int(path[at+1]) == j })
					within(t, "a pair", pairs[s].AppendPairs(nil, at)[i*states+j], want, 1e-10)
					within(t, "ξ", tables[s].Xi(at).At(i, j), want, 1e-10)
				}
			}
		}
	}
	for i, got := range must(c.model.Expect(t.Context(), c.data)).Visits {
		within(t, "visits", got, visits[i], 1e-9)
	}
}

// Long sequences are cut into pieces, and the careful tables are not.
func TestEachChainAcrossSeams(t *testing.T) {
	for name, define := range definedChains {
		t.Run(name, func(t *testing.T) {
			for seed, possible := uint64(0), 0; possible < trials(3); seed++ {
				r := rand.New(rand.NewPCG(seed, 9))
				c := newChainCase(r, define, []int{6000, 700})
				best, err := c.model.Viterbi(t.Context(), c.data)
				if err != nil {
					continue
				}
				possible++
				fed, tables, posteriors := c.fed(t, r), must(c.model.Tables(t.Context(), c.data)), must(c.model.Posterior(t.Context(), c.data))
				for s, path := range best {
					sameLog(t, "the best path", path.LogProbability, c.logJoint(s, path.States))
					sameLog(t, "the score", posteriors[s].LogLikelihood, fed[s].LogLikelihood)
					for at := 0; at < len(path.States); at += 7 {
						within(t, "γ", posteriors[s].At(at)[0], tables[s].Gamma.At(at, 0), 1e-9)
					}
				}
			}
		})
	}
}

func TestSimulationHeedsEndsAndCovariates(t *testing.T) {
	const sequences = 20_000
	for name, define := range definedChains {
		r := rand.New(rand.NewPCG(3, 10))
		c, z := newChainCase(r, define, []int{3}), []float64{0, 2, -1}
		like := hmm.Sequences(slices.Repeat([]int{3}, sequences), hmm.Numbers("z", slices.Repeat(z, sequences)...))
		_, paths, err := c.model.SampleLike(t.Context(), like, 1)
		if err != nil {
			t.Fatal(name, err)
		}
		all := c.allPaths(0)
		want := normalized(mapped(all, func(p hmm.Path) float64 { return math.Exp(c.logPath(p.States, z)) }))
		for k, path := range all {
			seen := len(slices.DeleteFunc(slices.Clone(paths), func(drawn []int32) bool { return !slices.Equal(drawn, path.States) }))
			within(t, name, float64(seen)/sequences, want[k], 5*math.Sqrt(want[k]/sequences))
		}
	}
}

func TestACovariateMustBePresent(t *testing.T) {
	c := newChainCase(rand.New(rand.NewPCG(1, 1)), definedChains["logit"], []int{5})
	c.z[3] = math.NaN()
	if _, err := c.model.Score(t.Context(), c.data); !errors.As(err, new(*hmm.DataError)) || !strings.Contains(err.Error(), `"z", row 3: is missing`) {
		t.Errorf("got the error %v", err)
	}
}

func TestBetaOfALogitSurvivesAFarOutlier(t *testing.T) {
	logit := hmm.Logit{Start: []float64{0.5, 0.5}, Transitions: [][]float64{{0.9, 0.1}, {0.2, 0.8}},
		Covariates: []hmm.Covariate{{Column: "z", Effects: [][]float64{{0, 0}, {0, 0}}}}}
	model := must(hmm.New(logit, emit.Gaussian{Column: "x", Mean: []float64{0, 1}, SD: []float64{1, 2}}))
	beta := must(model.Tables(t.Context(), hmm.Sequence(hmm.Numbers("x", 1e9, 0), hmm.Numbers("z", 1, 2))))[0].Beta
	densities := []float64{1 / math.Sqrt(2*math.Pi), math.Exp(-0.125) / math.Sqrt(8*math.Pi)}
	for i, moves := range logit.Transitions {
		if got, want := beta.At(0, i), moves[0]*densities[0]+moves[1]*densities[1]; !(math.Abs(got-want) < 1e-12) {
			t.Errorf("state %d: got %v, want %v", i, got, want)
		}
	}
}
