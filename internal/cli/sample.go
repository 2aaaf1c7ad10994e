package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/modelfile"
	"github.com/trellis-go/hmm/table"
)

const defaultSeed = 1

type sampleFlags struct {
	length, sequences int
	seed              uint64
	given             string
}

func (a *app) sample() *cobra.Command {
	var flags sampleFlags
	cmd := &cobra.Command{
		Use:   "sample MODEL --length T",
		Short: "Simulate data from a model",
		Long: `Simulate data from a model, as a table that the other commands read. The column
state has the true states. With several sequences a first column numbers them.
Regressors and covariates stay at their centers, unless --given has them.`,
		Example: `  hmm sample boxes.json --length 1000 | hmm decode boxes.json -
  hmm sample nile.json --length 100 --sequences 50 --seed 7 -o rivers.csv`,
		Args: onlyModel,
		PreRunE: func(*cobra.Command, []string) error {
			if flags.given != "" && (flags.length != 0 || flags.sequences != 1) {
				return errors.New("the sequences are those of --given, so it takes no --length or --sequences")
			} else if flags.given == "" && flags.length < 1 {
				return errors.New("say how many rows to draw with --length, which must be at least 1")
			} else if flags.sequences < 1 {
				return errors.New("--sequences must be at least 1")
			}
			return a.output.checkFormat(false)
		},
		RunE: a.run(func(ctx context.Context, args []string) error {
			file, err := a.readModel(args[0])
			if err != nil {
				return err
			}
			if _, ends := file.Model.Chain().(hmm.Ending); ends || flags.given != "" {
				return flags.writeWhole(ctx, a, file)
			}
			return flags.write(a, file)
		}),
	}
	cmd.Flags().IntVar(&flags.length, "length", 0, "simulate `T` rows in each sequence")
	cmd.Flags().IntVar(&flags.sequences, "sequences", 1, "simulate `K` sequences")
	cmd.Flags().Uint64Var(&flags.seed, "seed", defaultSeed, "the `number` that fixes the random draws")
	cmd.Flags().StringVar(&flags.given, "given", "", "take the regressors, the covariates and the lengths from this `file`")
	return cmd
}

// newSampleTable also returns what the rows of a sequence, from 1, start with.
func newSampleTable(a *app, file *modelfile.File, sequences int) (*table.Writer, func(sequence int) []float64, error) {
	fields, numbered := file.Model.Fields(), sequences > 1 || file.Sequence != ""
	var columns []table.Heading
	for _, field := range fields {
		if columns = append(columns, numberColumn(field.Column)); field.Symbolic {
			columns[len(columns)-1] = table.Heading{Name: field.Column, Kind: table.Text, Symbols: field.Symbols}
		}
	}
	names := func() []string { return display.Map(columns, func(c table.Heading) string { return c.Name }) }
	if numbered {
		columns = slices.Insert(columns, 0, wholeColumn(table.FreeName(names(), cmp.Or(file.Sequence, "sequence"))))
	}
	w, err := a.newTable(nil, append(columns, stateColumn(table.FreeName(names(), "state", "true_state"), file.Model))...)
	return w, func(sequence int) []float64 {
		if numbered {
			return []float64{float64(sequence)}
		}
		return nil
	}, err
}

func (f sampleFlags) write(a *app, file *modelfile.File) error {
	w, opening, err := newSampleTable(a, file, f.sequences)
	sampler, batchRows := file.Model.Sampler(f.seed), max(1<<16/len(file.Model.Fields()), 1)
	for sequence := 1; sequence <= f.sequences && err == nil; sequence++ {
		sampler.Restart()
		for left := f.length; left > 0 && err == nil; left -= batchRows {
			d, path := sampler.Next(min(left, batchRows))
			err = writeDraws(w, opening(sequence), d.Columns(), 0, path)
		}
	}
	return err
}

// writeWhole is for draws that depend on the rows to come.
func (f sampleFlags) writeWhole(ctx context.Context, a *app, file *modelfile.File) error {
	const tableBytes = 56 // for each node at each row
	m, given := file.Model, (*table.Table)(nil)
	rows, err := int(min(float64(f.length)*float64(f.sequences), table.MaxRows)), error(nil)
	if f.given != "" {
		if given, err = a.readGiven(ctx, file, f.given); err != nil {
			return err
		}
		rows = given.Data.Rows()
	}
	if err := a.afford(rows, "rows", tableBytes*m.Nodes()+8*len(m.Fields())+12, engineFor(m.Nodes(), rows, bothWays)); err != nil {
		return err
	}
	var like *hmm.Data
	if given != nil {
		like = given.Data
	} else {
		like = hmm.Sequences(slices.Repeat([]int{f.length}, f.sequences), hmm.Numbers("", make([]float64, rows)...))
	}
	d, paths, err := m.SampleLike(ctx, like, f.seed, hmm.Threads(a.threads))
	if e, ok := errors.AsType[*hmm.ImpossibleError](err); ok {
		return fmt.Errorf("no path of %s finishes in an end state", count(e.Position+1, "row"))
	} else if err != nil && given != nil {
		return given.Explain(err)
	} else if err != nil {
		return err
	}
	w, opening, err := newSampleTable(a, file, d.Len())
	for s := 0; s < d.Len() && err == nil; s++ {
		first, _ := d.Span(s)
		err = writeDraws(w, opening(s+1), d.Columns(), first, paths[s])
	}
	return err
}

// writeDraws writes a path and the columns' rows from first on, after the same opening in each.
func writeDraws(w *table.Writer, opening []float64, columns []hmm.Column, first int, path []int32) error {
	values := opening
	for row, state := range path {
		row += first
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
