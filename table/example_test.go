package table_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/table"
)

func ExampleRead() {
	file := strings.NewReader("Animal;Step\nelk;1,5\ndeer;0,25\nelk;NA\n")
	options := table.Options{Fields: []hmm.Field{{Column: "step"}}, Sequence: "animal"}
	t, err := table.Read(context.Background(), options, table.Stream("steps.csv", file))
	if err != nil {
		log.Fatal(err)
	}
	for s, sequence := range t.Sequences {
		start, end := t.Data.Span(s)
		fmt.Println(sequence.Name, t.Data.Columns()[0].Numbers()[start:end])
	}
	// Output:
	// elk [1.5 NaN]
	// deer [0.25]
}

func ExampleNewStore() {
	ctx, options := context.Background(), table.Options{Fields: []hmm.Field{{Column: "calls"}}}
	store, err := table.NewStore(ctx, options, table.List("Monday", "1,2,3"), table.List("Tuesday", "5,9")) // or table.File
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()
	corpus, err := fit.Survey(ctx, store, 0, 0)
	if err != nil {
		log.Fatal(err)
	}
	result, err := fit.Search(ctx, corpus, 1, []fit.Family{emit.Poisson{Column: "calls"}}, fit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d rows, %.1f\n", result.Rows, result.Model.Emissions()[0].(emit.Poisson).Rate)
	// Output: 5 rows, [4.0]
}

func ExampleNewWriter() {
	w, err := table.NewWriter(os.Stdout, "scores.csv", table.Heading{Name: "name", Kind: table.Text}, table.Heading{Name: "score", Kind: table.Fractions})
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(w.WriteNamed("elk, young", -1.5), w.Close()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// name,score
	// "elk, young",-1.5
}
