package fit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/simplex"
)

// MaxEstimated is the most free parameters that get standard errors. For P of them, the data is scored about P² times.
const MaxEstimated = 1000

// ErrNoMaximum is why a model that could explain the data better has no standard errors.
var ErrNoMaximum = errors.New("the model is not at a maximum of the likelihood")

// StandardErrors returns the estimates of a model that was fitted to this data, with standard errors from the observed information.
// The model's rules, and the options' rules and labels, must be those of the fit; a prior counts as information.
//
// An interval is symmetric in the log of a positive value, and in the log-odds of a probability. Values on a boundary
// are taken as known.
func StandardErrors[D Input](ctx context.Context, m *hmm.Model, d D, o Options) ([]Estimate, error) {
	t, m, err := o.resume(ctx, m, corpusOf(d))
	if err != nil {
		return nil, err
	}
	return t.errors(ctx, m)
}

func checkErrors(parameters []hmm.Parameter) error {
	if slices.ContainsFunc(parameters, func(p hmm.Parameter) bool { return p.Domain == hmm.Counts }) {
		return errors.New("counts of words are smoothed and not fitted, and so have no standard errors")
	}
	if free := freeIn(parameters); free > MaxEstimated {
		return fmt.Errorf("the model has %d free parameters, and the limit for standard errors is %d", free, MaxEstimated)
	}
	return nil
}

// addErrors turns a lack of them into a warning, since the fit itself stands.
func (t *trainer) addErrors(ctx context.Context, r *Result) (err error) {
	if r.Errors, err = t.errors(ctx, r.Model); errors.Is(err, ErrNoMaximum) {
		r.Warnings = append(r.Warnings, "there are no standard errors, since "+err.Error()+"; go on from it, or try fewer states")
		return nil
	}
	return err
}

func (t *trainer) errors(ctx context.Context, m *hmm.Model) (estimates []Estimate, _ error) {
	parameters := m.Parameters()
	if err := checkErrors(parameters); err != nil {
		return nil, err
	}
	at, err := t.expectation(t.Threads).at(ctx, m, nil)
	if err != nil {
		return nil, err
	}
	u := &uncertainty{trainer: t, ctx: ctx, model: m, peak: at.objective, parameters: parameters, statuses: map[place]Status{}}
	probes, err := u.findAxes(at.statistics)
	if err == nil {
		err = u.invert(probes)
	}
	if err != nil {
		return nil, err
	}
	for at, e := range placedEstimates(m, parameters) {
		estimates = append(estimates, u.complete(at, e))
	}
	return estimates, nil
}

type uncertainty struct {
	surface
	statuses map[place]Status // of the values that have no axis

	independent [][]float64 // steps of one standard error each, whose errors are unrelated
	flat        [][]float64 // steps that the data cannot tell from none
}

// findAxes returns a probe for each.
func (u *uncertainty) findAxes(statistics *hmm.Statistics) (probes []probe, _ error) {
	// A log whose information is below this has a standard error above 7, and so is as good as unbounded.
	const leastInformation = 0.02
	if err := u.listAxes(statistics); err != nil || u.axes == nil {
		return nil, err
	}
	steps := simplex.Zeros(len(u.axes), len(u.axes))
	for k, a := range u.axes {
		steps[k][k] = a.longest * math.Sqrt(u.loss()/float64(u.rows))
	}
	all, err := u.measure(steps)
	if err != nil {
		return nil, err
	}
	var kept []int
	for k, a := range u.axes {
		p, least := u.parameters[a.parameter], leastInformation
		if isLinear(p) {
			least /= 100 * a.longest * a.longest
		}
		switch step := all[k].step[k]; {
		case math.Abs(all[k].curvature()) > least*step*step:
			kept = append(kept, k)
		case math.Abs(all[k].ahead-all[k].back) > 0.1:
			return nil, ErrNoMaximum
		case p.Domain == hmm.Probabilities && p.Values[a.row][a.item] < 0.01, p.Domain == hmm.Positive && (p.Shared || statistics.Visits[a.row] >= noRows):
			u.statuses[a.place] = Boundary
		default:
			u.statuses[a.place] = Unidentified
		}
	}
	u.axes = simplex.Pick(u.axes, kept)
	for _, p := range simplex.Pick(all, kept) {
		probes = append(probes, probe{simplex.Pick(p.step, kept), p.ahead, p.back})
	}
	return probes, nil
}

// listAxes leaves out what has collapsed, whose errors would only show the floor that training keeps to.
func (u *uncertainty) listAxes(statistics *hmm.Statistics) error {
	_, warnings, err := u.model.Maximize(statistics)
	fields := newNamer(u.model).fields
	for k, p := range u.parameters {
		for i := 0; i < len(p.Values) && (i == 0 || !p.Shared); i++ {
			collapsed := !p.Frozen && !p.Shared && slices.ContainsFunc(warnings, func(w hmm.Warning) bool {
				return w.Kind == hmm.Collapsed && w.State == i && slices.ContainsFunc(fields[p.Column], func(f hmm.Field) bool { return f.Column == w.Column && !f.Given })
			})
			for j := range p.Values[i] {
				switch status, own := statusOf(p, i, j); {
				case collapsed:
					u.statuses[place{k, i, j}] = Boundary
				case status != Estimated:
					u.statuses[place{k, i, j}] = status
				case own && isLinear(p):
					u.axes = append(u.axes, axis{place{k, i, j}, min(unit(p, i, j), 1e100)})
				case own:
					u.axes = append(u.axes, axis{place{k, i, j}, 0.5})
				}
			}
		}
	}
	return err
}

