package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/modelfile"
	"github.com/trellis-go/hmm/table"
)

const defaultSeed = 1

type sampleFlags struct {
	length, sequences int
	seed              uint64
}

func (a *app) sample() *cobra.Command {
	var flags sampleFlags
	cmd := &cobra.Command{
		Use:   "sample MODEL --length T",
		Short: "Simulate data from a model",
		Long: `Simulate data from a model, as a table that the other commands read. The column
state has the true states. With several sequences a first column numbers them.`,
		Example: `  hmm sample boxes.json --length 1000 | hmm decode boxes.json -
  hmm sample nile.json --length 100 --sequences 50 --seed 7 -o rivers.csv`,
		Args: onlyModel,
		PreRunE: func(*cobra.Command, []string) error {
			if flags.length < 1 || flags.sequences < 1 {
				return errors.New("give a --length of at least 1, and at least 1 of --sequences")
			}
			return a.output.checkFormat(false)
		},
		RunE: a.run(func(_ context.Context, args []string) error {
			file, err := a.readModel(args[0])
			if err != nil {
				return err
			}
			return flags.write(a, file)
		}),
	}
	cmd.Flags().IntVar(&flags.length, "length", 0, "simulate `T` rows in each sequence")
	cmd.Flags().IntVar(&flags.sequences, "sequences", 1, "simulate `K` sequences")
	cmd.Flags().Uint64Var(&flags.seed, "seed", defaultSeed, "the `number` that fixes the random draws")
	return cmd
}

func (f sampleFlags) write(a *app, file *modelfile.File) error {
	fields, numbered := file.Model.Fields(), f.sequences > 1 || file.Sequence != ""
	var columns []table.Column
	for _, field := range fields {
		if columns = append(columns, numberColumn(field.Column)); field.Symbolic {
			columns[len(columns)-1] = table.Column{Name: field.Column, Kind: table.Text, Symbols: field.Symbols}
		}
	}
	names := func() []string { return encodeAll(columns, func(c table.Column) string { return c.Name }) }
	if numbered {
		columns = slices.Insert(columns, 0, wholeColumn(table.FreeName(names(), cmp.Or(file.Sequence, "sequence"))))
	}
	w, err := a.newTable(nil, append(columns, stateColumn(table.FreeName(names(), "state", "true_state"), file.Model))...)
	sampler, batchRows := file.Model.Sampler(f.seed), max(1<<16/len(fields), 1)
	for sequence := 1; sequence <= f.sequences && err == nil; sequence++ {
		var opening []float64
		if sampler.Restart(); numbered {
			opening = []float64{float64(sequence)}
		}
		for left := f.length; left > 0 && err == nil; left -= batchRows {
			d, path := sampler.Next(min(left, batchRows))
			err = writeDraws(w, opening, d.Columns(), path)
		}
	}
	return err
}

// writeDraws writes rows that all start with the same values.
func writeDraws(w *table.Writer, opening []float64, columns []hmm.Column, path []int32) error {
	values := opening
	for row, state := range path {
		values = values[:len(opening)]
		for k := range columns {
			if _, codes := columns[k].Codes(); codes != nil {
				values = append(values, float64(codes[row]))
			} else {
				values = append(values, columns[k].Numbers()[row])
			}
		}
		values = append(values, float64(state))
		if err := w.Write(values...); err != nil {
			return err
		}
	}
	return nil
}
