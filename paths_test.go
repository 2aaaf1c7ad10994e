package hmm_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/internal/oracle"
)

func TestPathsAgainstEnumeration(t *testing.T) {
	eachTrial(t, 200, tiny, oracle.Enumerate, func(c checker, r *rand.Rand) {
		c.givenPaths(r)
		c.pointwise()
		c.ranking(oneOf(r, 1, 2, 7, 300))
		c.frequencies(r.Uint64())
	})
}

func TestPathsAroundSeams(t *testing.T) {
	eachTrial(t, 40, withSeams, oracle.Solve, func(c checker, r *rand.Rand) {
		c.givenPaths(r)
		c.pointwise()
		c.bestPaths(5)
		drawn, err := c.model.DrawPaths(c.Context(), c.data, 3, r.Uint64())
		if c.possible(err) {
			for s, paths := range drawn {
				for path := range paths {
					c.checkPath(s, path)
				}
			}
		}
	})
}

func (c checker) checkPath(s int, path hmm.Path) {
	c.Helper()
	want, _ := oracle.Follow(c.problems()[s], path.States)
	c.near(path.LogProbability, want, "log-probability of", path.States)
	c.near(float64(len(path.States)), float64(c.lengths[s]), "rows")
}

func (c checker) givenPaths(r *rand.Rand) {
	paths := make([]hmm.Path, len(c.lengths))
	for s, length := range c.lengths {
		paths[s].States = append(slices.Clone(c.answers[s].Path), make([]int32, length)...)[:length]
		for range min(r.IntN(3), length) {
			paths[s].States[r.IntN(length)] = r.Int32N(int32(c.states()))
		}
	}
	for s, got := range must(c.model.ScorePaths(c.Context(), c.data, paths)) {
		problem, states := c.problems()[s], paths[s].States
		joint, explained := oracle.Follow(problem, states)
		if c.near(got.LogJoint, joint, "joint"); explained == len(states) {
			explained = -1
		}
		c.near(float64(got.ImpossibleAt), float64(explained), "first impossible position")

		silent := problem
		silent.LogDensities = make([][][]float64, len(states))
		alone, _ := oracle.Follow(silent, states)
		c.near(got.LogPath, alone, "path alone")

		free := problem
		free.Start = slices.Repeat([]float64{1}, c.states())
		free.Transitions = slices.Repeat([][]float64{free.Start}, c.states())
		given, _ := oracle.Follow(free, states)
		c.near(got.LogGivenPath, given, "rows given the path")
	}
}

// pointwise checks the segments of its paths too.
func (c checker) pointwise() {
	paths, err := c.model.PosteriorPaths(c.Context(), c.data)
	if !c.possible(err) {
		return
	}
	segments := make([][]hmm.Segment, len(paths))
	err = c.model.PosteriorRows(c.Context(), c.data, func(s, position int, part hmm.Posterior) error {
		segments[s] = paths[s].AppendSegments(segments[s], position, part)
		return nil
	})
	if err != nil {
		c.Fatal(err)
	}
	for s, path := range paths {
		c.checkPath(s, path)
		posterior, position := c.answers[s].Posterior, 0
		for k, run := range segments[s] {
			mean := 0.0
			for ; position < run.End && int(path.States[position]) == run.State; position++ {
				c.near(posterior[position][run.State], slices.Max(posterior[position]), "likeliest state", position)
				mean += posterior[position][run.State] / float64(run.End-run.Start)
			}
			if c.near(run.Probability, mean, "mean of", run); k > 0 && segments[s][k-1].State == run.State {
				c.Fatalf("%v goes on in %v", segments[s][k-1], run)
			}
		}
		c.near(float64(position), float64(c.lengths[s]), "rows in segments")
	}
}

// bestPaths returns paths that are distinct, rightly scored and in order, from the best one.
func (c checker) bestPaths(k int) (all [][]hmm.Path) {
	ranked, err := c.model.BestPaths(c.Context(), c.data, k)
	if !c.possible(err) {
		return nil
	}
	for s := range ranked {
		paths, seen := slices.Collect(ranked[s]), map[string]bool{}
		c.checkBest(s, paths[0])
		for rank, path := range paths {
			if c.checkPath(s, path); seen[fmt.Sprint(path.States)] || path.LogProbability > paths[max(rank-1, 0)].LogProbability {
				c.Fatalf("path %d is a repeat, or out of order", rank)
			}
			seen[fmt.Sprint(path.States)] = true
		}
		all = append(all, paths)
	}
	return all
}

func (c checker) ranking(k int) {
	for s, got := range c.bestPaths(k) {
		var logs []float64
		for _, path := range oracle.Paths(c.problems()[s]) {
			if !math.IsInf(path.LogJoint, -1) {
				logs = append(logs, path.LogJoint)
			}
		}
		slices.SortFunc(logs, func(a, b float64) int { return cmp.Compare(b, a) })
		c.near(float64(len(got)), float64(min(k, len(logs))), "paths")
		for rank, path := range got {
			c.near(path.LogProbability, logs[rank], "rank", rank)
		}
	}
}

