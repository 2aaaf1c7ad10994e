package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
)

// A Report is what a model file keeps of the fit that made it.
type Report struct {
	// LogLikelihood is that of the training data, under the model as it is, without priors or labels. It is NaN,
	// as AIC and BIC then are, if online training has let rows go; see [Report.SetLogLikelihood].
	LogLikelihood float64
	Parameters    int     // the free ones, with those that were fitted as 0
	AIC, BIC      float64 // BIC's n is the number of rows
	Iterations    int
	Converged     bool
	Shares        []float64  // each state's expected share of the rows
	Warnings      []string   // reasons to distrust the model, each with what to do
	Errors        []Estimate // nil unless [Options.Errors] asks for them
}

// SetLogLikelihood sets that of so many rows, and the criteria that follow from it.
func (r *Report) SetLogLikelihood(log float64, rows int) {
	k := float64(r.Parameters)
	r.LogLikelihood, r.AIC, r.BIC = log, 2*k-2*log, math.Log(float64(rows))*k-2*log
}

// A Result is a fitted model.
type Result struct {
	Model *hmm.Model
	Report
	Rows       int
	Labeled    int  // of those rows
	Restarts   int  // the starts that were tried
	Agreed     int  // those that reached this optimum
	Sampled    bool // they were tried on only some of the rows
	PassedOver bool // a fit with a collapsed state had a higher likelihood
	Collapsed  bool // some state has, which inflates the likelihood

	inflation float64 // what the log-likelihood owes to collapsed states
}

// Pick returns the result with the least BIC, or nil if there is none. What a likelihood owes to a
// collapsed state does not count.
func Pick(results []*Result) *Result {
	if results = slices.DeleteFunc(slices.Clone(results), func(r *Result) bool { return r == nil }); len(results) == 0 {
		return nil
	}
	return slices.MinFunc(results, func(a, b *Result) int { return cmp.Compare(a.BIC+2*a.inflation, b.BIC+2*b.inflation) })
}

// result is that of a fit with this run alone. It is made even if the context has ended.
func (t *trainer) result(ctx context.Context, r *run, parameters int) (*Result, error) {
	statistics, err := t.plainStatistics(context.WithoutCancel(ctx), r)
	if err != nil {
		return nil, err
	}
	result := &Result{Model: r.model, Labeled: t.labeled, Rows: statistics.Rows, Restarts: 1, Agreed: 1, Collapsed: r.collapsed()}
	result.Report = Report{Parameters: parameters, Iterations: r.iterations, Converged: r.converged, Warnings: stateWarnings(r.model, r.warnings, statistics.Visits)}
	result.Shares = floats.ScaleTo(slices.Clone(statistics.Visits), 1/float64(result.Rows), statistics.Visits)
	result.SetLogLikelihood(statistics.LogLikelihood, result.Rows)
	if !r.converged && r.iterations >= t.MaxIterations && t.Tolerance > 0 && !r.online {
		result.Warnings = append(result.Warnings, "training reached its limit of updates before it converged; allow more, or go on from this model")
	}
	return result, nil
}

// plainStatistics has the likelihood of the rows alone, by all paths.
func (t *trainer) plainStatistics(ctx context.Context, r *run) (*hmm.Statistics, error) {
	switch statistics := *r.statistics; {
	case t.Labels != "":
		plain, err := t.ask(ctx, &Query{Kind: scoring, Model: r.model}, t.Threads)
		if err != nil {
			return nil, err
		}
		statistics.LogLikelihood = plain.LogLikelihood
		return &statistics, nil
	case t.Method == Viterbi || r.online && statistics.Rows <= t.rows:
		plain, err := t.ask(ctx, &Query{Kind: expecting, Model: r.model}, t.Threads)
		if err != nil {
			return nil, err
		}
		return plain.Statistics, nil
	case r.online:
		statistics.LogLikelihood = math.NaN()
		return &statistics, nil
	}
	return r.statistics, nil
}
