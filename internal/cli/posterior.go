package cli

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/table"
)

func (a *app) posterior() *cobra.Command {
	var flags inferenceFlags
	var pairs bool
	cmd := flags.register(a, &cobra.Command{
		Use:   "posterior MODEL DATA...",
		Short: "Give the probability of each state at each row",
		Long: `Give the probability of each state at each row, given all rows of its sequence,
by the forward-backward algorithm. The result is the input with one more column
for each state, named p_STATE.`,
		Example: `  hmm posterior boxes.json --obs red,white,red
  hmm posterior boxes.json --obs red,white,red --pairs --json
  hmm posterior nile.json nile.csv -o probabilities.csv`,
		RunE: a.run(func(ctx context.Context, args []string) error {
			file, t, err := flags.readAll(ctx, a, args, !flags.json)
			if err != nil {
				return err
			}
			if pairs {
				return t.Explain(a.writePairs(ctx, file.Model, t, flags.json))
			}
			if err := a.afford(t.Data.Rows(), "rows", 0, engineFor(file.Model.Nodes(), t.Data.Rows(), bothWays)); err != nil {
				return err
			}
			if flags.json {
				return t.Explain(a.writePosteriorJSON(ctx, file.Model, t))
			}
			return t.Explain(a.writePosteriorTable(ctx, file.Model, t))
		}),
	})
	cmd.Flags().BoolVar(&pairs, "pairs", false, "add the probability of each pair of states at a row and the next")
	return cmd
}

func probabilityColumn(state string) table.Heading { return numberColumn("p_" + state) }

func (a *app) writePosteriorTable(ctx context.Context, m *hmm.Model, t *table.Table) error {
	columns := display.Map(m.States(), probabilityColumn)
	w, err := a.newTable(t, columns...)
	if err != nil {
		return err
	}
	if !t.Reordered() {
		return m.PosteriorRows(ctx, t.Data, func(_, _ int, part hmm.Posterior) (err error) {
			for k := 0; k < part.Len() && err == nil; k++ {
				err = w.Write(part.At(k)...)
			}
			return err
		}, hmm.Threads(a.threads))
	}

	// The input's first row may be the last to be computed, so all must be held.
	if err := a.afford(t.Data.Rows(), "rows", 8*len(columns), engineFor(m.Nodes(), t.Data.Rows(), bothWays)); err != nil {
		return err
	}
	posteriors, err := m.Posterior(ctx, t.Data, hmm.Threads(a.threads))
	if err != nil {
		return err
	}
	for sequence, position := range t.InputOrder() {
		if err := w.Write(posteriors[sequence].At(position)...); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) writePosteriorJSON(ctx context.Context, m *hmm.Model, t *table.Table) error {
	w := newPosteriorJSON(a.output.Writer, m, t)
	return m.PosteriorRows(ctx, t.Data, func(sequence, first int, part hmm.Posterior) error {
		err := w.write(sequence, first, part)
		if start, end := t.Data.Span(sequence); first+part.Len() == end-start {
			w.WriteString("]}\n")
		}
		return err
	}, hmm.Threads(a.threads))
}

type posteriorJSON struct {
	*bufio.Writer
	sequences []table.Sequence
	states    string
}

func newPosteriorJSON(w *bufio.Writer, m *hmm.Model, t *table.Table) posteriorJSON {
	return posteriorJSON{w, t.Sequences, strings.Join(display.Map(m.States(), jsonString), ",")}
}

// write writes a part of a sequence's object, and leaves its list of probabilities open.
func (w posteriorJSON) write(sequence, first int, part hmm.Posterior) (err error) {
	if first == 0 {
		fmt.Fprintf(w, `{"sequence":%s,"log_likelihood":%s,"states":[%s],"probabilities":[`,
			jsonString(w.sequences[sequence].Name), jsonNumber(part.LogLikelihood), w.states)
	}
	for k := 0; k < part.Len() && err == nil; k++ {
		_, err = w.Write(appendList(appendComma(w.AvailableBuffer(), first+k), part.At(k)))
	}
	return err
}
