package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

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
		Long: `Simulate data from a model, as CSV that the other commands read. The column
state has the true states. With several sequences a first column numbers them.`,
		Example: `  hmm sample boxes.json --length 1000 | hmm decode boxes.json -
  hmm sample nile.json --length 100 --sequences 50 --seed 7 -o rivers.csv`,
		Args: onlyModel,
		PreRunE: func(*cobra.Command, []string) error {
			if flags.length < 1 || flags.sequences < 1 {
				return errors.New("give a --length of at least 1, and at least 1 of --sequences")
			}
			return nil
		},
		RunE: a.run(func(_ context.Context, args []string) error {
			file, err := a.readModel(args[0])
			if err != nil {
				return err
			}
			return flags.write(a.output.Writer, file)
		}),
	}
	cmd.Flags().IntVar(&flags.length, "length", 0, "simulate `T` rows in each sequence")
	cmd.Flags().IntVar(&flags.sequences, "sequences", 1, "simulate `K` sequences")
	cmd.Flags().Uint64Var(&flags.seed, "seed", defaultSeed, "the `number` that fixes the random draws")
	return cmd
}

func (f sampleFlags) write(w io.Writer, file *modelfile.File) error {
	fields, states := file.Model.Fields(), encodeAll(file.Model.States(), table.Cell)
	var names []string
	var symbols [][]string
	for _, field := range fields {
		names, symbols = append(names, field.Column), append(symbols, encodeAll(field.Symbols, table.Cell))
	}
	numbered := f.sequences > 1 || file.Sequence != ""
	if numbered {
		names = append([]string{table.FreeName(names, cmp.Or(file.Sequence, "sequence"))}, names...)
	}
	names = append(names, table.FreeName(names, "state", "true_state"))
	text := []byte(strings.Join(encodeAll(names, table.Cell), ",") + "\n")

	sampler, batch := file.Model.Sampler(f.seed), max(1<<16/len(fields), 1)
	for sequence := range f.sequences {
		sampler.Restart()
		for left := f.length; left > 0; left -= batch {
			d, path := sampler.Next(min(left, batch))
			columns := d.Columns()
			for row, state := range path {
				if numbered {
					text = append(strconv.AppendInt(text, int64(sequence)+1, 10), ',')
				}
				for k := range columns {
					if _, codes := columns[k].Codes(); columns[k].Symbolic() {
						text = append(text, symbols[k][codes[row]]...)
					} else {
						text = appendNumber(text, columns[k].Numbers()[row])
					}
					text = append(text, ',')
				}
				text = append(append(text, states[state]...), '\n')
			}
			if _, err := w.Write(text); err != nil {
				return err
			}
			text = text[:0]
		}
	}
	return nil
}
