package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"strconv"
	"strings"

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
			return flags.write(a.output.Writer, file, a.threads)
		}),
	}
	cmd.Flags().IntVar(&flags.length, "length", 0, "simulate `T` rows in each sequence")
	cmd.Flags().IntVar(&flags.sequences, "sequences", 1, "simulate `K` sequences")
	cmd.Flags().Uint64Var(&flags.seed, "seed", defaultSeed, "the `number` that fixes the random draws")
	return cmd
}

func (f sampleFlags) write(w io.Writer, file *modelfile.File, threads int) error {
	fields := file.Model.Fields()
	layout := sampleLayout{numbered: f.sequences > 1 || file.Sequence != "", states: encodeAll(file.Model.States(), table.Cell)}
	var names []string
	for _, field := range fields {
		names, layout.symbols = append(names, field.Column), append(layout.symbols, encodeAll(field.Symbols, table.Cell))
	}
	if layout.numbered {
		names = append([]string{table.FreeName(names, cmp.Or(file.Sequence, "sequence"))}, names...)
	}
	names = append(names, table.FreeName(names, "state", "true_state"))
	if _, err := io.WriteString(w, strings.Join(encodeAll(names, table.Cell), ",")+"\n"); err != nil {
		return err
	}

	// The draws must come one after another, but their text can be made on every core.
	return table.WriteParts(w, threads, func(yield func(table.Part) bool) {
		for draws := range f.batches(file.Model.Sampler(f.seed), max(1<<14/len(fields), 1)) {
			if !yield(func(w *bufio.Writer) error { return layout.write(w, draws) }) {
				return
			}
		}
	})
}

// A draw is adjacent rows of one sequence.
type draw struct {
	sequence int // from 1
	columns  []hmm.Column
	path     []int32
}

// batches draws all sequences, and hands them over about so many rows at a time.
func (f sampleFlags) batches(sampler *hmm.Sampler, size int) iter.Seq[[]draw] {
	return func(yield func([]draw) bool) {
		var batch []draw
		rows := 0
		for sequence := range f.sequences {
			sampler.Restart()
			for left := f.length; left > 0; left -= size {
				d, path := sampler.Next(min(left, size))
				batch = append(batch, draw{sequence + 1, d.Columns(), path})
				if rows += len(path) + countSymbols(d); rows >= size { // each draw has a copy of the symbols
					if !yield(batch) {
						return
					}
					batch, rows = nil, 0
				}
			}
		}
		yield(batch)
	}
}

// A sampleLayout has the cells that rows of a sample are made of.
type sampleLayout struct {
	numbered bool
	symbols  [][]string // by column
	states   []string
}

func (l sampleLayout) write(w *bufio.Writer, draws []draw) error {
	for _, d := range draws {
		for row, state := range d.path {
			line := w.AvailableBuffer()
			if l.numbered {
				line = append(strconv.AppendInt(line, int64(d.sequence), 10), ',')
			}
			for k := range d.columns {
				if _, codes := d.columns[k].Codes(); codes != nil {
					line = append(line, l.symbols[k][codes[row]]...)
				} else {
					line = appendNumber(line, d.columns[k].Numbers()[row])
				}
				line = append(line, ',')
			}
			if _, err := w.Write(append(append(line, l.states[state]...), '\n')); err != nil {
				return err
			}
		}
	}
	return nil
}
