package label_test

import (
	"context"
	"fmt"
	"log"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/label"
)

func ExampleEvaluate() {
	model, err := hmm.New(hmm.Markov([]float64{.5, .5}, [][]float64{{.8, .2}, {.2, .8}}), emit.Poisson{Column: "calls", Rate: []float64{1, 10}})
	if err != nil {
		log.Fatal(err)
	}
	data := hmm.Sequence(hmm.Numbers("calls", 0, 1, 12, 9), hmm.Symbols("known", "quiet", "quiet", "busy", "quiet"))
	paths, err := model.Viterbi(context.Background(), data)
	if err != nil {
		log.Fatal(err)
	}
	evaluation, err := label.Evaluate(model, data, paths, "known", label.ByMatch)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(evaluation.Accuracy.Share())
	// Output: 0.75
}
