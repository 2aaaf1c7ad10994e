package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis-go/hmm"
)

// An axis is a direction in which one value can change freely: its log if it is positive or a probability, whose
// row is then rescaled, and otherwise the value itself.
type axis struct {
	place
	step        float64
	ahead, back float64 // what the objective gains by a step each way
}

// curvature is minus the second derivative, in steps.
func (a axis) curvature() float64 { return -(a.ahead + a.back) }

func (a axis) move(parameters []hmm.Parameter, steps float64) {
	p, by := parameters[a.parameter], steps*a.step
	for i, row := range p.Values {
		switch {
		case i != a.row && !p.Shared:
		case p.Domain == hmm.Real:
			row[a.item] += by
		case p.Domain == hmm.Covariance:
			n := int(math.Sqrt(float64(len(row))))
			row[a.item] += by
			row[a.item%n*n+a.item/n] = row[a.item]
		default:
			if row[a.item] *= math.Exp(by); p.Domain == hmm.Probabilities {
				floats.Scale(1/floats.Sum(row), row)
			}
		}
	}
}

// A surface is the objective around a model. Differences of it need nothing of a family or a chain but its
// likelihood, at the price of a score for each pair of parameters.
type surface struct {
	*trainer
	ctx   context.Context
	model *hmm.Model
	peak  float64
}

// gain is -Inf outside the valid models.
func (s *surface) gain(steps float64, axes ...axis) (float64, error) {
	parameters := s.model.Parameters()
	for _, a := range axes {
		a.move(parameters, steps)
	}
	m, err := s.model.WithParameters(parameters)
	if err != nil {
		return math.Inf(-1), nil
	}
	labeled, err := s.labels.on(m)
	if err != nil {
		return 0, err
	}
	scores, err := labeled.Score(s.ctx, s.data, hmm.Threads(1))
	gain := m.LogPrior() - s.peak
	for _, score := range scores {
		gain += score.LogLikelihood
	}
	return gain, err
}

func (s *surface) bothWays(axes ...axis) (ahead, back float64, err error) {
	if ahead, err = s.gain(1, axes...); err == nil {
		back, err = s.gain(-1, axes...)
	}
	return ahead, back, err
}

// measure finds a step, up to the longest, whose loss is far above rounding and yet still that of a parabola.
func (s *surface) measure(a *axis, longest float64) (err error) {
	const tries = 12
	loss := max(1e-4, 1e-9*math.Abs(s.peak))
	a.step = longest * min(math.Sqrt(loss/float64(s.data.Rows())), 1)
	for try := 1; ; try++ {
		if a.ahead, a.back, err = s.bothWays(*a); err != nil {
			return err
		}
		next := min(a.step*min(max(math.Sqrt(loss/math.Abs(a.curvature())), 0.03), 100), longest)
		if try == tries || next < 2*a.step && next > a.step/2 {
			return nil
		}
		a.step = next
	}
}

// information returns minus the second derivatives, scaled to a diagonal of 1, or of -1 where the surface bends up.
func (s *surface) information(axes []axis) (*mat.SymDense, error) {
	n := len(axes)
	matrix := mat.NewSymDense(n, nil)
	err := inParallel(n, s.Threads, func(k int) error {
		i := n - 1 - k // the longest rows first
		a := axes[i]
		matrix.SetSym(i, i, math.Copysign(1, a.curvature()))
		for j, b := range axes[:i] {
			ahead, back, err := s.bothWays(a, b)
			if err != nil {
				return err
			}
			matrix.SetSym(i, j, (-(ahead+back)-a.curvature()-b.curvature())/2/math.Sqrt(math.Abs(a.curvature()*b.curvature())))
		}
		s.tell(Progress{Share: 1 - float64(i*i)/float64(n*n), LogLikelihood: s.peak})
		return nil
	})
	if err == nil && slices.ContainsFunc(matrix.RawSymmetric().Data, func(x float64) bool { return !(math.Abs(x) <= math.MaxFloat64) }) {
		err = ErrNoMaximum
	}
	return matrix, err
}
