package hmm_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

// Three stops lie 100 meters apart, and an odometer tells which moves were made.
func ExampleVarying() {
	roads := hmm.Markov([]float64{1, 0, 0}, [][]float64{{.4, .3, .3}, {.3, .4, .3}, {.3, .3, .4}})
	distance := [][]float64{{0, 100, 200}, {100, 0, 100}, {200, 100, 0}}
	chain := hmm.Varying{
		Chain:  roads,
		Fields: []hmm.Field{{Column: "meters", Lag: 1}, {Column: "meters"}},
		LogWeight: func(row []float64, from, to int) float64 {
			return -math.Abs(distance[from][to]-(row[1]-row[0])) / 20
		},
	}
	model, err := hmm.New(chain, emit.Gaussian{Column: "fix", Mean: []float64{0, 100, 200}, SD: []float64{80, 80, 80}})
	if err != nil {
		log.Fatal(err)
	}
	trip := hmm.Sequence(hmm.Numbers("fix", 10, 70, 120), hmm.Numbers("meters", 0, 0, 200))
	paths, err := model.Viterbi(context.Background(), trip)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(paths[0].States)
	// Output: [0 0 2]
}
