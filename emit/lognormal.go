package emit

import (
	"math"
	"math/rand/v2"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
)

// LogNormal is a distribution whose log is normal in each state. Floor is as in [Gaussian], for SDLog.
type LogNormal struct {
	Column         string
	MeanLog, SDLog []float64
	Floor          float64
}

type logNormal struct{ normal *gaussian }

// Compile implements [hmm.Emission].
func (l LogNormal) Compile(states int) (hmm.Density, error) {
	normal, err := Gaussian{l.Column, l.MeanLog, l.SDLog, l.Floor}.compile("meanlog", "sdlog", states)
	return logNormal{normal}, err
}

func (l logNormal) Fields() []hmm.Field                { return l.normal.Fields() }
func (l logNormal) Parameters() []hmm.Parameter        { return l.normal.Parameters() }
func (l logNormal) Statistics() int                    { return l.normal.Statistics() }
func (l logNormal) LogPrior(p []hmm.Parameter) float64 { return l.normal.LogPrior(p) }
func (l logNormal) Check(_ int, row []float64) error   { return positives.check("lognormal", row[0]) }

func (l logNormal) Emission(p []hmm.Parameter) hmm.Emission {
	return LogNormal{l.normal.Column, flat(p[0]), flat(p[1]), l.normal.Floor}
}

func logsOf(b *hmm.Block) []float64 {
	logs := b.Scratch(b.Rows())
	kernel.Log(kernel.Repeated(logs, 1), kernel.Repeated(b.Columns[0], 1))
	return logs
}

func (l logNormal) LogDensities(b *hmm.Block) {
	logs, m := logsOf(b), matrixOf(b, len(l.normal.states))
	kernel.Gaussian(m, logs, l.normal.states)
	kernel.Standardize(logs, logs, 0, -1)
	kernel.Add(m, m, kernel.Repeated(logs, 1))
	positives.refuse(b, m.Rows, b.Columns[0])
}

func (l logNormal) Marginals(_, state int, _ []float64) []hmm.Marginal {
	logs := l.normal.Marginals(0, state, nil)[0]
	mean := math.Exp(logs.Mean + logs.SD*logs.SD/2)
	return alone(mean, mean*math.Sqrt(math.Expm1(logs.SD*logs.SD)), func(x float64) float64 { return logs.CDF(kernel.LogOf(max(x, 0))) })
}

func (l logNormal) Sample(row []float64, state int, r *rand.Rand) {
	l.normal.Sample(row, state, r)
	row[0] = positives.clamp(math.Exp(row[0]))
}

func (l logNormal) Accumulate(sums []float64, b *hmm.Block) {
	kernel.AddMoments(sums, matrixOf(b, len(l.normal.states)), logsOf(b), l.normal.states)
}

func (l logNormal) Recenter(sums []float64, from hmm.Density) {
	l.normal.Recenter(sums, from.(logNormal).normal)
}

func (l logNormal) Maximize(sums []float64, p []hmm.Parameter) []hmm.Warning {
	return l.normal.Maximize(sums, p)
}

// Bounded is [Gaussian.Bounded].
func (l LogNormal) Bounded(d *hmm.Data) (hmm.Emission, error) {
	_, err := typicalPositive(d, l.Column, "lognormal", positives, true, func(s survey) hmm.Emission {
		l.Floor = l.typical(s).Floor
		return l
	})
	return l, err
}

// Typical implements fit.Family. It is [WithZeros] if the column has zeros.
func (l LogNormal) Typical(d *hmm.Data) (hmm.Emission, error) {
	return typicalPositive(d, l.Column, "lognormal", positives, true, func(s survey) hmm.Emission { return l.typical(s) })
}

func (l LogNormal) typical(s survey) LogNormal {
	logs := byState(len(s.sorted), func(k int) float64 { return kernel.LogOf(s.sorted[k]) })
	g := Gaussian{Floor: l.Floor}.typicalOf(survey{sorted: logs, resolution: smallGap(logs)})
	return LogNormal{l.Column, g.Mean, g.SD, g.Floor}
}

// Means implements fit.Family.
func (l LogNormal) Means() []float64 {
	return byState(len(l.MeanLog), func(i int) float64 { return math.Exp(l.MeanLog[i] + l.SDLog[i]*l.SDLog[i]/2) })
}
