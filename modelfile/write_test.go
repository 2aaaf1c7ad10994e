package modelfile

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
)

func mustWrite(t *testing.T, f *File) string {
	t.Helper()
	var text strings.Builder
	if err := Write(&text, f); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func mustMake(t *testing.T, chain hmm.Chain, emissions ...hmm.Emission) *hmm.Model {
	t.Helper()
	m, err := hmm.New(chain, emissions...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

var bitForBit = cmp.Options{
	cmp.Comparer(func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }),
	cmp.Transformer("parts", func(m *hmm.Model) []any { return []any{m.States(), m.Chain(), m.Emissions()} }),
	cmpopts.EquateEmpty(),
}

func checkRoundTrip(t *testing.T, f *File) {
	t.Helper()
	if diff := cmp.Diff(f, mustRead(t, mustWrite(t, f)), bitForBit); diff != "" {
		t.Errorf("(-written +read):\n%s", diff)
	}
}

func TestRoundTripChangesNoBit(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	rough := func() []float64 { // New rescales it, and must not do so again
		p := r.Float64() / 2
		return []float64{p, 5e-324, 1 - p + (r.Float64()-0.5)/100}
	}
	anySize := func() float64 { return math.Ldexp(1+r.Float64(), r.IntN(1900)-950) }
	for range 200 {
		checkRoundTrip(t, &File{
			Model: mustMake(t,
				hmm.Markov(rough(), [][]float64{rough(), rough(), rough()}),
				emit.Gaussian{Column: "x", Mean: []float64{math.Copysign(0, -1), -anySize(), 1e300}, SD: []float64{anySize(), 1e21, 1e-7}},
				emit.Poisson{Column: "n", Rate: []float64{0, r.ExpFloat64(), 1e12}},
				emit.Categorical{Column: "字", Symbols: []string{`"\`, "<\n\x00>", "😀"}, Probabilities: [][]float64{rough(), rough(), rough()}},
			),
			Sequence: "id",
			Fit:      &fit.Report{LogLikelihood: -anySize(), Parameters: 23, AIC: anySize(), BIC: anySize(), Iterations: 7, Converged: true, Warnings: []string{"a", "b"}},
		})
	}
}

// An ownFamily is an emission from outside package emit.
type ownFamily struct{ hmm.Density }

func (f ownFamily) Emission([]hmm.Parameter) hmm.Emission { return f }

func (ownFamily) Compile(states int) (hmm.Density, error) {
	density, err := emit.Poisson{Column: "n", Rate: make([]float64, states)}.Compile(states)
	return ownFamily{density}, err
}

func TestWriteRefusesWhatCouldNotBeRead(t *testing.T) {
	chain, counts := hmm.Markov([]float64{1}, [][]float64{{1}}), emit.Poisson{Column: "n", Rate: []float64{1}}
	for want, f := range map[string]*File{
		"no model":  {},
		"ownFamily": {Model: mustMake(t, chain, ownFamily{})},
		"not UTF-8": {Model: mustMake(t, chain, counts), Sequence: "\xe9t\xe9"},
		"-Inf":      {Model: mustMake(t, chain, counts), Fit: &fit.Report{LogLikelihood: math.Inf(-1)}},
	} {
		var text strings.Builder
		if err := Write(&text, f); err == nil || !strings.Contains(err.Error(), want) || text.Len() > 0 {
			t.Errorf("got %v after %d bytes, want an error with %q and no bytes", err, text.Len(), want)
		}
	}
}

func TestEncoderStopsAtItsLimit(t *testing.T) {
	e := encoder{limit: 100}
	numbers.write(&e, make([]float64, 1000))
	if e.err != ErrTooLarge || len(e.text) > 2*e.limit {
		t.Errorf("got %v after %d bytes", e.err, len(e.text))
	}
}

func TestTheLargestChainFits(t *testing.T) {
	const longest = 1.2345678901234567e-6 // the last that is spelled with no exponent
	e := encoder{limit: MaxBytes}
	numbers.write(&e, slices.Repeat([]float64{longest}, hmm.MaxStates))
	if size := len(e.text) * hmm.MaxStates; size > MaxBytes*9/10 {
		t.Errorf("the transitions take %d bytes, which leaves too little of %d", size, MaxBytes)
	}
}
