package emit

import (
	"slices"

	"github.com/trellis-go/hmm"
)

// Bernoulli is 1 with some Probability in each state, and else 0.
type Bernoulli struct {
	Column      string
	Probability []float64
}

type bernoulli struct{ *binomial }

func (b Bernoulli) oneTrial() Binomial {
	return Binomial{Column: b.Column, Trials: 1, Probability: b.Probability}
}

// Compile implements [hmm.Emission].
func (b Bernoulli) Compile(states int) (hmm.Density, error) {
	d, err := b.oneTrial().compile("bernoulli", states)
	return bernoulli{d}, err
}

func (b bernoulli) Emission(p []hmm.Parameter) hmm.Emission { return Bernoulli{b.column, yeses(p[0])} }

// Typical implements fit.Family.
func (b Bernoulli) Typical(d *hmm.Data) (hmm.Emission, error) {
	one, err := b.oneTrial().typical("bernoulli", d)
	return Bernoulli{b.Column, one.Probability}, err
}

// Means implements fit.Family.
func (b Bernoulli) Means() []float64 { return slices.Clone(b.Probability) }
