package emit_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

// Each emission of a model has its own columns, and the row's density is the product of theirs.
func Example() {
	model, err := hmm.New(
		hmm.Markov([]float64{.9, .1}, [][]float64{{.95, .05}, {.2, .8}}),
		emit.Gaussian{Column: "wind", Mean: []float64{3, 17}, SD: []float64{1.5, 6}},
		emit.Poisson{Column: "strikes", Rate: []float64{0.1, 12}},
	)
	if err != nil {
		log.Fatal(err)
	}
	paths, err := model.Viterbi(context.Background(), hmm.Sequence(hmm.Numbers("wind", 2, math.NaN(), 20), hmm.Numbers("strikes", 0, 9, 14)))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(paths[0].States)
	// Output: [0 1 1]
}

func ExampleCustom() {
	model, err := hmm.New(
		hmm.Markov([]float64{.5, .5}, [][]float64{{.9, .1}, {.1, .9}}),
		emit.Custom{Column: "life", States: []emit.Distribution{distuv.Weibull{K: 2, Lambda: 1}, distuv.Weibull{K: 2, Lambda: 10}}},
	)
	if err != nil {
		log.Fatal(err)
	}
	paths, err := model.Viterbi(context.Background(), hmm.Sequence(hmm.Numbers("life", 0.5, 1, 12, 8)))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(paths[0].States)
	// Output: [0 0 1 1]
}
