package table_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/trellis-go/hmm"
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
