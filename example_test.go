package hmm_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

func Example() {
	model, err := hmm.New(
		hmm.Markov([]float64{.6, .4}, [][]float64{{.7, .3}, {.4, .6}}),
		emit.Categorical{Column: "did", Symbols: []string{"walk", "shop"}, Probabilities: [][]float64{{.2, .8}, {.7, .3}}},
	)
	if err != nil {
		log.Fatal(err)
	}
	paths, err := model.Viterbi(context.Background(), hmm.Sequence(hmm.Symbols("did", "walk", "shop", "shop")))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(paths[0].States)
	// Output: [1 0 0]
}

// boxes returns three boxes of red and white balls, as in chapter 10 of Li Hang's Statistical
// Learning Methods.
func boxes(start []float64, transitions [][]float64) *hmm.Model {
	model, err := hmm.New(hmm.Markov(start, transitions), emit.Categorical{
		Column:        "ball",
		Symbols:       []string{"red", "white"},
		Probabilities: [][]float64{{.5, .5}, {.4, .6}, {.7, .3}},
	})
	if err != nil {
		log.Fatal(err)
	}
	return model
}

var (
	evenBoxes   = boxes([]float64{.2, .4, .4}, [][]float64{{.5, .2, .3}, {.3, .5, .2}, {.2, .3, .5}})
	unevenBoxes = boxes([]float64{.2, .3, .5}, [][]float64{{.5, .1, .4}, {.3, .5, .2}, {.2, .2, .6}})
	threeBalls  = hmm.Sequence(hmm.Symbols("ball", "red", "white", "red"))
	eightBalls  = hmm.Sequence(hmm.Symbols("ball", "red", "white", "red", "red", "white", "red", "white", "white"))
)

// How likely are two sequences of balls?
func ExampleModel_Score() {
	balls := hmm.Symbols("ball", "red", "white", "red", "red", "white", "red", "white")
	scores, err := evenBoxes.Score(context.Background(), hmm.Sequences([]int{3, 4}, balls))
	if err != nil {
		log.Fatal(err)
	}
	for _, score := range scores {
		fmt.Printf("%.7f\n", math.Exp(score.LogLikelihood))
	}
	// Output:
	// 0.1302180
	// 0.0600908
}

// Which boxes did the balls most likely come from?
func ExampleModel_Viterbi() {
	paths, err := evenBoxes.Viterbi(context.Background(), hmm.Sequence(hmm.Symbols("ball", "red", "white", "red", "white")))
	if err != nil {
		log.Fatal(err)
	}
	for _, state := range paths[0].States {
		fmt.Print(evenBoxes.States()[state], " ")
	}
	fmt.Printf("%.6f\n", math.Exp(paths[0].LogProbability))
	// Output: 3 2 2 2 0.003024
}

// How likely is it that the fourth ball came from the third box?
func ExampleModel_Posterior() {
	posteriors, err := unevenBoxes.Posterior(context.Background(), eightBalls)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.7f\n", posteriors[0].At(3)[2])
	// Output: 0.5369518
}

// What are α, β and δ of the second ball, in the first box?
func ExampleModel_Tables() {
	tables, err := evenBoxes.Tables(context.Background(), threeBalls)
	if err != nil {
		log.Fatal(err)
	}
	t := tables[0]
	fmt.Printf("%.3f %.2f %.3f, whose log is %.3f\n", t.Alpha.At(1, 0), t.Beta.At(1, 0), t.Delta.At(1, 0), t.Delta.Log(1, 0))
	// Output: 0.077 0.54 0.028, whose log is -3.576
}

