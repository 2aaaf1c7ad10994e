package report

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/internal/display"
)

// A parameterTable has the rows of the chain, or of the emissions.
type parameterTable struct {
	Title string
	Rows  [][]string
	More  int // that there is no room for
}

// parameterTables also says why they have no intervals, if so.
func (s *study) parameterTables(ctx context.Context) (tables []*parameterTable, lack string, _ error) {
	const mostRows = 1000
	estimates, lack, err := s.errors(ctx)
	all := slices.Values(estimates)
	if estimates == nil {
		all = fit.Estimates(s.Model)
	}
	ofEmissions, ofChain := &parameterTable{Title: "Emissions"}, &parameterTable{Title: "Chain"}
	for e := range all {
		t := ofEmissions
		if e.Column == "" || e.Parameter == "effects" {
			t = ofChain
		}
		if len(t.Rows) == mostRows {
			t.More++
		} else if cells := display.Map(display.EstimateCells(e), brief); estimates == nil {
			t.Rows = append(t.Rows, cells[:3])
		} else {
			t.Rows = append(t.Rows, cells)
		}
	}
	return slices.DeleteFunc([]*parameterTable{ofEmissions, ofChain}, func(t *parameterTable) bool { return t.Rows == nil }), lack, err
}

// errors are the fit's, if they are still those of the model. Otherwise it finds them where that is quick and sound.
func (s *study) errors(ctx context.Context) (_ []fit.Estimate, lack string, _ error) {
	const nanoseconds, advice = 5e9, " hmm fit --errors puts them in the model file."
	f := s.Fit
	if f != nil && f.Errors != nil && s.describes(f.Errors) {
		return f.Errors, "", nil
	}
	if slices.ContainsFunc(s.columns, func(c *column) bool { return c.Classify != nil }) {
		return nil, "A model of words has no intervals. Its counts are in the model file.", nil
	}
	if f == nil || !(math.Abs(f.LogLikelihood-s.logTotal) <= 1e-9*math.Abs(s.logTotal)) {
		return nil, "There are no intervals, since the model as it is was not fitted to this data." + advice, nil
	}
	nodes, free := float64(s.Model.Nodes()), float64(f.Parameters)
	if s.Labeled || free*free*(1e4+float64(s.Data.Rows())*nodes*(nodes/4+3*float64(len(s.Model.Fields())))) > nanoseconds {
		return nil, "There are no intervals." + advice, nil
	}
	m, err := withSharing(s.Model)
	if err != nil {
		return nil, "", err
	}
	own := 0
	for _, p := range m.Parameters() {
		own += p.Free()
	}
	if own > f.Parameters {
		return nil, "There are no intervals, since the fit had frozen parameters." + advice, nil
	}
	estimates, err := fit.StandardErrors(ctx, m, s.Data, fit.Options{Threads: s.Threads})
	switch {
	case errors.Is(err, fit.ErrNoMaximum):
		return nil, "There are no intervals, since " + err.Error() + ", as after Viterbi or online training, or with priors.", nil
	case err != nil:
		return nil, fmt.Sprintf("There are no intervals: %v.", err), ctx.Err()
	}
	return estimates, "", nil
}

// describes is false if the model was changed by hand.
func (s *study) describes(estimates []fit.Estimate) bool {
	type key struct {
		parameter, column, state, of string
		component                    int
		value                        float64
	}
	stored := map[key]bool{}
	for _, e := range estimates {
		stored[key{e.Parameter, e.Column, e.State, e.Of, e.Component, e.Value}] = true
	}
	for e := range fit.Estimates(s.Model) {
		if !stored[key{e.Parameter, e.Column, e.State, e.Of, e.Component, e.Value}] && !stored[key{e.Parameter, e.Column, "", e.Of, e.Component, e.Value}] {
			return false
		}
	}
	return true
}

// withSharing takes a parameter that is the same in all states to be shared, which the model file does not say.
func withSharing(m *hmm.Model) (*hmm.Model, error) {
	parameters := m.Parameters()
	for k, p := range parameters {
		parameters[k].Shared = p.Column != "" && len(p.Values) > 1 && !slices.ContainsFunc(p.Values, func(row []float64) bool { return !slices.Equal(row, p.Values[0]) })
	}
	return m.WithParameters(parameters)
}
