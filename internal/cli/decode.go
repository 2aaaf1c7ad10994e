package cli

import (
	"bufio"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

func (a *app) decode() *cobra.Command {
	var flags inferenceFlags
	return flags.register(&cobra.Command{
		Use:   "decode MODEL DATA...",
		Short: "Find the most probable path of states",
		Long: `Find the most probable path of states, by the Viterbi algorithm. The result is
the input with one more column: state, or decoded_state if it has a state.`,
		Example: `  hmm decode boxes.json --obs red,white,red
  hmm decode nile.json nile.csv -o regimes.csv`,
		RunE: a.run(func(ctx context.Context, args []string) error {
			file, t, err := flags.readAll(ctx, a, args)
			if err != nil {
				return err
			}
			states := file.Model.States()
			if err := a.afford(t.Data.Rows(), "rows", 4, engineFor(len(states), t.Data.Rows(), oneWay)); err != nil { // an int32 of the path
				return err
			}
			paths, err := file.Model.Viterbi(ctx, t.Data, hmm.Threads(a.threads))
			if err != nil {
				return t.Explain(err)
			}
			if flags.json {
				return writePathsJSON(a.output.Writer, t, paths, states)
			}
			return a.writePathsCSV(t, paths, states)
		}),
	})
}

func (a *app) writePathsCSV(t *table.Table, paths []hmm.Path, states []string) error {
	rows, err := t.NewWriter(a.output.Writer, table.FreeName(t.Columns(), "state", "decoded_state"))
	if err != nil {
		return err
	}
	rows.Threads = a.threads
	cells := encodeAll(states, table.Cell)
	return rows.Write(t.Data.Rows(), func(line []byte, sequence, position int) []byte {
		return append(line, cells[paths[sequence].States[position]]...)
	})
}

func writePathsJSON(w *bufio.Writer, t *table.Table, paths []hmm.Path, states []string) error {
	names := encodeAll(states, jsonString)
	for s, path := range paths {
		fmt.Fprintf(w, `{"sequence":%s,"log_probability":%s,"path":[`, jsonString(t.Sequences[s].Name), jsonNumber(path.LogProbability))
		for position, state := range path.States {
			if position > 0 {
				w.WriteByte(',')
			}
			if _, err := w.WriteString(names[state]); err != nil {
				return err
			}
		}
		w.WriteString("]}\n")
	}
	return nil
}
