package hmm_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/oracle"
)

var effort = flag.Int("effort", 1, "multiplies the number of random trials")

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // the oracle's numbers are all garbage, on a small heap
	m.Run()
}

// trials takes the number for an effort of 2, which the checks use.
func trials(full int) int {
	if testing.Short() {
		return full / 4
	}
	return (full**effort + 1) / 2
}

func TestAgainstEnumeration(t *testing.T) {
	runTrials(t, 300, oracle.Enumerate, tiny)
}

// Tiles have 8, 16 or 32 steps, and a batch has 32 lanes.
func TestAroundTilesAndLanes(t *testing.T) {
	runTrials(t, 120, oracle.Solve, func(r *rand.Rand) (int, []int) {
		lengths := make([]int, oneOf(r, 1, 2, 3, 7, 31, 32, 33, 65))
		for s := range lengths {
			lengths[s] = oneOf(r, 1, 8, 16, 32, 64) + r.IntN(3) - 1
		}
		return 1 + r.IntN(6), lengths
	})
}

// Bands have 4 states, tiles shrink after 16, and a narrow vector has 32.
func TestAroundBands(t *testing.T) {
	runTrials(t, 24, oracle.Solve, func(r *rand.Rand) (int, []int) {
		return oneOf(r, 7, 8, 9, 16, 17, 31, 32, 33, 41), oneOf(r, []int{33}, []int{9, 9, 8, 9, 9, 7, 9, 9, 9, 10})
	})
}

// A sequence is cut from 401 rows on, into 32 pieces.
func TestAroundSeams(t *testing.T) {
	runTrials(t, 72, oracle.Solve, func(r *rand.Rand) (int, []int) {
		long := oneOf(r, 400, 32*32+1, 32*48+1, 32*97+1) + r.IntN(3) - 1
		return 2 + r.IntN(3), oneOf(r, []int{long}, []int{3, long, 0, 700, 20})
	})
}

// A piece has at most 32,768 moves, and beyond 16,384 rows there can be several batches.
func TestLongSequences(t *testing.T) {
	runTrials(t, 8, oracle.Solve, func(r *rand.Rand) (int, []int) { return 2, []int{1<<15 + r.IntN(4)} })
}

func TestAlongABand(t *testing.T) {
	for seed := range trials(10) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 4))
			bandTrial(r, oneOf(r, 10, 14, 20), oneOf(r, 300, 1500)).checker(t, 1, oracle.Solve).inference(r)
		})
	}
}

// Beyond 64 states, one lane takes a sparse chain by its diagonals.
func TestAlongDiagonals(t *testing.T) {
	for seed := range trials(4) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 6))
			bandTrial(r, oneOf(r, 96, 99), 60+r.IntN(10)).checker(t, 1, oracle.Solve).inference(r)
		})
	}
}

func runTrials(t *testing.T, count int, solve func(oracle.Problem) oracle.Answer, shape func(*rand.Rand) (states int, lengths []int)) {
	eachTrial(t, count, shape, solve, checker.inference)
}

func eachTrial(t *testing.T, count int, shape func(*rand.Rand) (int, []int), solve func(oracle.Problem) oracle.Answer, check func(checker, *rand.Rand)) {
	for seed := range trials(count) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 0))
			states, lengths := shape(r)
			columns := oneOf(r, 1, 1, 2)
			check(hostileTrial(r, states, columns, lengths).checker(t, columns, solve), r)
		})
	}
}

func (c trial) checker(t *testing.T, columns int, solve func(oracle.Problem) oracle.Answer) checker {
	model, data, err := c.build(columns)
	if err != nil {
		t.Fatal(err)
	}
	check := checker{T: t, trial: c, model: model, data: data, solve: solve}
	for _, problem := range c.problems() {
		check.answers = append(check.answers, solve(problem))
	}
	return check
}

func (c checker) inference(r *rand.Rand) {
	kernel.EachTier(func(tier kernel.Tier) {
		c.Log("on", tier)
		c.scores(c.model.Score(c.Context(), c.data))
		c.feed(r)
		c.streams(r)
		c.viterbi()
		c.posterior()
		c.expect()
	})
}

// A checker holds the library to the oracle's answers.
type checker struct {
	*testing.T
	trial
	model   *hmm.Model
	data    *hmm.Data
	answers []oracle.Answer
	solve   func(oracle.Problem) oracle.Answer
}

func (c checker) near(got, want float64, what ...any) {
	c.Helper()
	if got != want && !(math.Abs(got-want) <= 1e-9+1e-13*math.Abs(want)) || math.IsInf(want, 0) && got != want {
		c.Fatalf("%v: got %v, want %v", what, got, want)
	}
}

// possible checks that err names the first impossible sequence, and reports whether there is none.
func (c checker) possible(err error) bool {
	c.Helper()
	for s, answer := range c.answers {
		if want := (hmm.ImpossibleError{Sequence: s, Position: answer.ImpossibleAt}); want.Position >= 0 {
			if got, ok := errors.AsType[*hmm.ImpossibleError](err); !ok || *got != want {
				c.Fatalf("got the error %v, want %v", err, &want)
			}
			return false
		}
	}
	if err != nil {
		c.Fatal(err)
	}
	return true
}

