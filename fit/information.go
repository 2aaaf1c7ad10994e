package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/simplex"
)

// An axis is a way in which one value can change freely: its log if it is positive or a probability, whose
// row is then rescaled, and otherwise the value itself.
type axis struct {
	place
	longest float64 // step
}

func (a axis) move(parameters []hmm.Parameter, by float64) {
	p := parameters[a.parameter]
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

// A probe is a step along any of the axes, with what the objective gains by it each way.
type probe struct {
	step        []float64
	ahead, back float64
}

// curvature is minus the second derivative, in steps.
func (p probe) curvature() float64 { return -(p.ahead + p.back) }

// A surface is the objective around a model. Differences of it need nothing of a family or a chain but its
// likelihood, at the price of a score for each pair of parameters.
type surface struct {
	*trainer
	ctx        context.Context
	model      *hmm.Model
	parameters []hmm.Parameter // its own
	peak       float64
	axes       []axis
}

// loss is the curvature that a step should have: far above rounding, and yet still that of a parabola.
func (s *surface) loss() float64 { return max(2e-3, 1e-9*math.Abs(s.peak)) }

// gain is -Inf outside the valid models.
func (s *surface) gain(step []float64, sign float64) (float64, error) {
	parameters := s.model.Parameters()
	for k, by := range step {
		if by != 0 {
			s.axes[k].move(parameters, sign*by)
		}
	}
	m, err := s.model.WithParameters(parameters)
	if err != nil {
		return math.Inf(-1), nil
	}
	answer, err := s.evaluate(s.ctx, &Query{Kind: scoring, Model: m, Labels: s.Labels}, 1)
	if err != nil {
		return 0, err
	}
	return m.LogPrior() - s.peak + answer.LogLikelihood, nil
}

func (s *surface) try(step []float64) (p probe, err error) {
	p.step = step
	if p.ahead, err = s.gain(step, 1); err == nil {
		p.back, err = s.gain(step, -1)
	}
	return p, err
}

// measure stretches each step until it has about the loss, or is the longest that its axes allow.
func (s *surface) measure(steps [][]float64) ([]probe, error) {
	const tries = 12
	probes := make([]probe, len(steps))
	return probes, inParallel(len(steps), s.Threads, func(k int) (err error) {
		for try, length := 1, min(1, s.room(steps[k])); ; try++ {
			if probes[k], err = s.try(s.exactly(steps[k], length)); err != nil {
				return err
			}
			next := min(length*min(max(math.Sqrt(s.loss()/math.Abs(probes[k].curvature())), 0.03), 100), s.room(steps[k]))
			if try == tries || next < 2*length && next > length/2 {
				return nil
			}
			length = next
		}
	})
}

// room returns how often a step can be taken.
func (s *surface) room(step []float64) float64 {
	room := math.Inf(1)
	for k, by := range step {
		room = min(room, s.axes[k].longest/math.Abs(by))
	}
	return room
}

// exactly returns a multiple of a step, as rounding will leave it beside a large value.
func (s *surface) exactly(step []float64, length float64) []float64 {
	step = floats.ScaleTo(make([]float64, len(step)), length, step)
	for k, a := range s.axes {
		if p := s.parameters[a.parameter]; isLinear(p) {
			size := math.Abs(p.Values[a.row][a.item])
			step[k] = math.Copysign(size+math.Abs(step[k])-size, step[k])
		}
	}
	return step
}

// principal returns the eigenvalues of the information among the probes, each of which it scales to a curvature of ±1,
// and a step for each eigenvector. It also returns the slope along each of those.
func (s *surface) principal(probes []probe) (values []float64, steps [][]float64, slopes []float64, _ error) {
	information, err := s.information(probes)
	if err != nil {
		return nil, nil, nil, err
	}
	var eigen mat.EigenSym
	isFinite := !slices.ContainsFunc(information.RawSymmetric().Data, func(x float64) bool { return !(math.Abs(x) <= math.MaxFloat64) })
	if !isFinite || !eigen.Factorize(information, true) {
		return nil, nil, nil, ErrNoMaximum
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	steps, slopes = simplex.Zeros(len(probes), len(s.axes)), make([]float64, len(probes))
	for k := range probes {
		for j, p := range probes {
			weight := vectors.At(j, k) / math.Sqrt(math.Abs(p.curvature()))
			floats.AddScaled(steps[k], weight, p.step)
			slopes[k] += weight * (p.ahead - p.back) / 2
		}
	}
	return eigen.Values(nil), steps, slopes, nil
}

func (s *surface) information(probes []probe) (*mat.SymDense, error) {
	n := len(probes)
	matrix := mat.NewSymDense(n, nil)
	return matrix, inParallel(n, s.Threads, func(k int) error {
		i := n - 1 - k // the longest rows first
		a := probes[i]
		matrix.SetSym(i, i, math.Copysign(1, a.curvature()))
		for j, b := range probes[:i] {
			both, err := s.try(floats.AddTo(make([]float64, len(s.axes)), a.step, b.step))
			if err != nil {
				return err
			}
			matrix.SetSym(i, j, (both.curvature()-a.curvature()-b.curvature())/2/math.Sqrt(math.Abs(a.curvature()*b.curvature())))
		}
		s.tell(Progress{Share: 1 - float64(i*i)/float64(n*n), LogLikelihood: s.peak})
		return nil
	})
}
