package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trellis-go/hmm/internal/message"
)

func (a *app) show() *cobra.Command {
	return &cobra.Command{
		Use:   "show MODEL",
		Short: "Print a model's parameters, stationary distribution and expected stays",
		Long: `Print a model's parameters, rounded for reading; the stationary distribution,
which is each state's share of a long run; and the number of rows that a visit
to each state is expected to last.`,
		Example: "  hmm show nile.json",
		Args:    onlyModel,
		RunE: a.run(func(_ context.Context, args []string) error {
			file, err := a.readModel(args[0])
			if err != nil {
				return err
			}
			w := a.output.Writer
			var shares []float64
			if file.Fit != nil && len(file.Fit.Shares) == len(file.Model.States()) {
				shares = file.Fit.Shares
			}
			describeModel(w, file.Model, shares)
			if file.Sequence != "" {
				fmt.Fprintf(w, "\nSequences are named by the column %s.\n", message.Printable(file.Sequence))
			}
			if len(file.Missing) > 0 {
				fmt.Fprintf(w, "\nThese also stand for a missing value: %s.\n", message.Printable(strings.Join(file.Missing, ", ")))
			}
			if file.Fit != nil {
				describeFit(w, file.Fit, "Not converged")
			}
			return nil
		}),
	}
}
