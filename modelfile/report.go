package modelfile

import (
	"math"

	"github.com/trellis-go/hmm/fit"
)

var report = codec[*fit.Report]{
	read: func(d *decoder) (*fit.Report, error) {
		r := &fit.Report{LogLikelihood: math.NaN(), AIC: math.NaN(), BIC: math.NaN()}
		return r, reportMembers(r).read(d)
	},
	write: func(e *encoder, r *fit.Report) { reportMembers(r).write(e) },
}

func reportMembers(r *fit.Report) object {
	return object{
		optional("log_likelihood", number, &r.LogLikelihood).omittedIf(math.IsNaN(r.LogLikelihood)),
		optional("parameters", integer, &r.Parameters),
		optional("aic", number, &r.AIC).omittedIf(math.IsNaN(r.AIC)),
		optional("bic", number, &r.BIC).omittedIf(math.IsNaN(r.BIC)),
		optional("iterations", integer, &r.Iterations),
		optional("converged", boolean, &r.Converged),
		optional("shares", numbers, &r.Shares).omittedIf(r.Shares == nil),
		optional("warnings", listOf(name, maxItems, oneALine), &r.Warnings),
		optional("errors", listOf(estimate, maxItems, oneALine), &r.Errors).omittedIf(r.Errors == nil),
	}
}

var estimate = codec[fit.Estimate]{
	read: func(d *decoder) (fit.Estimate, error) {
		e := fit.Estimate{SE: math.NaN(), Low: math.NaN(), High: math.NaN()}
		err := estimateMembers(&e).read(d)
		return e, err
	},
	write: func(to *encoder, e fit.Estimate) { estimateMembers(&e).writeIn(to, inline) },
}

func estimateMembers(e *fit.Estimate) object {
	lacking := e.Status != fit.Estimated
	return object{
		required("parameter", name, &e.Parameter),
		optional("column", name, &e.Column).omittedIf(e.Column == ""),
		optional("component", integer, &e.Component).omittedIf(e.Component == 0),
		optional("state", name, &e.State).omittedIf(e.State == ""),
		optional("of", name, &e.Of).omittedIf(e.Of == ""),
		required("value", number, &e.Value),
		required("status", name, (*string)(&e.Status)),
		optional("se", number, &e.SE).omittedIf(lacking),
		optional("low", number, &e.Low).omittedIf(lacking),
		optional("high", number, &e.High).omittedIf(lacking),
	}
}
