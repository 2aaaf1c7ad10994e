package emit

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
)

// VonMises is a distribution of angles in each state. A Concentration of 0 makes it uniform.
type VonMises struct {
	Column              string
	Mean, Concentration []float64
	Step                float64 // as in [Gamma]
}

// angles leave room for a rounded 2π, and refuse degrees.
var angles = support{least: -6.3, most: 6.3, words: "an angle in radians, from -2π to 2π"}

type vonMises struct {
	natural
	mean, concentration []float64
	step                float64
}

// vonMisesWeights are of 1, x, sin x and cos x.
func vonMisesWeights(mean, concentration float64) []float64 {
	sin, cos := math.Sincos(mean)
	return []float64{-math.Log(2*math.Pi) - logBesselI0(concentration), 0, concentration * sin, concentration * cos}
}

// logBesselI0 sums the power series, or for large x the asymptotic one.
func logBesselI0(x float64) float64 {
	sum, large := 1.0, x > 25
	for k, term := 1.0, 1.0; term > 1e-17*sum; k++ {
		if large {
			term *= (2*k - 1) * (2*k - 1) / (8 * k * x)
		} else {
			term *= x * x / (4 * k * k)
		}
		sum += term
	}
	if large {
		return x + math.Log(sum/math.Sqrt(2*math.Pi*x))
	}
	return math.Log(sum)
}

// Compile implements [hmm.Emission].
func (v VonMises) Compile(states int) (hmm.Density, error) {
	concentrations := support{most: shapes.most, words: "from 0 to 1e9"}
	if err := cmp.Or(angles.checkEach("mean", v.Mean, states), concentrations.checkEach("concentration", v.Concentration, states)); err != nil {
		return nil, err
	}
	n := natural{family: "vonmises", column: v.Column, support: angles, derive: func(f kernel.Matrix) { kernel.SinCos(f.Row(2), f.Row(3), f.Row(1)) }}
	n = n.weighted(states, func(i int) []float64 { return vonMisesWeights(v.Mean[i], v.Concentration[i]) })
	return &vonMises{n, slices.Clone(v.Mean), slices.Clone(v.Concentration), v.Step}, nil
}

func (v *vonMises) Parameters() []hmm.Parameter {
	mean := hmm.Parameter{Name: "mean", Values: inRows(v.mean), Scales: byState(v.states, func(i int) float64 { return 1 / math.Sqrt(v.concentration[i]+1e-6) })}
	concentration := positive("concentration", v.concentration, leastShape, mostShape)
	floats.AddConst(1, concentration.Scales)
	return []hmm.Parameter{mean, concentration}
}

func (v *vonMises) Emission(p []hmm.Parameter) hmm.Emission {
	return VonMises{v.column, flat(p[0]), flat(p[1]), v.step}
}

func (v *vonMises) Marginals(_, state int, _ []float64) []hmm.Marginal {
	mean, k := v.mean[state], v.concentration[state]
	reach := min(math.Pi, 15/math.Sqrt(k)) // beyond which the density is below e^-45 of its peak
	integral := func(end float64, f func(fall float64) float64) (sum float64) {
		for _, point := range legendrePoints() {
			fall := 2 * math.Pow(math.Sin(end*point.x/2), 2) // 1 - cos x
			sum += end * point.weight * f(fall) * math.Exp(-k*fall)
		}
		return sum
	}
	one := func(float64) float64 { return 1 }
	half := integral(reach, one)
	fall := integral(reach, func(fall float64) float64 { return fall }) / half
	if k == 0 {
		fall = 1
	}
	return []hmm.Marginal{{Weight: 1, Mean: mean, SD: math.Sqrt(-2 * math.Log1p(-min(fall, 1))), Circular: true, CDF: func(x float64) float64 {
		turns := math.Round((x - mean) / (2 * math.Pi))
		return turns + 0.5 + integral(min(max(x-mean-2*math.Pi*turns, -reach), reach), one)/half/2
	}}}
}

type weightedPoint struct{ x, weight float64 }

// legendrePoints integrate from 0 to 1.
var legendrePoints = sync.OnceValue(func() (points [40]weightedPoint) {
	for k := range points {
		points[k].x, points[k].weight = quad.Legendre{}.FixedLocationSingle(len(points), k, 0, 1)
	}
	return points
})

// Sample rejects draws from a normal distribution, by 1 - cos x ≥ 2x²/π², or from a uniform one.
func (v *vonMises) Sample(row []float64, state int, r *rand.Rand) {
	for k := v.concentration[state]; ; {
		x, bound := (2*r.Float64()-1)*math.Pi, 0.0
		if k > 1 {
			x = r.NormFloat64() * math.Pi / 2 / math.Sqrt(k)
			bound = 2 * x * x / (math.Pi * math.Pi)
		}
		if math.Abs(x) <= math.Pi && r.ExpFloat64() >= k*(2*math.Pow(math.Sin(x/2), 2)-bound) {
			row[0] = math.Remainder(v.mean[state]+x, 2*math.Pi)
			return
		}
	}
}

func (v *vonMises) Maximize(sums []float64, p []hmm.Parameter) []hmm.Warning {
	of, rows := v.inRows(sums).Row, v.rows(sums)
	eachGroup(p[0], func(first, end int) {
		var sines, cosines float64
		for i := first; i < end; i++ {
			sines, cosines = sines+v.concentration[i]*of(i)[2], cosines+v.concentration[i]*of(i)[3]
		}
		if sines != 0 || cosines != 0 {
			set(p[0].Values[first:end], math.Atan2(sines, cosines))
		}
	})
	climb(p[1], rows, func(i int, k float64) float64 { return floats.Dot(vonMisesWeights(p[0].Values[i][0], k), of(i)) })
	return concentrated(v.column, rows, flat(p[1]), p[1].Frozen, v.step, func(int) float64 { return 1 })
}

// Bounded is [Gamma.Bounded].
func (v VonMises) Bounded(d *hmm.Data) (_ hmm.Emission, err error) {
	v.Step, err = stepOf(d, v.Column, v.Step)
	return v, err
}

// Typical implements fit.Family.
func (v VonMises) Typical(d *hmm.Data) (hmm.Emission, error) {
	s, err := varied(newSurvey(d, v.Column, func(x float64) error { return angles.check("vonmises", x) }))
	if err != nil {
		return nil, err
	}
	var sines, cosines float64
	for _, x := range s.sorted {
		sines, cosines = sines+math.Sin(x), cosines+math.Cos(x)
	}
	length := math.Hypot(sines, cosines) / float64(len(s.sorted))
	return VonMises{v.Column, []float64{math.Atan2(sines, cosines)}, []float64{min(0.1+length/max(1-length*length, 0), mostShape/10)}, cmp.Or(v.Step, s.resolution)}, nil
}

// Means implements fit.Family.
func (v VonMises) Means() []float64 { return slices.Clone(v.Mean) }