// How likely is it that all three balls came from the first box?
func ExampleModel_ScorePaths() {
	scores, err := evenBoxes.ScorePaths(context.Background(), threeBalls, []hmm.Path{{States: []int32{0, 0, 0}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f × %.3f = %.5f\n", math.Exp(scores[0].LogPath), math.Exp(scores[0].LogGivenPath), math.Exp(scores[0].LogJoint))
	// Output: 0.05 × 0.125 = 0.00625
}

func ExampleModel_BestPaths() {
	ranked, err := evenBoxes.BestPaths(context.Background(), threeBalls, 2)
	if err != nil {
		log.Fatal(err)
	}
	for path := range ranked[0] {
		fmt.Printf("%v %.5f\n", path.States, math.Exp(path.LogProbability))
	}
	// Output:
	// [2 2 2] 0.01470
	// [2 1 1] 0.01008
}

func ExamplePath_AppendSegments() {
	posteriors, err := evenBoxes.Posterior(context.Background(), threeBalls)
	if err != nil {
		log.Fatal(err)
	}
	for _, run := range (hmm.Path{States: []int32{2, 1, 1}}).AppendSegments(nil, 0, posteriors[0]) {
		fmt.Printf("state %d from %d up to %d: %.3f\n", run.State, run.Start, run.End, run.Probability)
	}
	// Output:
	// state 2 from 0 up to 1: 0.490
	// state 1 from 1 up to 3: 0.344
}

// One update of Baum-Welch.
func ExampleModel_Maximize() {
	statistics, err := unevenBoxes.Expect(context.Background(), eightBalls)
	if err != nil {
		log.Fatal(err)
	}
	better, _, err := unevenBoxes.Maximize(statistics)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.7f\n", better.Chain().(hmm.Matrix).Transitions[0])
	// Output: [0.5138605 0.1116428 0.3744967]
}

func ExampleFilter() {
	model, err := hmm.New(
		hmm.Markov([]float64{.9, .1}, [][]float64{{.95, .05}, {.2, .8}}),
		emit.Gaussian{Column: "wind", Mean: []float64{3, 17}, SD: []float64{1.5, 6}},
	)
	if err != nil {
		log.Fatal(err)
	}
	filter := model.Filter()
	for _, wind := range []float64{2, 7, 60} {
		belief, err := filter.Update(wind)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("storm %.2f, surprise %.1f\n", belief.Probabilities[1], -belief.LogLikelihood)
	}
	// Output:
	// storm 0.00, surprise 1.7
	// storm 0.11, surprise 4.8
	// storm 1.00, surprise 30.4
}

// Here the lag covers all rows that follow the first, so that its belief is the posterior.
func ExampleSmoother() {
	smoother, err := evenBoxes.Smoother(2)
	if err != nil {
		log.Fatal(err)
	}
	const red, white = 0, 1
	for _, ball := range []float64{red, white, red} {
		beliefs, err := smoother.Update(ball)
		if err != nil {
			log.Fatal(err)
		}
		for _, belief := range beliefs {
			fmt.Printf("%d %.4f\n", belief.Position, belief.Probabilities)
		}
	}
	// Output: 0 [0.1882 0.3222 0.4896]
}

func ExampleFilter_Forecast() {
	filter := evenBoxes.Filter()
	red, _ := evenBoxes.Code("ball", "red")
	if _, err := filter.Update(red); err != nil {
		log.Fatal(err)
	}
	for forecast, err := range filter.Forecast(2, nil) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("boxes %.3f, colours %.3f\n", forecast.Probabilities, forecast.Columns[0].Probabilities)
	}
	// Output:
	// boxes [0.285 0.341 0.374], colours [0.541 0.459]
	// boxes [0.320 0.340 0.341], colours [0.534 0.466]
}

func ExampleDecoder() {
	decoder, err := evenBoxes.Decoder(0)
	if err != nil {
		log.Fatal(err)
	}
	for _, colour := range []string{"red", "red", "red", "white"} {
		code, _ := evenBoxes.Code("ball", colour)
		decisions, err := decoder.Update(code)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %+v\n", colour, decisions)
	}
	rest, _, _ := decoder.Rest()
	fmt.Printf("end: %+v\n", rest)
	// Output:
	// red: []
	// red: [{Start:0 End:1 State:2 Forced:false}]
	// red: [{Start:1 End:2 State:2 Forced:false}]
	// white: [{Start:2 End:3 State:2 Forced:false}]
	// end: [{Start:3 End:4 State:1 Forced:false}]
}

func ExampleModel_Feed() {
	filter := evenBoxes.Filter()
	for range 2 {
		part := hmm.Sequence(hmm.Symbols("ball", "red", "white"))
		if err := evenBoxes.Feed(context.Background(), part, []*hmm.Filter{filter}); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%.7f\n", math.Exp(filter.Score().LogLikelihood))
	// Output: 0.0600908
}

func ExampleModel_Sampler() {
	data, states := evenBoxes.Sampler(1).Next(1000)
	fmt.Println(data.Rows(), len(states), data.Columns()[0].Name())
	// Output: 1000 1000 ball
}

func ExampleDataError() {
	_, err := evenBoxes.Score(context.Background(), hmm.Sequence(hmm.Symbols("ball", "red", "green")))
	if bad, ok := errors.AsType[*hmm.DataError](err); ok {
		fmt.Println(bad.Row, bad.Cause)
	}
	// Output: 1 the model has no symbol "green"
}
