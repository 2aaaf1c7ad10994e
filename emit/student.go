package emit

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/numeric"
)

// Student is a t distribution with DF degrees of freedom in each state. Floor is as in [Gaussian], for the Scale.
type Student struct {
	Column          string
	Mean, Scale, DF []float64
	Floor           float64
}

// A student is a Gaussian in which each row has a hidden weight τ. Its sums are that Gaussian's,
// weighted so, and then each state's rows and the parabola of its log-likelihood in log DF.
type student struct {
	normal *gaussian
	df     []float64
	states []kernel.Student
	peaks  []numeric.Parabola
}

var freedoms = support{least: 1e-3, most: 1e6, words: "from 0.001 to 1e6"}

func studentPeak(df float64) float64 {
	return logGamma((df+1)/2) - logGamma(df/2) - math.Log(df*math.Pi)/2
}

// Compile implements [hmm.Emission].
func (s Student) Compile(states int) (hmm.Density, error) {
	normal, err := Gaussian{s.Column, s.Mean, s.Scale, s.Floor}.compile("mean", "scale", states)
	if err == nil {
		err = freedoms.checkEach("df", s.DF, states)
	}
	if err != nil {
		return nil, err
	}
	const width = 0.01
	d := &student{normal: normal, df: slices.Clone(s.DF)}
	for i, df := range s.DF {
		shape := kernel.Normal{Mean: s.Mean[i], Scale: 1 / s.Scale[i] / math.Sqrt(df), Peak: studentPeak(df) - math.Log(s.Scale[i])}
		d.states = append(d.states, kernel.Student{Normal: shape, Power: (df + 1) / 2})
		d.peaks = append(d.peaks, numeric.Through(studentPeak(df*math.Exp(-width)), studentPeak(df), studentPeak(df*math.Exp(width)), width))
	}
	return d, nil
}

func (s *student) Fields() []hmm.Field                  { return s.normal.Fields() }
func (s *student) Check(field int, row []float64) error { return s.normal.Check(field, row) }
func (s *student) LogPrior(p []hmm.Parameter) float64   { return s.normal.LogPrior(p) }
func (s *student) Statistics() int                      { return 6 * len(s.df) }

func (s *student) Parameters() []hmm.Parameter {
	df := positive("df", s.df, 0.5, 1000)
	df.Scales = byState(len(s.df), func(i int) float64 { return s.df[i] * (1 + s.df[i]) })
	return append(s.normal.Parameters(), df)
}

func (s *student) Emission(p []hmm.Parameter) hmm.Emission {
	return Student{s.normal.Column, flat(p[0]), flat(p[1]), flat(p[2]), s.normal.Floor}
}

func (s *student) LogDensities(b *hmm.Block) {
	kernel.StudentLogs(matrixOf(b, len(s.df)), b.Columns[0], s.states)
}

func (s *student) Marginals(_, state int, _ []float64) []hmm.Marginal {
	center, scale, df := s.normal.Mean[state], s.normal.SD[state], s.df[state]
	mean, sd := center, scale*math.Sqrt(df/max(df-2, 0))
	if df <= 1 {
		mean, sd = math.NaN(), math.NaN()
	}
	return alone(mean, sd, func(x float64) float64 {
		z := (x - center) / scale
		within := 1 - betaCDF(df/2, 0.5, df/(df+z*z))
		if z*z < df { // where that would round
			within = betaCDF(0.5, df/2, z*z/(df+z*z))
		}
		return (1 + math.Copysign(within, z)) / 2
	})
}

func (s *student) Sample(row []float64, state int, r *rand.Rand) {
	x := distuv.StudentsT{Mu: s.normal.Mean[state], Sigma: s.normal.SD[state], Nu: s.df[state], Src: r}.Rand()
	row[0] = reals.clamp(x)
}

func (s *student) tail(sums []float64, state int) []float64 { return sums[3*(len(s.df)+state):][:3] }

func (s *student) Accumulate(sums []float64, b *hmm.Block) {
	all := b.Scratch(kernel.StudentSums * len(s.df))
	clear(all)
	kernel.AddStudentMoments(all, matrixOf(b, len(s.df)), b.Columns[0], s.states)
	for i, df := range s.df {
		m, tail, power := all[kernel.StudentSums*i:], s.tail(sums, i), s.states[i].Power
		w, u, uz, v, vv, log := m[0], m[1], m[2], m[3], m[4], m[5]
		tau := (df + 1) / df // times u
		sums[3*i] += tau * u
		sums[3*i+1] += tau * uz * math.Sqrt(df/2)
		sums[3*i+2] += tau * v * df / 2
		tail[0] += w
		tail[1] += w*s.peaks[i].Slope - df/2*log + power*v
		tail[2] += w*s.peaks[i].Bend + df/2*log - df*v + power*(v-vv)
	}
}

func (s *student) Recenter(sums []float64, from hmm.Density) {
	old := from.(*student)
	s.normal.Recenter(sums, old.normal)
	for i, df := range s.df {
		s.tail(sums, i)[1] -= s.tail(sums, i)[2] * math.Log(df/old.df[i])
	}
}

func (s *student) Maximize(sums []float64, p []hmm.Parameter) []hmm.Warning {
	stepLog(p[2], func(i int) numeric.Parabola {
		return numeric.Parabola{Slope: s.tail(sums, i)[1], Bend: s.tail(sums, i)[2]}
	})
	return s.normal.maximize(sums, byState(len(s.df), func(i int) float64 { return s.tail(sums, i)[0] }), p)
}

// Bounded is [Gaussian.Bounded].
func (s Student) Bounded(d *hmm.Data) (hmm.Emission, error) {
	g, err := Gaussian{Column: s.Column, Floor: s.Floor}.typical(d)
	s.Floor = g.Floor
	return s, err
}

// Typical implements fit.Family.
func (s Student) Typical(d *hmm.Data) (hmm.Emission, error) {
	g, err := Gaussian{Column: s.Column, Floor: s.Floor}.typical(d)
	return Student{s.Column, g.Mean, g.SD, []float64{8}, g.Floor}, err
}

// Means implements fit.Family.
func (s Student) Means() []float64 { return slices.Clone(s.Mean) }
