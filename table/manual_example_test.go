package table_test

import (
	"context"
	"io"
	"log"
	"os"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/table"
)

// Decode a table, and write it again with each row's state.
func ExampleTable_NewWriter() {
	model, err := hmm.New(
		hmm.Markov([]float64{.5, .5}, [][]float64{{.9, .1}, {.2, .8}}),
		emit.Exponential{Column: "step", Rate: []float64{3, .3}},
	)
	if err != nil {
		log.Fatal(err)
	}
	steps := table.Stream("steps.csv", strings.NewReader("id,step\nelk,0.2\ndeer,5.5\nelk,0.1\n"))
	if err := writeStates(context.Background(), model, steps, os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// id,step,state
	// elk,0.2,1
	// deer,5.5,2
	// elk,0.1,1
}

func writeStates(ctx context.Context, model *hmm.Model, source table.Source, file io.Writer) error {
	options := table.Options{Fields: model.Fields(), Sequence: "id", KeepCells: true}
	t, err := table.Read(ctx, options, source) // such as table.File("steps.csv")
	if err != nil {
		return err
	}
	paths, err := model.Viterbi(ctx, t.Data)
	if err != nil {
		return t.Explain(err) // names the file and line
	}
	w, err := t.NewWriter(file, "states.csv", table.Heading{Name: "state", Kind: table.Text, Symbols: model.States()})
	if err != nil {
		return err
	}
	for sequence, position := range t.InputOrder() {
		w.Write(float64(paths[sequence].States[position])) // the writer keeps its error
	}
	return w.Close()
}
