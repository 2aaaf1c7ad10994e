package fit_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
)

func ExampleSearch() {
	wind := hmm.Numbers("wind", 3, 4, 2, 3, 18, 22, 17, 23, 4, 2, 3)
	result, err := fit.Search(context.Background(), hmm.Sequence(wind), 2, []fit.Family{emit.Gaussian{Column: "wind"}}, fit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f %v\n", result.Model.Emissions()[0].(emit.Gaussian).Mean, result.Converged)
	// Output: [3.0 20.0] true
}

func ExampleOptions_labels() {
	data := hmm.Sequence(hmm.Numbers("x", 1, 3, 2, 10, 14, 12), hmm.Symbols("known", "low", "low", "", "high", "high", ""))
	result, err := fit.Search(context.Background(), data, 0, []fit.Family{emit.Gaussian{Column: "x"}}, fit.Options{Labels: "known"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v %.1f\n", result.Model.States(), result.Model.Emissions()[0].(emit.Gaussian).Mean)
	// Output: [high low] [12.0 2.0]
}

// storms has ten calm days and ten stormy ones, twice.
func storms() *hmm.Data {
	calm, storm := []float64{3, 4, 2, 3, 5, 1, 3.5, 2.5, 4.5, 1.5}, []float64{18, 22, 17, 23, 20, 14, 26, 19, 21, 20}
	return hmm.Sequence(hmm.Numbers("wind", slices.Concat(calm, storm, calm, storm)...))
}

func ExampleCompare() {
	results, err := fit.Compare(context.Background(), storms(), 1, 3, []fit.Family{emit.Gaussian{Column: "wind"}}, fit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(fit.Pick(results).Model.States()), "states")
	// Output: 2 states
}

func ExampleFrom() {
	start, err := hmm.New(
		hmm.Markov([]float64{.5, .5}, [][]float64{{.8, .2}, {.2, .8}}),
		emit.Gaussian{Column: "wind", Mean: []float64{15, 5}, SD: []float64{5, 5}},
	)
	if err != nil {
		log.Fatal(err)
	}
	result, err := fit.From(context.Background(), start, storms(), fit.Options{Freeze: []string{"transitions"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", result.Model.Emissions()[0].(emit.Gaussian).Mean)
	// Output: [20.0 3.0]
}

func ExampleOptions_errors() {
	result, err := fit.Search(context.Background(), storms(), 2, []fit.Family{emit.Gaussian{Column: "wind"}}, fit.Options{Errors: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range result.Errors {
		if e.Parameter == "mean" {
			fmt.Printf("state %s: %.1f ± %.2f\n", e.State, e.Value, e.SE)
		}
	}
	// Output:
	// state 1: 3.0 ± 0.27
	// state 2: 20.0 ± 0.71
}

func ExampleClasses() {
	data := hmm.Sequences([]int{3, 3}, hmm.Numbers("calls", 1, 2, 3, 10, 12, 14), hmm.Symbols("shift", "night", "night", "night", "day", "day", "day"))
	classes, err := fit.Classes(context.Background(), data, "shift", 1, 1, []fit.Family{emit.Poisson{Column: "calls"}}, fit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, class := range classes {
		fmt.Printf("%s %.1f\n", class.Name, class.Model.Emissions()[0].(emit.Poisson).Rate)
	}
	// Output:
	// day [12.0]
	// night [2.0]
}
