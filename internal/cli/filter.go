package cli

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/table"
)

func (a *app) filter() *cobra.Command {
	var flags inferenceFlags
	var lag int
	cmd := flags.register(a, &cobra.Command{
		Use:   "filter MODEL DATA...",
		Short: "Give the probability of each state as rows arrive",
		Long: `Give the probability of each state at each row, given only the rows up to it.
On a pipe each row is answered at once. The result is the input with a column
p_STATE for each state, and log_likelihood: that of the row given those before
it, which is low for a surprising row.`,
		Example: `  hmm filter boxes.json --obs red,white,red
  hmm filter nile.json nile.csv --lag 3
  tail -n +1 -f log.csv | hmm filter latency.json - --sequence host`,
		PreRunE: func(*cobra.Command, []string) error {
			if lag < 0 || lag > math.MaxInt32 {
				return fmt.Errorf("--lag must be from 0 to %d", math.MaxInt32)
			}
			return nil
		},
		RunE: a.run(func(ctx context.Context, args []string) error {
			return flags.follow(ctx, a, args, func(m *hmm.Model) liveJob { return filterJob(m, lag) })
		}),
	})
	cmd.Flags().IntVar(&lag, "lag", 0, "wait for `L` more rows of a row's sequence, and use them too")
	cmd.Flags().Lookup("json").Usage = "write JSON Lines, an object for each row, and not a table"
	return cmd
}

func filterJob(m *hmm.Model, lag int) liveJob {
	states, row := m.States(), new(estimateRow)
	return liveJob{
		follower: func() follower {
			if lag == 0 {
				return filtering{m.Filter(), row}
			}
			smoother, _ := m.Smoother(lag) // the lag has been checked
			return smoothing{smoother, row}
		},
		bytes:  40 * m.Nodes(),
		waits:  lag > 0,
		advice: "give a shorter --lag",
		results: func([]string) []table.Heading {
			return append(display.Map(states, probabilityColumn), numberColumn("log_likelihood"))
		},
		appendJSON: func(line []byte, values []float64) []byte {
			line = appendList(append(line, `,"probabilities":`...), values[:len(states)])
			return appendNumber(append(line, `,"log_likelihood":`...), values[len(states)])
		},
	}
}

// An estimateRow is room for the values of any stream's answer.
type estimateRow []float64

func (r *estimateRow) give(answer func([]float64), estimates ...hmm.Belief) {
	for _, e := range estimates {
		*r = append(append((*r)[:0], e.Probabilities...), e.LogLikelihood)
		answer(*r)
	}
}

type filtering struct {
	*hmm.Filter
	*estimateRow
}

func (f filtering) update(row []float64, answer func([]float64)) error {
	estimate, err := f.Update(row...)
	if err == nil {
		f.give(answer, estimate)
	}
	return err
}

func (filtering) finish(func([]float64)) error { return nil }

type smoothing struct {
	*hmm.Smoother
	*estimateRow
}

func (s smoothing) update(row []float64, answer func([]float64)) error {
	estimates, err := s.Update(row...)
	s.give(answer, estimates...)
	return err
}

func (s smoothing) finish(answer func([]float64)) error {
	estimates, err := s.Rest()
	s.give(answer, estimates...)
	return err
}
