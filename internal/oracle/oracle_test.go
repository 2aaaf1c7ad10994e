package oracle

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var toRounding = cmpopts.EquateApprox(1e-14, 1e-35)

// boxes draws balls, r for red and w for white, from the three boxes of Li Hang, Statistical
// Learning Methods, chapter 10.
func boxes(start []float64, transitions [][]float64, balls string) Problem {
	chances := map[rune][]float64{'r': {.5, .4, .7}, 'w': {.5, .6, .3}}
	p := Problem{Start: start, Transitions: transitions}
	for _, ball := range balls {
		p.LogDensities = append(p.LogDensities, [][]float64{apply(math.Log, chances[ball])})
	}
	return p
}

func TestBoxesAndBalls(t *testing.T) {
	start, transitions := []float64{.2, .4, .4}, [][]float64{{.5, .2, .3}, {.3, .5, .2}, {.2, .3, .5}}
	for _, solve := range []func(Problem) Answer{Solve, Enumerate} {
		three, four := solve(boxes(start, transitions, "rwr")), solve(boxes(start, transitions, "rwrw"))
		eight := solve(boxes([]float64{.2, .3, .5}, [][]float64{{.5, .1, .4}, {.3, .5, .2}, {.2, .2, .6}}, "rwrrwrww"))
		for name, c := range map[string]struct{ got, want any }{
			"likelihood of three": {math.Exp(three.LogLikelihood), 0.130218},
			"path of three":       {three.Path, []int32{2, 2, 2}},
			"likelihood of four":  {math.Exp(four.LogLikelihood), 0.0600908},
			"path of four":        {four.Path, []int32{2, 1, 1, 1}},
			"its probability":     {math.Exp(four.PathLogProbability), 0.003024},
			"posterior of eight":  {eight.Posterior[3][2], 0.5369518160647323},
			"odds of staying":     {eight.Moves[0][0] / eight.Moves[0][1], 0.5138605449264885 / 0.11164276246296369},
		} {
			if !cmp.Equal(c.got, c.want, toRounding) {
				t.Errorf("%s: got %v, want %v", name, c.got, c.want)
			}
		}
	}
}

// hostileProblem draws from few values, so that ties and impossible sequences are common.
func hostileProblem(r *rand.Rand) Problem {
	states := 1 + r.IntN(3)
	draw := func(values ...float64) []float64 {
		return apply(func(int) float64 { return values[r.IntN(len(values))] }, make([]int, states))
	}
	chances := []float64{0, 5e-324, 1e-300, .25, .5, .5, r.Float64()}
	logs := []float64{math.Inf(-1), -1e80, -5e19, -800, 0, 0, 0, -1, 700, r.NormFloat64()}
	p := Problem{Start: draw(chances...)}
	for range states {
		p.Transitions = append(p.Transitions, draw(chances...))
	}
	for range r.IntN(6) {
		p.LogDensities = append(p.LogDensities, [][]float64{draw(logs...), draw(logs...)}[:r.IntN(3)])
	}
	return p
}

func TestSolveAgreesWithEnumerate(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		p := hostileProblem(r)
		if diff := cmp.Diff(Enumerate(p), Solve(p), toRounding); diff != "" {
			t.Fatalf("%v (-Enumerate +Solve):\n%s", p, diff)
		}
	}
}

func TestEvidenceOutlivesAnOutlier(t *testing.T) {
	p := Problem{
		Start:        []float64{.5, .5},
		Transitions:  [][]float64{{1, 0}, {0, 1}},
		LogDensities: [][][]float64{{{-5e19, 0}}, {{0, -5e19}, {0, math.Log(3)}}},
	}
	want := Answer{
		LogLikelihood:      -5e19,
		ImpossibleAt:       -1,
		Posterior:          [][]float64{{.25, .75}, {.25, .75}},
		Moves:              [][]float64{{.25, 0}, {0, .75}},
		Path:               []int32{1, 1},
		PathLogProbability: -5e19,
	}
	if diff := cmp.Diff(want, Solve(p), toRounding); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	regrets := []float64{Regret(p, []int32{1, 1}), Regret(p, []int32{0, 0}), Regret(p, []int32{0, 1})}
	if want := []float64{0, math.Log(3), math.Inf(1)}; !cmp.Equal(regrets, want, toRounding) {
		t.Errorf("regrets %v, want %v", regrets, want)
	}
}

func TestImpossibleAt(t *testing.T) {
	never := math.Inf(-1)
	got := Solve(Problem{
		Start:        []float64{1, 0},
		Transitions:  [][]float64{{.5, .5}, {0, 1}},
		LogDensities: [][][]float64{{{0, 0}}, {{never, 0}}, {{0, never}}, {{0, 0}}},
	})
	if got.ImpossibleAt != 2 || got.LogLikelihood != never {
		t.Errorf("got %+v, want a sequence that is impossible at row 2", got)
	}
}