// frequencies holds each path's share of the draws to its posterior probability.
func (c checker) frequencies(seed uint64) {
	const draws = 2000
	drawn, err := c.model.DrawPaths(c.Context(), c.data, draws, seed)
	if !c.possible(err) {
		return
	}
	for s, paths := range drawn {
		counts := map[string]float64{}
		for path := range paths {
			if counts[fmt.Sprint(path.States)]++; counts[fmt.Sprint(path.States)] == 1 {
				c.checkPath(s, path)
			}
		}
		for _, path := range oracle.Paths(c.problems()[s]) {
			p := path.Share
			if got := counts[fmt.Sprint(path.States)]; math.Abs(got-draws*p) > 6*math.Sqrt(draws*p*(1-p))+3*truth(p > 1e-9 && p < 1-1e-9)+1e-5 {
				c.Fatalf("%v was drawn %v times in %d, but has the probability %v", path.States, got, draws, p)
			}
		}
	}
}

// Where rows say nothing and a chain has no memory, the ranking is known at any length.
func TestManyBestPathsOfALongSequence(t *testing.T) {
	const rows, wanted = 300, 2000
	c := trial{chain: hmm.Matrix{Start: []float64{.9, .1}, Transitions: [][]float64{{.9, .1}, {.9, .1}}}, lengths: []int{rows}}
	c.logs = slices.Repeat([][][]float64{{{0, 0}}}, rows)
	model, data, _ := c.build(1)
	seen := map[string]bool{}
	for path := range must(model.BestPaths(t.Context(), data, wanted))[0] {
		ones, want := 0.0, truth(len(seen) > 0)+truth(len(seen) > rows)
		for _, state := range path.States {
			ones += float64(state)
		}
		within(t, "visits to the rare state", ones, want, 0)
		within(t, "log-probability", path.LogProbability, want*math.Log(.1)+(rows-want)*math.Log(.9), 1e-10)
		seen[fmt.Sprint(path.States)] = true
	}
	within(t, "distinct paths", float64(len(seen)), wanted, 0)
}

func TestAPathMustFitItsSequence(t *testing.T) {
	for _, paths := range [][]hmm.Path{nil, {{States: make([]int32, 7)}}, {{States: []int32{0, 0, 0, 3, 0, 0, 0, 0}}}, {{States: slices.Repeat([]int32{-1}, 8)}}} {
		if _, err := evenBoxes.ScorePaths(t.Context(), eightBalls, paths); err == nil {
			t.Errorf("%v was scored", paths)
		}
	}
}

// Rows that say nothing, of a chain with no memory: all paths are equally likely.
func coinFlips(lengths ...int) (*hmm.Model, *hmm.Data) {
	c := trial{chain: hmm.Matrix{Start: []float64{.5, .5}, Transitions: [][]float64{{.5, .5}, {.5, .5}}}, lengths: lengths}
	c.logs = slices.Repeat([][][]float64{{{0, 0}}}, lengths[0]*len(lengths))
	model, data, _ := c.build(1)
	return model, data
}

func TestEachSequenceHasItsOwnDraws(t *testing.T) {
	model, data := coinFlips(3000, 3000)
	drawn := must(model.DrawPaths(t.Context(), data, 1, 1))
	first, second := slices.Collect(drawn[0])[0], slices.Collect(drawn[1])[0]
	if within(t, "log-probability", first.LogProbability, -3000*math.Ln2, 1e-9); slices.Equal(first.States, second.States) {
		t.Error("both sequences got the same path")
	}
}

func TestRoundingDecidesNoTie(t *testing.T) {
	alike := emit.Gaussian{Column: "x", Mean: []float64{0, 0, 0}, SD: []float64{1, 1, 1}}
	third := []float64{1. / 3, 1. / 3, 1. / 3}
	model := must(hmm.New(hmm.Markov(third, [][]float64{{.375, .375, .25}, {.5, .25, .25}, {.375, .375, .25}}), alike))
	even := must(hmm.New(hmm.Markov(third, [][]float64{{.1, .2, .7}, {.7, .1, .2}, {.2, .7, .1}}), alike))
	for outlier := 0.0; outlier < 3000; outlier += 37 {
		data := hmm.Sequence(hmm.Numbers("x", 0, -outlier, 1))
		best, pointwise := must(model.Viterbi(t.Context(), data))[0].States, must(even.PosteriorPaths(t.Context(), data))[0].States
		if !slices.Equal(best, []int32{1, 0, 0}) || slices.Max(pointwise) > 0 {
			t.Errorf("at %v: got the paths %v and %v", outlier, best, pointwise)
		}
	}
}
