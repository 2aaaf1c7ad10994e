package emit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

// The chain overrules the weak evidence of the second row.
func ExampleLogLikelihoods() {
	ctx, chain := context.Background(), hmm.Markov([]float64{.5, .5}, [][]float64{{.9, .1}, {.1, .9}})
	logs := [][]float64{{-1, -5}, {-2, -1}, {-1, -5}, {-9, -1}}
	emission, columns := emit.LogLikelihoods(logs)
	model, err := hmm.New(chain, emission)
	if err != nil {
		log.Fatal(err)
	}
	paths, err := model.Viterbi(ctx, hmm.Sequence(columns...))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(paths[0].States)
	// Output: [0 0 0 1]
}