// statusOf goes by the model alone. A value may follow from others, and so have no axis of its own.
func statusOf(p hmm.Parameter, i, j int) (_ Status, own bool) {
	const near = 1 + 1e-6
	switch x, n := p.Values[i][j], int(math.Sqrt(float64(len(p.Values[i])))); {
	case p.Frozen || p.Name == "effects" && i == j:
		return Fixed, false
	case p.Domain == hmm.Probabilities && x == 0, p.Domain == hmm.Positive && (x <= p.Least*near || p.Most > 0 && x*near >= p.Most):
		return Boundary, false
	case p.Domain == hmm.Covariance:
		return Estimated, j/n <= j%n
	}
	return Estimated, p.Domain != hmm.Probabilities || j != floats.MaxIdx(p.Values[i])
}

// invert finds the independent steps. Where estimates go closely together, as a slope does with the intercept far from
// the data, differences along the axes cannot show what little is left between them. It then probes again along the eigenvectors.
func (u *uncertainty) invert(probes []probe) error {
	const rounds, wellApart, mostToGain = 8, 0.01, 0.05
	for range rounds {
		if len(probes) == 0 {
			return nil
		}
		values, steps, slopes, err := u.principal(probes)
		if err != nil {
			return err
		}
		if values[0] >= wellApart {
			gain := 0.0 // by Newton's step
			for k, value := range values {
				floats.Scale(1/math.Sqrt(value), steps[k])
				gain += slopes[k] * slopes[k] / value / 2
			}
			if u.independent = steps; gain > mostToGain {
				return ErrNoMaximum
			}
			return nil
		}
		for _, step := range steps {
			floats.Scale(math.Sqrt(u.loss()), step)
		}
		if probes, err = u.measure(steps); err != nil {
			return err
		}
		if slices.ContainsFunc(probes, func(p probe) bool { return p.curvature() < -u.loss()/4 }) { // a saddle
			return ErrNoMaximum
		}
		probes = slices.DeleteFunc(probes, func(p probe) bool {
			isFlat := p.curvature() < u.loss()/10
			if isFlat {
				u.flat = append(u.flat, p.step)
			}
			return isFlat
		})
	}
	return ErrNoMaximum
}

// spread returns the standard error of a value on the scale of its axis, or of its log-odds; or else why it has none.
func (u *uncertainty) spread(at place, rest float64) (se float64, _ Status) {
	p, slopes := u.parameters[at.parameter], make([]float64, len(u.axes))
	if status, ok := u.statuses[at]; ok {
		return 0, status
	}
	for j := 0; j < len(p.Values[at.row]) && p.Domain == hmm.Probabilities; j++ {
		if u.statuses[place{at.parameter, at.row, j}] == Unidentified {
			return 0, Unidentified
		}
	}
	for k, a := range u.axes {
		if a.place == at {
			slopes[k] = 1
		} else if p.Domain == hmm.Probabilities && a.parameter == at.parameter && a.row == at.row {
			slopes[k] = -p.Values[at.row][a.item] / rest
		}
	}
	for _, step := range u.independent {
		se = math.Hypot(se, floats.Dot(slopes, step))
	}
	switch {
	case slices.ContainsFunc(u.flat, func(step []float64) bool { return math.Abs(floats.Dot(slopes, step)) > se/20 }):
		return 0, Unidentified
	case se == 0: // all others of its row are 0
		return 0, Boundary
	}
	return se, Estimated
}

// complete gives a value its interval.
func (u *uncertainty) complete(at place, e Estimate) Estimate {
	const z = 1.959963984540054
	p, x := u.parameters[at.parameter], e.Value
	rest := floats.Sum(p.Values[at.row][:at.item]) + floats.Sum(p.Values[at.row][at.item+1:])
	var se float64
	switch se, e.Status = u.spread(at, rest); {
	case e.Status != Estimated:
	case p.Domain == hmm.Probabilities:
		e.SE, e.Low, e.High = se*x*rest, x/(x+rest*math.Exp(z*se)), x/(x+rest*math.Exp(-z*se))
	case p.Domain == hmm.Positive:
		e.SE, e.Low, e.High = se*x, x*math.Exp(-z*se), min(x*math.Exp(z*se), math.MaxFloat64)
	case p.Domain == hmm.Covariance && e.Column == e.Of:
		e.SE, e.Low, e.High = se, x*math.Exp(-z*se/x), min(x*math.Exp(z*se/x), math.MaxFloat64)
	default:
		e.SE, e.Low, e.High = se, x-z*se, x+z*se
	}
	return e
}
