package hmm_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

// must is for set-up that cannot fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func free(m *hmm.Model) (count int) {
	for _, p := range m.Parameters() {
		count += p.Free()
	}
	return count
}

func within(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// The values are those of chapter 10 of Li Hang's Statistical Learning Methods, and of its kind.
func TestBoxesAndBalls(t *testing.T) {
	colours := func(first ...float64) hmm.Emission {
		e := emit.Categorical{Column: "ball", Symbols: []string{"r", "w"}}
		for _, p := range first {
			e.Probabilities = append(e.Probabilities, []float64{p, 1 - p})
		}
		return e
	}
	balls := func(text string) *hmm.Data { return hmm.Sequence(hmm.Symbols("ball", strings.Split(text, "")...)) }
	even := must(hmm.New(evenBoxes.Chain(), colours(.5, .4, .7)))
	uneven := must(hmm.New(unevenBoxes.Chain(), colours(.5, .4, .7)))
	four := must(hmm.New(hmm.Markov([]float64{.25, .25, .25, .25},
		[][]float64{{0, 1, 0, 0}, {.4, 0, .6, 0}, {0, .4, 0, .6}, {0, 0, .5, .5}}), colours(.5, .3, .6, .8)))
	other := must(hmm.New(hmm.Markov([]float64{.2, .5, .3},
		[][]float64{{.5, .4, .1}, {.2, .2, .6}, {.2, .5, .3}}), colours(.4, .8, .5)))

	for _, c := range []struct {
		model *hmm.Model
		balls string
		want  float64
	}{
		{even, "rwr", 0.130218}, {even, "rwrw", 0.0600908}, {uneven, "rwrrwrww", 0.0034767094492824}, {other, "rwrrw", 0.0390093669},
	} {
		within(t, c.balls, must(c.model.Score(t.Context(), balls(c.balls)))[0].LogLikelihood, math.Log(c.want), 1e-12)
	}
	for _, c := range []struct {
		model *hmm.Model
		balls string
		path  []int32
		want  float64
	}{
		{even, "rwr", []int32{2, 2, 2}, 0.0147},
		{even, "rwrw", []int32{2, 1, 1, 1}, 0.003024},
		{four, "rrwwr", []int32{3, 2, 1, 2, 3}, 0.00193536},
		{other, "rwrrw", []int32{1, 2, 1, 1, 2}, 0.002304},
	} {
		got := must(c.model.Viterbi(t.Context(), balls(c.balls)))[0]
		if within(t, c.balls, got.LogProbability, math.Log(c.want), 1e-12); !slices.Equal(got.States, c.path) {
			t.Errorf("%s: got the path %v, want %v", c.balls, got.States, c.path)
		}
	}
	within(t, "posterior", must(unevenBoxes.Posterior(t.Context(), eightBalls))[0].At(3)[2], 0.5369518160647323, 1e-14)
}
