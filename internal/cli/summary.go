package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/internal/message"
)

// summarize tells people what a fit found.
func (f *fitting) summarize(w io.Writer, r *fit.Result, sequences int) {
	fmt.Fprintf(w, "Fitted %s to %s in %s", count(len(r.Shares), "state"), count(r.Rows, "row"), count(sequences, "sequence"))
	if r.Labeled > 0 {
		fmt.Fprintf(w, ", with labels on %s", count(r.Labeled, "row"))
	}
	switch {
	case r.Restarts > 1 && r.Sampled:
		fmt.Fprintf(w, ".\nOf %d starts on a sample, %d reached the fit that led to this one", r.Restarts, r.Agreed)
	case r.Restarts > 1:
		fmt.Fprintf(w, ".\nOf %d starts, %d reached this fit", r.Restarts, r.Agreed)
	}
	if r.PassedOver {
		fmt.Fprint(w, ". One with a collapsed state scored higher, and was passed over")
	}
	fmt.Fprint(w, ".\n\n")
	describeModel(w, r.Model, r.Shares)
	unconverged := "Not converged"
	if f.Method == fit.Online {
		unconverged = "The pass over the data ended"
	}
	describeFit(w, &r.Report, unconverged)
}

func describeFit(w io.Writer, r *fit.Report, unconverged string) {
	if r.Errors != nil {
		g := grid{textColumns: 2}
		g.add(display.EstimateColumns...)
		for _, e := range r.Errors {
			g.add(display.EstimateCells(e)...)
		}
		fmt.Fprint(w, "\n", g)
	}
	if math.IsNaN(r.LogLikelihood) {
		fmt.Fprintf(w, "\nThere are %s. The log-likelihood is not known.\n", count(r.Parameters, "parameter"))
	} else {
		fmt.Fprintf(w, "\nLog-likelihood %.4f with %s; AIC %.2f, BIC %.2f.\n", r.LogLikelihood, count(r.Parameters, "parameter"), r.AIC, r.BIC)
	}
	outcome := "Converged"
	if !r.Converged {
		outcome = unconverged
	}
	fmt.Fprintf(w, "%s after %s.\n", outcome, count(r.Iterations, "update"))
	for _, warning := range r.Warnings {
		fmt.Fprintln(w, "Warning:", message.Printable(warning))
	}
}

// compare prints a line for each number of states, if there are several or there is held-out data.
func (f *fitting) compare(ctx context.Context, results []*fit.Result, best *fit.Result) error {
	if len(results) == 1 && f.heldOut == nil {
		return nil
	}
	var g grid
	column := func(title string, cell func(*fit.Result) string) { g.addColumn(title, display.Map(results, cell)) }
	column("states", func(r *fit.Result) string { return fmt.Sprint(len(r.Shares)) })
	column("parameters", func(r *fit.Result) string { return fmt.Sprint(r.Parameters) })
	column("log-likelihood", func(r *fit.Result) string { return fmt.Sprintf("%.4f", r.LogLikelihood) })
	column("AIC", func(r *fit.Result) string { return fmt.Sprintf("%.2f", r.AIC) })
	column("BIC", func(r *fit.Result) string { return fmt.Sprintf("%.2f", r.BIC) })
	var err error
	if f.heldOut != nil {
		column("held-out", func(r *fit.Result) string {
			log, failure := f.logLikelihood(ctx, r.Model, f.heldOut)
			if failure != nil {
				err = fmt.Errorf("the model is written, but the held-out data cannot be scored: %w", failure)
				return "?"
			}
			return fmt.Sprintf("%.4f", log)
		})
	}
	column("agreed", func(r *fit.Result) string { return fmt.Sprintf("%d of %d", r.Agreed, r.Restarts) })
	column("", func(r *fit.Result) string {
		switch {
		case r == best && len(results) > 1:
			return "picked"
		case r.Collapsed:
			return "collapsed"
		case len(r.Warnings) > 0:
			return count(len(r.Warnings), "warning")
		}
		return ""
	})
	fmt.Fprint(os.Stderr, "\n", g)
	return err
}
