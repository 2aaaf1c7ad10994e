package hmm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/oracle"
)

// tiny is a shape whose paths can all be visited.
func tiny(r *rand.Rand) (states int, lengths []int) {
	lengths = make([]int, oneOf(r, 1, 1, 4))
	for s := range lengths {
		lengths[s] = r.IntN(6)
	}
	return 1 + r.IntN(3), lengths
}

// withSeams is a shape that fills tiles and lanes, or is cut into pieces.
func withSeams(r *rand.Rand) (states int, lengths []int) {
	return 2 + r.IntN(2), oneOf(r, []int{33, 0, 64, 31, 1, 40}, []int{401 + r.IntN(3)}, []int{5, 1024 + r.IntN(3)})
}

func TestTablesAgainstEnumeration(t *testing.T) {
	eachTrial(t, 200, tiny, oracle.Enumerate, func(c checker, _ *rand.Rand) {
		c.tables(oracle.EnumerateTables)
		c.scores(c.model.Enumerate(c.Context(), c.data))
	})
}

func TestTablesAroundSeams(t *testing.T) {
	eachTrial(t, 40, withSeams, oracle.Solve, func(c checker, _ *rand.Rand) { c.tables(oracle.SolveTables) })
}

func (c checker) tables(solve func(oracle.Problem) oracle.Tables) {
	var truths []oracle.Tables
	for _, problem := range c.problems() {
		truths = append(truths, solve(problem))
	}
	kernel.EachTier(func(tier kernel.Tier) {
		c.Log("on", tier)
		c.scores(c.model.ScoreBackward(c.Context(), c.data))
		for s, got := range must(c.model.Tables(c.Context(), c.data)) {
			c.checkScore(s, got.Score)
			c.checkTables(&got, truths[s], c.problems()[s])
		}
		pairs, err := c.model.Pairs(c.Context(), c.data)
		if !c.possible(err) {
			return
		}
		for s, got := range pairs {
			for t, logs := range truths[s].Xi {
				for k, p := range got.AppendPairs([]float64{7}, t)[1:] {
					c.near(p, math.Exp(logs[k/c.states()][k%c.states()]), "pair", s, t, k)
				}
			}
		}
	})
}

func (c checker) checkTables(got *hmm.Tables, want oracle.Tables, p oracle.Problem) {
	c.checkTable("α", got.Alpha, want.Alpha)
	c.checkTable("β", got.Beta, want.Beta)
	c.checkTable("γ", got.Gamma, want.Gamma)
	c.checkTable("δ", got.Delta, want.Delta)
	for t, xi := range want.Xi {
		c.checkTable(fmt.Sprint("ξ at ", t), got.Xi(t), xi)
	}
	for t, columns := range p.LogDensities {
		for j := range c.states() {
			density := 0.0
			for _, logs := range columns {
				density += logs[j]
			}
			c.near(got.B.Log(t, j), density, "b", t, j)

			offers := []float64{math.Inf(-1)} // that of the state -1, and then the others'
			for i := 0; t > 0 && i < c.states(); i++ {
				offers = append(offers, want.Delta[t-1][i]+math.Log(p.Transitions[i][j]*0x1p64))
			}
			c.near(offers[got.Psi[t][j]+1], slices.Max(offers), "the offer of ψ", t, j)
		}
	}
}

func (c checker) checkTable(name string, got hmm.Table, want [][]float64) {
	c.Helper()
	c.near(float64(got.Len()), float64(len(want)), "rows of", name)
	for t, logs := range want {
		for i, log := range logs {
			c.near(got.Log(t, i), log, name, t, i)
		}
	}
}

func TestEnumerationSaysHowManyPathsItRefuses(t *testing.T) {
	for want, lengths := range map[string][]int{
		"3^17 = 129140163 paths":       {17},
		"3^5000 = about 10^2386 paths": {5000},
		"are 129140163 paths":          {16, 16, 16},
	} {
		balls := slices.Repeat([]string{"red"}, lengths[0]*len(lengths))
		_, err := evenBoxes.Enumerate(t.Context(), hmm.Sequences(lengths, hmm.Symbols("ball", balls...)))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q in it", err, want)
		}
	}
}
