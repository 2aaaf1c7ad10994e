package emit_test

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
	"github.com/trellis-go/hmm/fit"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/modelfile"
)

// A specimen is a family in two states, with its first column x.
type specimen struct {
	emission hmm.Emission
	free     int
	from, to float64 // all but 1e-7 of x is between these, in the first state
	whole    bool
	outside  float64                 // a value that no state can have
	log      func(x float64) float64 // in the first state, from elsewhere; any other column is missing
}

func logMix(weight float64, a, b func(float64) float64) func(float64) float64 {
	return func(x float64) float64 { return math.Log(weight*math.Exp(a(x)) + (1-weight)*math.Exp(b(x))) }
}

var (
	gamma = emit.Gamma{Column: "x", Mean: []float64{2, 20}, Shape: []float64{3, 0.8}}
	plane = emit.MVGaussian{Columns: []string{"x", "y", "w"}, Mean: [][]float64{{1, 100, 0}, {4, 90, 1}},
		Covariance: [][][]float64{{{4, 12, 1}, {12, 100, -2}, {1, -2, 1}}, {{1, -3, 0}, {-3, 25, 0}, {0, 0, 2}}}}
	infinity = math.Inf(1)
)

var specimens = map[string]specimen{
	"gaussian":    {emit.Gaussian{Column: "x", Mean: []float64{1, 5}, SD: []float64{2, 1}}, 4, -12, 14, false, infinity, distuv.Normal{Mu: 1, Sigma: 2}.LogProb},
	"mvgaussian":  {plane, 18, -12, 14, false, infinity, distuv.Normal{Mu: 1, Sigma: 2}.LogProb},
	"student":     {emit.Student{Column: "x", Mean: []float64{1, 9}, Scale: []float64{2, 1}, DF: []float64{5, 2.5}}, 6, -120, 120, false, infinity, distuv.StudentsT{Mu: 1, Sigma: 2, Nu: 5}.LogProb},
	"lognormal":   {emit.LogNormal{Column: "x", MeanLog: []float64{1, 3}, SDLog: []float64{0.5, 1}}, 4, 0, 60, false, 0, distuv.LogNormal{Mu: 1, Sigma: 0.5}.LogProb},
	"gamma":       {gamma, 4, 0, 20, false, 0, distuv.Gamma{Alpha: 3, Beta: 1.5}.LogProb},
	"exponential": {emit.Exponential{Column: "x", Rate: []float64{2, 0.2}}, 2, 0, 10, false, -1, distuv.Exponential{Rate: 2}.LogProb},
	"beta":        {emit.Beta{Column: "x", Alpha: []float64{2, 30}, Beta: []float64{5, 8}}, 4, 0, 1, false, 1, distuv.Beta{Alpha: 2, Beta: 5}.LogProb},
	"vonmises": {emit.VonMises{Column: "x", Mean: []float64{-3, 0.5}, Concentration: []float64{1, 40}}, 4, -math.Pi, math.Pi, false, 90,
		func(x float64) float64 { return math.Cos(x+3) - math.Log(2*math.Pi*1.2660658777520084) }}, // I₀(1)
	"poisson":   {emit.Poisson{Column: "x", Rate: []float64{3, 12}}, 2, 0, 40, true, 0.5, distuv.Poisson{Lambda: 3}.LogProb},
	"bernoulli": {emit.Bernoulli{Column: "x", Probability: []float64{0.1, 0.8}}, 2, 0, 1, true, 2, distuv.Bernoulli{P: 0.1}.LogProb},
	"binomial":  {emit.Binomial{Column: "x", Trials: 40, Probability: []float64{0.2, 0.5}}, 2, 0, 40, true, 41, distuv.Binomial{N: 40, P: 0.2}.LogProb},
	"negbinomial": {emit.NegBinomial{Column: "x", Mean: []float64{6, 300}, Size: []float64{2, 5}}, 4, 0, 200, true, -1,
		func(x float64) float64 { return math.Log((x + 1) * 0.25 * 0.25 * math.Pow(0.75, x)) }},
	"zeros": {emit.WithZeros{Zero: []float64{0.3, 0.05}, Positive: gamma}, 6, 0, 20, false, -1, func(x float64) float64 {
		if x == 0 {
			return math.Log(0.3)
		}
		return math.Log(0.7) + distuv.Gamma{Alpha: 3, Beta: 1.5}.LogProb(x)
	}},
	"mixture": {emit.Mixture{Weights: [][]float64{{0.3, 0.7}, {0.5, 0.5}}, Components: []hmm.Emission{
		emit.Gaussian{Column: "x", Mean: []float64{0, 12}, SD: []float64{1, 1}},
		emit.Student{Column: "x", Mean: []float64{6, 20}, Scale: []float64{1, 2}, DF: []float64{4, 4}},
	}}, 12, -150, 150, false, infinity, logMix(0.3, distuv.Normal{Sigma: 1}.LogProb, distuv.StudentsT{Mu: 6, Sigma: 1, Nu: 4}.LogProb)},
	"mixture of counts": {emit.Mixture{Weights: [][]float64{{0.4, 0.6}, {0.2, 0.8}}, Components: []hmm.Emission{
		emit.Poisson{Column: "x", Rate: []float64{1, 30}}, emit.Poisson{Column: "x", Rate: []float64{9, 60}},
	}}, 6, 0, 60, true, 0.5, logMix(0.4, distuv.Poisson{Lambda: 1}.LogProb, distuv.Poisson{Lambda: 9}.LogProb)},
	// These have no density of x alone.
	"categorical": {emission: emit.Categorical{Column: "x", Symbols: []string{"a", "b", "c"}, Probabilities: [][]float64{{0.7, 0.2, 0.1}, {0.1, 0.1, 0.8}}}, free: 4},
	"trials":      {emission: emit.Binomial{Column: "x", Trials: 12, TrialsColumn: "n", Probability: []float64{0.2, 0.7}}, free: 2, outside: 13},
	"regression":  {emission: emit.Regression{Column: "x", Lags: 2, Intercept: []float64{0, 3}, Slopes: [][]float64{{0.5, -0.3}, {-0.2, 0.4}}, SD: []float64{1, 0.5}}, free: 8, outside: infinity},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sticky(e hmm.Emission) *hmm.Model {
	return must(hmm.New(hmm.Markov([]float64{1, 0}, [][]float64{{0.95, 0.05}, {0.1, 0.9}}), e))
}

func eachSpecimen(t *testing.T, check func(*testing.T, specimen, *hmm.Model)) {
	for name, s := range specimens {
		t.Run(name, func(t *testing.T) { check(t, s, sticky(s.emission)) })
	}
}

// firstRows returns the log-density of each x as a sequence's only row, in which all else is missing.
func firstRows(t *testing.T, m *hmm.Model, xs []float64) (logs []float64) {
	columns := []hmm.Column{hmm.Numbers("x", xs...)}
	for _, f := range m.Fields()[1:] {
		columns = append(columns, hmm.Numbers(f.Column, slices.Repeat([]float64{math.NaN()}, len(xs))...))
	}
	for _, score := range must(m.Score(t.Context(), hmm.Sequences(slices.Repeat([]int{1}, len(xs)), columns...))) {
		logs = append(logs, score.LogLikelihood)
	}
	return logs
}

// distribution returns points and the probability of x up to each, by the midpoint rule.
func (s specimen) distribution(t *testing.T, m *hmm.Model) (ends, totals []float64) {
	steps, width := 40_000, (s.to-s.from)/40_000
	first := s.from + width/2
	if s.whole {
		steps, width, first = int(s.to-s.from)+1, 1, s.from
	}
	ends = floats.Span(make([]float64, steps), first, first+float64(steps-1)*width)
	total := 0.0
	if _, ok := s.emission.(emit.WithZeros); ok {
		total = math.Exp(firstRows(t, m, []float64{0})[0])
	}
	for _, log := range firstRows(t, m, ends) {
		total += math.Exp(log) * width
		totals = append(totals, total)
	}
	floats.AddConst(width/2, ends)
	return ends, totals
}

func TestDensitiesAreAsElsewhereAndSumToOne(t *testing.T) {
	eachSpecimen(t, func(t *testing.T, s specimen, m *hmm.Model) {
		if s.log == nil {
			t.Skip("it has no density of x alone")
		}
		ends, totals := s.distribution(t, m)
		if total := totals[len(totals)-1]; math.Abs(total-1) > 1e-6 {
			t.Errorf("it sums to %v", total)
		}
		var xs []float64
		for k := 0; k < len(ends); k += 1 + len(ends)/50 {
			xs = append(xs, ends[k]-(ends[1]-ends[0])/2)
		}
		kernel.EachTier(func(tier kernel.Tier) {
			for k, got := range firstRows(t, m, xs) {
				if want := s.log(xs[k]); !(math.Abs(got-want) <= 1e-12*max(1, -want)) {
					t.Errorf("%v: at %v got %v, want %v", tier, xs[k], got, want)
				}
			}
		})
	})
}

func TestSamplesAgreeWithTheDensity(t *testing.T) {
	eachSpecimen(t, func(t *testing.T, s specimen, m *hmm.Model) {
		if s.log == nil {
			t.Skip("it has no density of x alone")
		}
		data, path := m.Sampler(1).Next(30_000)
		var xs []float64
		for row, x := range data.Columns()[0].Numbers() {
			if path[row] == 0 {
				xs = append(xs, x)
			}
		}
		slices.Sort(xs)
		ends, totals := s.distribution(t, m)
		for k, end := range ends {
			below, _ := slices.BinarySearch(xs, end)
			if gap := math.Abs(float64(below)/float64(len(xs)) - totals[k]); gap > 2/math.Sqrt(float64(len(xs))) { // Kolmogorov's bound at 0.1%
				t.Fatalf("up to %v, the samples are %v off", end, gap)
			}
		}
	})
}

// A labelled fit is the maximum of P(rows, labels), with the prior, and so at least that of the truth.
func TestLabelsTeachEachFamily(t *testing.T) {
	eachSpecimen(t, func(t *testing.T, s specimen, m *hmm.Model) {
		data, path := m.Sampler(4).Next(3000)
		restarts := 0
		if _, slow := s.emission.(emit.Mixture); slow {
			restarts = 24
		}
		for _, every := range []int{1, 20, 500} {
			known := slices.Clone(path)
			for row := range known {
				if row%every > 0 && row != slices.Index(path, 1) {
					known[row] = -1
				}
			}
			labeled := hmm.Sequence(append(data.Columns(), hmm.Coded("state", m.States(), known))...)
			found := must(fit.Search(t.Context(), labeled, 0, []fit.Family{s.emission.(fit.Family)}, fit.Options{Labels: "state", Restarts: restarts})).Model
			joint := func(m *hmm.Model) float64 {
				return must(must(m.Labeled("state")).Score(t.Context(), labeled))[0].LogLikelihood
			}
			if got, want := joint(found), joint(m); got < want-1 {
				t.Errorf("with a label on one row in %d, the fit has %v and the truth %v", every, got, want)
			}
		}
	})
}

// withGaps returns a sample in which a twentieth of each column is missing.
func withGaps(m *hmm.Model, lengths ...int) *hmm.Data {
	rows, r := 0, rand.New(rand.NewPCG(2, 2))
	for _, length := range lengths {
		rows += length
	}
	data, _ := m.Sampler(2).Next(rows)
	for _, c := range data.Columns() {
		for range rows / 20 {
			if _, codes := c.Codes(); c.Symbolic() {
				codes[r.IntN(rows)] = -1
			} else {
				c.Numbers()[r.IntN(rows)] = math.NaN()
			}
		}
	}
	return hmm.Sequences(lengths, data.Columns()...)
}

func checkParameters(t *testing.T, got, want *hmm.Model, tolerance float64) {
	t.Helper()
	fitted := got.Parameters()
	for k, p := range want.Parameters()[1:] {
		for i, row := range p.Values {
			for c, x := range row {
				scale := 1.0
				if p.Scales != nil {
					scale = p.Scales[i*len(row)+c]
				}
				if y := fitted[k+1].Values[i][c]; !(math.Abs(y-x) <= tolerance*scale) {
					t.Errorf("%s %d of state %d is %v, want %v", p.Name, c, i, y, x)
				}
			}
		}
	}
}

func TestParametersAreRecovered(t *testing.T) {
	eachSpecimen(t, func(t *testing.T, s specimen, m *hmm.Model) {
		data := withGaps(m, 8000)
		found := must(fit.Search(t.Context(), data, 2, []fit.Family{s.emission.(fit.Family)}, fit.Options{Restarts: 16}))
		near := must(fit.From(t.Context(), m, data, fit.Options{}))
		if !found.Converged || found.LogLikelihood < near.LogLikelihood-0.01 || found.Parameters != 3+s.free || len(found.Warnings) > 0 {
			t.Errorf("the search gives %+v, and training from the truth %v", found.Report, near.LogLikelihood)
		}
		checkParameters(t, near.Model, m, 0.2)
		checkParameters(t, must(fit.From(t.Context(), m, withGaps(m, 60_000), fit.Options{Method: fit.Online})).Model, m, 0.15)
	})
}

// At a fit no small change of a free parameter is a gain, whichever are shared or frozen.
func TestFitsAreMaximaUnderEachRule(t *testing.T) {
	eachSpecimen(t, func(t *testing.T, s specimen, m *hmm.Model) {
		data, rules := withGaps(m, 600, 300), []fit.Options{{}}
		for _, p := range m.Parameters()[2:] {
			rules = append(rules, fit.Options{Share: []string{p.Name}}, fit.Options{Freeze: []string{p.Name}})
		}
		for _, o := range rules {
			o.Tolerance, o.Freeze = 1e-9, append(o.Freeze, "transitions")
			before := math.Inf(-1)
			o.Progress = func(p fit.Progress) {
				if p.LogLikelihood < before-1e-8 {
					t.Errorf("%v %v: the likelihood falls from %v to %v", o.Share, o.Freeze, before, p.LogLikelihood)
				}
				before = p.LogLikelihood
			}
			result := must(fit.From(t.Context(), m, data, o))
			for name, nudged := range nudges(result.Model) {
				if gain := must(nudged.Expect(t.Context(), data)).LogLikelihood - result.LogLikelihood; gain > 1e-4 {
					t.Errorf("shared %v, frozen %v: a change of %s gains %v", o.Share, o.Freeze, name, gain)
				}
			}
		}
	})
}

// nudges yields the valid models in which one free value, of one state or of all that share it, has changed a little.
func nudges(m *hmm.Model) func(yield func(string, *hmm.Model) bool) {
	return func(yield func(string, *hmm.Model) bool) {
		for k, p := range m.Parameters() {
			for n := 0; n < 4*len(p.Values[0]) && k >= 2 && !p.Frozen; n++ {
				all, state, c, step := m.Parameters(), n%2, n/4, []float64{-1e-3, 1e-3}[n/2%2]
				row := all[k].Values[state]
				switch p.Domain {
				case hmm.Probabilities:
					row[c] *= 1 + step
					floats.Scale(1/floats.Sum(row), row)
				case hmm.Covariance:
					row[c] += step * p.Scales[state*len(row)+c]
					row[c%3*3+c/3] = row[c]
				default:
					row[c] += step * p.Scales[state*len(row)+c]
				}
				if p.Shared {
					all[k].Values[1-state] = row
				}
				if nudged, err := m.WithParameters(all); err == nil && (p.Most == 0 || row[c] < p.Most) && !yield(p.Name, nudged) {
					return
				}
			}
		}
	}
}

func TestStatisticsMerge(t *testing.T) {
	eachSpecimen(t, func(t *testing.T, _ specimen, m *hmm.Model) {
		data := withGaps(m, 700, 300)
		var parts hmm.Statistics
		for s := range data.Len() {
			columns, start, end := data.Columns(), 700*s, 700+300*s
			for k, c := range columns {
				columns[k] = c.Slice(start, end)
			}
			if err := parts.Add(must(m.Expect(t.Context(), hmm.Sequence(columns...)))); err != nil {
				t.Fatal(err)
			}
		}
		whole, _, err := m.Maximize(must(m.Expect(t.Context(), data)))
		merged, _, mergedErr := m.Maximize(&parts)
		if err := errors.Join(err, mergedErr); err != nil {
			t.Fatal(err)
		}
		checkParameters(t, merged, whole, 1e-6)
	})
}

func TestTheModelFileChangesNoBit(t *testing.T) {
	eachSpecimen(t, func(t *testing.T, _ specimen, m *hmm.Model) {
		data := withGaps(m, 300)
		fitted := must(fit.From(t.Context(), m, data, fit.Options{MaxIterations: 2})).Model
		var text bytes.Buffer
		if err := modelfile.Write(&text, &modelfile.File{Model: fitted}); err != nil {
			t.Fatal(err)
		}
		read := must(modelfile.Read(&text)).Model
		checkParameters(t, read, fitted, 0)
		if diff := cmp.Diff(must(fitted.Score(t.Context(), data)), must(read.Score(t.Context(), data))); diff != "" {
			t.Error(diff)
		}
	})
}

func TestMissingAndOutsideValues(t *testing.T) {
	eachSpecimen(t, func(t *testing.T, s specimen, m *hmm.Model) {
		data, _ := m.Sampler(3).Next(100)
		if data.Columns()[0].Symbolic() {
			t.Skip("it takes no numbers")
		}
		if log := firstRows(t, m, []float64{math.NaN()})[0]; math.Abs(log) > 1e-15 {
			t.Errorf("a missing value has the log-density %v", log)
		}
		data.Columns()[0].Numbers()[70] = s.outside
		kernel.EachTier(func(tier kernel.Tier) {
			_, err := m.Score(t.Context(), data)
			if e, ok := errors.AsType[*hmm.DataError](err); !ok || e.Row != 70 || e.Column != "x" {
				t.Errorf("%v: %v gives the error %v", tier, s.outside, err)
			}
		})
	})
}

func TestEachPatternOfMissingColumns(t *testing.T) {
	full, _ := distmv.NewNormal(plane.Mean[0], mat.NewSymDense(3, slices.Concat(plane.Covariance[0]...)), nil)
	for pattern := 1; pattern < 8; pattern++ {
		var present []int
		var values []float64
		var columns []hmm.Column
		for c, x := range []float64{2.5, 81, -0.3} {
			if pattern>>c&1 == 0 {
				x = math.NaN()
			} else {
				present, values = append(present, c), append(values, x)
			}
			columns = append(columns, hmm.Numbers(plane.Columns[c], x))
		}
		marginal, _ := full.MarginalNormal(present, nil)
		if got, want := must(sticky(plane).Score(t.Context(), hmm.Sequence(columns...)))[0].LogLikelihood, marginal.LogProb(values); math.Abs(got-want) > 1e-12 {
			t.Errorf("with the columns %v: got %v, want %v", present, got, want)
		}
	}
}

func TestTheUsersOwnDensities(t *testing.T) {
	normals := []emit.Distribution{distuv.Normal{Mu: 1, Sigma: 2}, distuv.Normal{Mu: 5, Sigma: 1}}
	builtIn, own := sticky(specimens["gaussian"].emission), sticky(emit.Custom{Column: "x", States: normals})
	data := withGaps(own, 500)
	var matrix [][]float64
	for _, x := range data.Columns()[0].Numbers() {
		matrix = append(matrix, []float64{normals[0].LogProb(x), normals[1].LogProb(x)})
	}
	given, columns := emit.LogLikelihoods(matrix)
	want := must(fit.From(t.Context(), builtIn, data, fit.Options{Freeze: []string{"emissions"}}))
	for _, got := range []*fit.Result{must(fit.From(t.Context(), own, data, fit.Options{})), must(fit.From(t.Context(), sticky(given), hmm.Sequence(columns...), fit.Options{}))} {
		if math.Abs(got.LogLikelihood-want.LogLikelihood) > 1e-9 || got.Parameters != want.Parameters || len(got.Warnings) > 0 {
			t.Errorf("got %+v, want %+v", got.Report, want.Report)
		}
	}
	columns[1].Numbers()[7] = math.NaN()
	if _, err := sticky(given).Score(t.Context(), hmm.Sequence(columns...)); !errors.As(err, new(*hmm.DataError)) {
		t.Errorf("half a row of log-likelihoods gives the error %v", err)
	}
}
