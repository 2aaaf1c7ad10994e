package fit

import (
	"cmp"
	"context"
	"math"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/simplex"
)

// A leaper speeds EM up by SQUAREM (Varadhan and Roland 2008). From three models in a row, with the
// first difference r and the second v, it leaps to first + 2·step·r + step²·v, for a step of |r|/|v|.
// That is where they would end if each difference were a fixed share of the last.
type leaper struct {
	first   []hmm.Parameter // nil unless the last update was a plain one
	stretch int             // the longest step is 4^(stretch+1)
}

// leap returns an update that beats the current point, or else false. Plain is the usual update.
func (l *leaper) leap(ctx context.Context, expect expectation, current point, plain *hmm.Model) (point, bool) {
	first, second := l.first, current.model.Parameters()
	if l.first = second; first == nil {
		return point{}, false
	}
	third := plain.Parameters()
	longest := math.Pow(4, float64(l.stretch+1))
	step := min(stepLength(first, second, third), longest)
	if !(step > 1) {
		return point{}, false
	}
	for k, p := range third {
		extrapolate(first[k], second[k], p, step)
	}
	landed, err := land(ctx, expect, plain, third)
	if err != nil || !(landed.objective > current.objective) { // a leap may well leave the valid models
		l.stretch = max(int(math.Log2(step)/2)-2, 0)
		return point{}, false
	}
	if l.first = nil; step == longest {
		l.stretch++
	}
	return landed, true
}

// land makes one plain update after a leap, which undoes its overshoot in the quick directions.
func land(ctx context.Context, expect expectation, like *hmm.Model, parameters []hmm.Parameter) (point, error) {
	model, err := like.WithParameters(parameters)
	if err != nil {
		return point{}, err
	}
	statistics, err := expect(ctx, model)
	if err != nil {
		return point{}, err
	}
	model, warnings, err := model.Maximize(statistics)
	if err != nil {
		return point{}, err
	}
	return expect.at(ctx, model, warnings)
}

// coordinate is what leaps are straight in. A probability that a leap takes past 0 in its root comes
// back as a small one. In logs it would be so tiny that EM could hardly bring it back.
func coordinate(p hmm.Parameter, i, k int) float64 {
	if isLinear(p) {
		return p.Values[i][k]
	}
	return math.Sqrt(p.Values[i][k])
}

func isLinear(p hmm.Parameter) bool { return p.Domain == hmm.Real || p.Domain == hmm.Covariance }

// unit is the change of a coordinate that one observation could about show.
func unit(p hmm.Parameter, i, k int) float64 {
	switch {
	case isLinear(p):
		return p.Scales[i*len(p.Values[i])+k]
	case p.Domain == hmm.Positive && p.Values[i][k] > 0:
		return p.Scales[i*len(p.Values[i])+k] / coordinate(p, i, k) / 2
	}
	return 0.5
}

// stepLength is 0 if the three differ in shape, as when a sparse chain has lost an edge.
func stepLength(first, second, third []hmm.Parameter) float64 {
	var rr, vv float64
	for n, p := range third {
		if !simplex.SameShape(first[n].Values, p.Values) {
			return 0
		}
		for i, row := range p.Values {
			for k := range row {
				a, b, c := coordinate(first[n], i, k), coordinate(second[n], i, k), coordinate(p, i, k)
				r, v := (b-a)/unit(p, i, k), (c-b-(b-a))/unit(p, i, k)
				rr, vv = rr+r*r, vv+v*v
			}
		}
	}
	return math.Sqrt(rr / vv)
}

// inBounds keeps a change of a Positive value from going past the bounds of training, or further past them.
func inBounds(p hmm.Parameter, from, to float64) float64 {
	return min(max(to, min(p.Least, from)), max(cmp.Or(p.Most, math.Inf(1)), from))
}

// extrapolate changes the third. Its zeros stay.
func extrapolate(first, second, third hmm.Parameter, step float64) {
	for i := 0; i < len(third.Values) && !third.Frozen; i++ {
		row := third.Values[i]
		for k, x := range row {
			a, b, c := coordinate(first, i, k), coordinate(second, i, k), coordinate(third, i, k)
			if leap := a + 2*step*(b-a) + step*step*(c-b-(b-a)); isLinear(third) {
				row[k] = leap
			} else if x > 0 && leap*leap > 0 {
				row[k] = inBounds(third, x, leap*leap)
			}
		}
		if third.Domain == hmm.Probabilities {
			third.Values[i], _ = simplex.Estimate(row, row)
		}
	}
}
