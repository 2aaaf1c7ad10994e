package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

func familyCosts() error {
	fmt.Print("Our nanoseconds a row, and that as a multiple of the Gaussian's.\n\n")
	return printCosts("Family", []variant{
		emitting("gaussian", plainGaussian),
		emitting("student", func(n ramp) hmm.Emission {
			return emit.Student{Column: "x", Mean: n.over(0, float64(n)), Scale: n.over(1, 1.5), DF: n.over(3, 10)}
		}),
		emitting("vonmises", func(n ramp) hmm.Emission {
			return emit.VonMises{Column: "x", Mean: n.over(-2, 2), Concentration: n.over(1, 8)}
		}),
		emitting("lognormal", lognormal),
		emitting("lognormal, with zeros", orZero(lognormal)),
		emitting("gamma", gamma),
		emitting("gamma, with zeros", orZero(gamma)),
		emitting("exponential", exponential),
		emitting("exponential, with zeros", orZero(exponential)),
		emitting("beta", beta),
		emitting("beta, with zeros", orZero(beta)),
		emitting("categorical, 32 symbols", categorical),
		emitting("bernoulli", func(n ramp) hmm.Emission {
			return emit.Bernoulli{Column: "x", Probability: n.over(0.1, 0.9)}
		}),
		emitting("binomial, 10 trials", binomial(10, "")),
		emitting("binomial, 10,000 trials", binomial(10_000, "")),
		emitting("binomial, a column of about 10 trials", binomial(10, fewTrials)),
		emitting("binomial, a column of about 10,000 trials", binomial(10_000, manyTrials)),
		emitting("poisson, counts near 10", poisson(10)),
		emitting("poisson, counts near 100,000", poisson(100_000)),
		emitting("negbinomial, counts near 10", negBinomial(10)),
		emitting("negbinomial, counts near 100,000", negBinomial(100_000)),
	})
}

// A ramp is a number of states.
type ramp int

// over gives them evenly spaced values.
func (n ramp) over(first, last float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = first + (last-first)*float64(i)/float64(max(n-1, 1))
	}
	return values
}

// apart gives them means of counts or shares that overlap, as they do where a hidden state is in doubt.
func (n ramp) apart(center, sd float64) []float64 { return n.over(center-2*sd, center+2*sd) }

type emitter func(ramp) hmm.Emission

func emitting(name string, emission emitter) variant {
	return variant{name, func(plain *workload) (*hmm.Model, error) {
		return hmm.New(hmm.Markov(plain.Start, plain.Transitions), emission(ramp(plain.states())))
	}}
}

func orZero(positive emitter) emitter {
	return func(n ramp) hmm.Emission { return emit.WithZeros{Zero: n.over(0.2, 0.05), Positive: positive(n)} }
}

func plainGaussian(n ramp) hmm.Emission {
	return emit.Gaussian{Column: "x", Mean: n.over(0, float64(n)), SD: n.over(1, 1.5)}
}

func lognormal(n ramp) hmm.Emission {
	return emit.LogNormal{Column: "x", MeanLog: n.over(0, 3), SDLog: n.over(0.5, 1)}
}

func gamma(n ramp) hmm.Emission {
	return emit.Gamma{Column: "x", Mean: n.over(1, 10), Shape: n.over(0.8, 5)}
}

func exponential(n ramp) hmm.Emission { return emit.Exponential{Column: "x", Rate: n.over(0.2, 5)} }

func beta(n ramp) hmm.Emission {
	return emit.Beta{Column: "x", Alpha: n.over(2, 8), Beta: n.over(8, 2)}
}

func categorical(n ramp) hmm.Emission {
	w := recipe{family: symbols, states: int(n)}.drawModel(rand.New(rand.NewPCG(1, 0)))
	return emit.Categorical{Column: "x", Symbols: w.symbols, Probabilities: w.Probabilities}
}

func binomial(trials int, column string) emitter {
	return func(n ramp) hmm.Emission {
		return emit.Binomial{Column: "x", Trials: trials, TrialsColumn: column, Probability: n.apart(0.5, 0.5/math.Sqrt(float64(trials)))}
	}
}

func poisson(count float64) emitter {
	return func(n ramp) hmm.Emission { return emit.Poisson{Column: "x", Rate: n.apart(count, math.Sqrt(count))} }
}

func negBinomial(count float64) emitter {
	return func(n ramp) hmm.Emission {
		return emit.NegBinomial{Column: "x", Mean: n.apart(count, count/3), Size: n.over(3, 10)}
	}
}
