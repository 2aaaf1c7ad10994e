package label_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/label"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func even(states int, e hmm.Emission) *hmm.Model {
	row := slices.Repeat([]float64{1 / float64(states)}, states)
	return must(hmm.New(hmm.Markov(row, slices.Repeat([][]float64{row}, states)), e))
}

func coin(symbols string, probabilities ...float64) *hmm.Model {
	return even(1, emit.Categorical{Column: "side", Symbols: strings.Split(symbols, ""), Probabilities: [][]float64{probabilities}})
}

func ExampleClassify() {
	fair, loaded := coin("HT", 0.5, 0.5), coin("HT", 0.75, 0.25)
	verdicts, err := label.Classify(context.Background(), []*hmm.Model{fair, loaded}, hmm.Sequence(hmm.Symbols("side", "H", "H")))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d %.4f\n", verdicts[0].Class, verdicts[0].Probabilities()) // 4/13 and 9/13
	// Output: 1 [0.3077 0.6923]
}

func TestVerdictsAtTheExtremes(t *testing.T) {
	data := hmm.Sequences([]int{5000, 1}, hmm.Symbols("side", append(slices.Repeat([]string{"T"}, 5000), "E")...))
	verdicts := must(label.Classify(t.Context(), []*hmm.Model{coin("HTE", 0.9, 0.1, 0), coin("HTE", 0.5, 0.5, 0)}, data))
	if long, edge := verdicts[0], verdicts[1]; !slices.Equal(long.Probabilities(), []float64{0, 1}) || edge.Class != -1 || !math.IsNaN(edge.Probabilities()[0]) {
		t.Errorf("got %v", verdicts)
	}
}

func TestModelsThatCannotBeCompared(t *testing.T) {
	bell := emit.Gaussian{Column: "x", Mean: []float64{0}, SD: []float64{1}}
	words := func(word string) *hmm.Model {
		return even(1, emit.Token{Column: "side", Words: []string{word}, Counts: [][]float64{{1}}})
	}
	lagged := emit.Regression{Column: "x", Lags: 1, Intercept: bell.Mean, Slopes: [][]float64{{1}}, SD: bell.SD}
	for _, pair := range [][]*hmm.Model{{coin("H", 1), even(1, bell)}, {even(1, bell), even(1, lagged)}, {words("a"), words("b")}, {coin("H", 1), coin("T", 1)}} {
		if _, err := label.Fields(pair); !errors.As(err, new(*label.MismatchError)) {
			t.Errorf("got %v", err)
		}
	}
	if symbols := must(label.Fields([]*hmm.Model{coin("HT", 0.5, 0.5), coin("TE", 0.5, 0.5)}))[0].Symbols; !slices.Equal(symbols, []string{"T"}) {
		t.Errorf("got the symbols %v", symbols)
	}
}

func TestEvaluate(t *testing.T) {
	m := must(even(3, emit.Token{Column: "w", Words: []string{"old"}, Counts: [][]float64{{1}, {1}, {1}}}).WithStates("b", "1", "z"))
	data := hmm.Sequence(hmm.Symbols("w", "old", "new", "old", "Old", "", "old"), hmm.Symbols("truth", "1.0", "1.0", "b", "b", "c", ""))
	e := must(label.Evaluate(m, data, []hmm.Path{{States: []int32{1, 0, 0, 0, 2, 2}}}, "truth", label.ByName))
	want := &label.Evaluation{Accuracy: label.Tally{Rows: 5, Right: 3}, Known: label.Tally{Rows: 2, Right: 2}, Unseen: label.Tally{Rows: 2, Right: 1},
		Labels: []string{"1.0", "b", "c", "z"}, LabelOf: []int{1, 0, 3}, Confusion: [][]int{{1, 1, 0, 0}, {0, 2, 0, 0}, {0, 0, 0, 1}, {0, 0, 0, 0}}}
	if diff := cmp.Diff(want, e); diff != "" {
		t.Error(diff)
	}
	if p, r, f := e.Precision(1).Share(), e.Recall(1).Share(), e.F1(1); p != 2./3 || r != 1 || f != 0.8 {
		t.Errorf("got the precision %v, recall %v and F1 %v", p, r, f)
	}
}

// The matching is the best of all that give no two states one label while a label has none.
func TestMatchingAgainstEnumeration(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		states, labels := 1+r.IntN(5), 1+r.IntN(5)
		var decoded []int32
		var truth []string
		for row := range 30 {
			decoded, truth = append(decoded, r.Int32N(int32(states))), append(truth, fmt.Sprint(row%labels))
		}
		best := 0
		for _, labelOf := range combin.Cartesian(slices.Repeat([]int{labels}, states)) {
			right := 0
			for row, state := range decoded {
				if labelOf[state] == row%labels {
					right++
				}
			}
			if len(slices.Compact(slices.Sorted(slices.Values(labelOf)))) == min(states, labels) {
				best = max(best, right)
			}
		}
		m := even(states, emit.Poisson{Column: "x", Rate: slices.Repeat([]float64{1}, states)})
		if e := must(label.Evaluate(m, hmm.Sequence(hmm.Symbols("truth", truth...)), []hmm.Path{{States: decoded}}, "truth", label.ByMatch)); e.Accuracy.Right != best {
			t.Fatalf("seed %d: %d rows are right, and %d could be", seed, e.Accuracy.Right, best)
		}
	}
}