func (c checker) checkScore(s int, got hmm.Score) {
	c.Helper()
	c.near(got.LogLikelihood, c.answers[s].LogLikelihood, "log-likelihood", s)
	if got.ImpossibleAt != c.answers[s].ImpossibleAt || got.Length != c.lengths[s] {
		c.Fatalf("sequence %d: got %+v, want length %d, impossible at %d", s, got, c.lengths[s], c.answers[s].ImpossibleAt)
	}
}

func (c checker) scores(scores []hmm.Score, err error) {
	if err != nil || len(scores) != len(c.answers) {
		c.Fatal(scores, err)
	}
	for s, score := range scores {
		c.checkScore(s, score)
	}
}

// feed scores all sequences side by side, in three loads of random sizes.
func (c checker) feed(r *rand.Rand) {
	streams := make([]*hmm.Filter, len(c.lengths))
	for s := range streams {
		streams[s] = c.model.Filter()
	}
	for load := range 3 {
		var rows []float64
		lengths := make([]int, len(streams))
		for s, stream := range streams {
			next, end := c.data.Span(s)
			next += stream.Score().Length
			if lengths[s] = end - next; load < 2 {
				lengths[s] = r.IntN(lengths[s] + 1)
			}
			for k := range lengths[s] {
				rows = append(rows, float64(next+k))
			}
		}
		if err := c.model.Feed(c.Context(), hmm.Sequences(lengths, hmm.Numbers("a", rows...), hmm.Numbers("b", rows...)), streams); err != nil {
			c.Fatal(err)
		}
	}
	for s, stream := range streams {
		c.checkScore(s, stream.Score())
	}
}

func (c checker) viterbi() {
	paths, err := c.model.Viterbi(c.Context(), c.data)
	if !c.possible(err) {
		return
	}
	for s, path := range paths {
		c.checkBest(s, path)
	}
}

func (c checker) checkBest(s int, path hmm.Path) {
	want := c.answers[s]
	if c.near(path.LogProbability, want.PathLogProbability, "path's log-probability", s); slices.Equal(path.States, want.Path) {
		return
	}
	rounding := 1e-9 + 1e-15*min(math.Abs(want.PathLogProbability), 1e8) // a fill value is no excuse
	// Paths within 1e-11 of each other tie for us, but not for the oracle. An exact tie must go its way.
	if regret := oracle.Regret(c.problems()[s], path.States); !(regret > 1e-25 && regret < rounding) {
		c.Fatalf("sequence %d: the path is not the best one, by %v", s, regret)
	}
}

func (c checker) checkRows(s, position int, got hmm.Posterior) {
	c.near(got.LogLikelihood, c.answers[s].LogLikelihood, "posterior's log-likelihood", s)
	for t := range got.Len() {
		for i, want := range c.answers[s].Posterior[position+t] {
			if p := got.At(t)[i]; !(math.Abs(p-want) <= 1e-9 && p >= 0 && p <= 1) {
				c.Fatalf("sequence %d, row %d, state %d: got %v, want %v", s, position+t, i, p, want)
			}
		}
	}
}

func (c checker) posterior() {
	posteriors, err := c.model.Posterior(c.Context(), c.data)
	if c.possible(err) {
		for s, got := range posteriors {
			c.near(float64(got.Len()), float64(c.lengths[s]), "rows", s)
			c.checkRows(s, 0, got)
		}
	}

	var seen []int
	err = c.model.PosteriorRows(c.Context(), c.data, func(s, position int, part hmm.Posterior) error {
		if position == 0 {
			seen = append(seen, 0)
		}
		c.near(float64(position), float64(seen[s]), "position", s)
		c.checkRows(s, position, part)
		seen[s] += part.Len()
		return nil
	})
	if c.possible(err) && !slices.Equal(seen, c.lengths) || err != nil && seen != nil {
		c.Fatalf("got parts of %v rows for sequences of %v, and the error %v", seen, c.lengths, err)
	}
}

func (c checker) expect() {
	got, err := c.model.Expect(c.Context(), c.data)
	if !c.possible(err) {
		return
	}
	// The sums are the starts, the moves that are possible, and the statistics of scripted.
	want, logLikelihood := make([]float64, c.states()), 0.0
	for i, row := range c.chain.Transitions {
		for j, p := range row {
			moves := 0.0
			for _, answer := range c.answers {
				moves += answer.Moves[i][j]
			}
			if p > 0 {
				want = append(want, moves)
			}
		}
	}
	for _, answer := range c.answers {
		logLikelihood += answer.LogLikelihood
		for t, row := range answer.Posterior {
			want = append(want, row...)
			for i, p := range row {
				want[i] += p * truth(t == 0)
			}
		}
	}
	c.near(got.LogLikelihood, logLikelihood, "statistics' log-likelihood")
	for k, sum := range want {
		if !(math.Abs(got.Sums[k]-sum) <= 1e-9*max(sum, 1)) {
			c.Fatalf("sum %d: got %v, want %v", k, got.Sums[k], sum)
		}
	}
}
