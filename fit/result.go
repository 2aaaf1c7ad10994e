package fit

import (
	"fmt"
	"math"
	"slices"

	"github.com/trellis-go/hmm"
)

// A Report is what a model file keeps of the fit that made it.
type Report struct {
	LogLikelihood float64 // of the training data, under the model as it is
	Parameters    int     // the free ones, with those that were fitted as 0
	AIC, BIC      float64 // BIC's n is the number of rows
	Iterations    int
	Converged     bool
	Warnings      []string // reasons to distrust the model, each with what to do
}

// A Result is a fitted model.
type Result struct {
	Model *hmm.Model
	Report
	Restarts  int       // the starts that were tried
	Finalists int       // the best of them, which were run to the end
	Agreed    int       // the finalists that reached this likelihood
	Shares    []float64 // each state's expected share of the rows
}

// result is that of a fit with this run alone.
func (r *run) result(parameters int) *Result {
	rows, k := float64(r.statistics.Rows), float64(parameters)
	result := &Result{Model: r.model, Restarts: 1, Finalists: 1, Agreed: 1, Report: Report{
		LogLikelihood: r.logLikelihood(),
		Parameters:    parameters,
		AIC:           2*k - 2*r.logLikelihood(),
		BIC:           math.Log(rows)*k - 2*r.logLikelihood(),
		Iterations:    r.iterations,
		Converged:     r.converged,
		Warnings:      r.describeWarnings(),
	}}
	for _, visits := range r.statistics.Visits {
		result.Shares = append(result.Shares, visits/rows)
	}
	return result
}

func (r *run) describeWarnings() []string {
	const noRows, mostWarnings = 0.01, 20
	names, lines := r.model.States(), []string{}
	for i, visits := range r.statistics.Visits {
		if visits < noRows {
			lines = append(lines, fmt.Sprintf("state %q explains no rows, so its parameters mean nothing; try fewer states", names[i]))
		}
	}
	empty := len(lines)
	for _, w := range r.warnings {
		if r.statistics.Visits[w.State] < noRows {
			continue
		}
		state := fmt.Sprintf("state %q ", names[w.State])
		switch w.Kind {
		case hmm.NoMoves:
			lines = append(lines, state+"is never followed by another row, so its transitions were not learnt; use longer sequences or fewer states")
		case hmm.NoValues:
			lines = append(lines, state+fmt.Sprintf("has no values of %q, so that emission was not learnt; try fewer states", w.Column))
		case hmm.Collapsed:
			lines = append(lines, state+fmt.Sprintf("has collapsed onto one value of %q, which inflates the likelihood; "+
				"look for repeated values or an outlier, or try fewer states", w.Column))
		}
	}
	lines = slices.Concat(lines[empty:], lines[:empty]) // the graver ones first
	if len(lines) > mostWarnings {
		lines = append(lines[:mostWarnings], fmt.Sprintf("and %d more such warnings", len(lines)-mostWarnings))
	}
	return lines
}
