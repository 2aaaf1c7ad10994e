package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis-go/hmm"
)

// MaxErrors is the most free parameters that get standard errors. For P of them, the data is scored about P² times.
const MaxErrors = 1000

// ErrNoMaximum is why a model that could explain the data better has no standard errors.
var ErrNoMaximum = errors.New("the model is not at a maximum of the likelihood")

// Errors returns the estimates of a model that was fitted to this data, with standard errors from the observed information.
// The model's rules, and the options' rules and labels, must be those of the fit; a prior counts as information.
//
// An interval is symmetric in the log of a positive value, and in the log-odds of a probability. Values on a boundary
// are taken as known.
func Errors(ctx context.Context, m *hmm.Model, d *hmm.Data, o Options) ([]Estimate, error) {
	t, m, err := o.resume(ctx, m, d)
	if err != nil {
		return nil, err
	}
	return t.errors(ctx, m)
}

func checkErrors(parameters []hmm.Parameter) error {
	if slices.ContainsFunc(parameters, func(p hmm.Parameter) bool { return p.Domain == hmm.Counts }) {
		return errors.New("counts of words are smoothed and not fitted, and so have no standard errors")
	}
	if free := freeIn(parameters); free > MaxErrors {
		return fmt.Errorf("the model has %d free parameters, and the limit for standard errors is %d", free, MaxErrors)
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
	if err := u.findAxes(at.statistics.Visits); err != nil {
		return nil, err
	}
	if err := u.invert(); err != nil {
		return nil, err
	}
	for at, e := range placedEstimates(m, parameters) {
		estimates = append(estimates, u.complete(at, e))
	}
	return estimates, nil
}

type uncertainty struct {
	surface
	parameters []hmm.Parameter
	statuses   map[place]Status // of the values that have no axis
	axes       []axis

	// The information's eigenvalues and vectors.
	values  []float64
	vectors mat.Dense
}

const (
	// A log whose information is below this has a standard error above 7, and so is as good as unbounded.
	leastInformation = 0.02
	// A direction with less than this share of its parts' information has none but rounding.
	leastEigenvalue = 1e-7
)

func (u *uncertainty) findAxes(visits []float64) error {
	var axes []axis
	var longest []float64
	for k, p := range u.parameters {
		for i := 0; i < len(p.Values) && (i == 0 || !p.Shared); i++ {
			for j := range p.Values[i] {
				if status, own := statusOf(p, i, j); status != Estimated {
					u.statuses[place{k, i, j}] = status
				} else if own && isLinear(p) {
					axes, longest = append(axes, axis{parameter: k, row: i, item: j}), append(longest, min(unit(p, i, j), 1e100))
				} else if own {
					axes, longest = append(axes, axis{parameter: k, row: i, item: j}), append(longest, 0.5)
				}
			}
		}
	}
	if err := inParallel(len(axes), u.Threads, func(k int) error { return u.measure(&axes[k], longest[k]) }); err != nil {
		return err
	}
	for k, a := range axes {
		p, least := u.parameters[a.parameter], leastInformation
		if isLinear(p) {
			least /= 100 * longest[k] * longest[k]
		}
		switch {
		case math.Abs(a.curvature()) >= least*a.step*a.step:
			u.axes = append(u.axes, a)
		case math.Abs(a.ahead-a.back) > 0.1:
			return ErrNoMaximum
		case p.Domain == hmm.Probabilities && p.Values[a.row][a.item] < 0.01, p.Domain == hmm.Positive && (p.Shared || visits[a.row] >= noRows):
			u.statuses[a.place] = Boundary
		default:
			u.statuses[a.place] = Unidentified
		}
	}
	return nil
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

func (u *uncertainty) invert() error {
	const mostToGain, saddle = 0.05, -0.01
	if len(u.axes) == 0 {
		return nil
	}
	information, err := u.information(u.axes)
	if err != nil {
		return err
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(information, true) {
		return ErrNoMaximum
	}
	u.values = eigen.Values(nil)
	eigen.VectorsTo(&u.vectors)
	variance, _ := u.variance(func(a axis) float64 { return (a.ahead - a.back) / 2 / a.step })
	if variance/2 > mostToGain || u.values[0] < saddle { // the first is what Newton's step would gain
		return ErrNoMaximum
	}
	return nil
}

// variance returns that of a function with these slopes, and whether the data tells it.
func (u *uncertainty) variance(slope func(axis) float64) (variance float64, identified bool) {
	parts, size, untold := make([]float64, len(u.axes)), 0.0, 0.0
	for k, a := range u.axes {
		if weight := slope(a) * a.step / math.Sqrt(math.Abs(a.curvature())); weight != 0 {
			floats.AddScaled(parts, weight, u.vectors.RawRowView(k))
			size += weight * weight
		}
	}
	for k, part := range parts {
		if u.values[k] > leastEigenvalue {
			variance += part * part / u.values[k]
		} else {
			untold += part * part
		}
	}
	return variance, untold <= 1e-4*size
}

// complete gives a value its interval, on the scale of its axis, or of its log-odds.
func (u *uncertainty) complete(at place, e Estimate) Estimate {
	const z = 1.959963984540054
	p, x := u.parameters[at.parameter], e.Value
	row := p.Values[at.row]
	rest := floats.Sum(row[:at.item]) + floats.Sum(row[at.item+1:])
	variance, identified := u.variance(func(a axis) float64 {
		if a.place == at {
			return 1
		} else if p.Domain == hmm.Probabilities && a.parameter == at.parameter && a.row == at.row {
			return -row[a.item] / rest
		}
		return 0
	})
	for j := 0; j < len(row) && p.Domain == hmm.Probabilities; j++ {
		identified = identified && u.statuses[place{at.parameter, at.row, j}] != Unidentified
	}
	switch e.Status = cmp.Or(u.statuses[at], Estimated); {
	case e.Status != Estimated:
	case !identified:
		e.Status = Unidentified
	case variance == 0: // all others of its row are 0
		e.Status = Boundary
	}
	switch se := math.Sqrt(variance); {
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
