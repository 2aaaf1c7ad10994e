package hmm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
)

// moments are the mean and the covariance, given each node, of the past and the current row. A move depends
// on none of those values, and a regression is linear in them, so they can be carried from row to row exactly.
// What is not linear, or not known, is NaN.
type moments struct {
	*Model
	origin        past
	probabilities []float64 // of the nodes; nil before the first step
	byNode        []cloud
}

// A cloud has the values of a past, and then those of a row's columns.
type cloud struct {
	mean       []float64
	covariance [][]float64
}

func newCloud(size int) cloud {
	return cloud{make([]float64, size), simplex.Zeros(size, size)}
}

// newMoments returns nil if they would take too much memory.
func newMoments(m *Model, origin past) *moments {
	if size := len(origin) + len(m.columns); m.Nodes()*size*size > MaxTable/4 {
		return nil
	}
	return &moments{Model: m, origin: slices.Clone(origin)}
}

// advance takes the nodes' probabilities at the next row, and its given values.
func (m *moments) advance(probabilities, row []float64) {
	next := make([]cloud, len(probabilities))
	for node := range next {
		next[node] = newCloud(len(m.origin) + len(row))
	}
	if m.probabilities != nil {
		m.mixInto(next)
	}
	for node, c := range next {
		if m.probabilities == nil {
			copy(c.mean, m.origin)
		}
		copy(c.mean[len(m.origin):], row)
		for _, f := range m.factors {
			m.emit(c, f, m.graph.StateOf(node))
		}
	}
	m.probabilities, m.byNode = probabilities, next
}

// mixInto gives each node the past that its sources leave, by their shares.
func (m *moments) mixInto(next []cloud) {
	var from []int // where each value of the new past was
	for _, l := range m.lagged {
		from = append(append(from, kernel.Multiples(nil, l.end, 1)[l.start+1:]...), len(m.origin)+l.column)
	}
	totals := make([]float64, len(next))
	eachMove := func(f func(to cloud, source cloud, share float64)) {
		for _, e := range m.graph.Edges() {
			if p := m.probabilities[e.From] * e.Probability; p > 0 {
				f(next[e.To], m.byNode[e.From], p/totals[e.To])
			}
		}
	}
	for _, e := range m.graph.Edges() {
		totals[e.To] += m.probabilities[e.From] * e.Probability
	}
	eachMove(func(to, source cloud, share float64) {
		for a, was := range from {
			to.mean[a] += share * source.mean[was]
		}
	})
	eachMove(func(to, source cloud, share float64) {
		for a, i := range from {
			for b, j := range from {
				to.covariance[a][b] += share * (source.covariance[i][j] + (source.mean[i]-to.mean[a])*(source.mean[j]-to.mean[b]))
			}
		}
	})
}

// emit adds the columns that a factor explains.
func (m *moments) emit(c cloud, f factor, state int) {
	fields := m.fields[f.fields.start:f.fields.end]
	places, values := make([]int, len(fields)), make([]float64, len(fields))
	for k, field := range fields {
		if places[k] = len(m.origin) + field.column; field.Lag > 0 {
			places[k] = field.inPast
		}
		values[k] = c.mean[places[k]]
	}
	for k, y := range places {
		if fields[k].Given {
			continue
		}
		c.mean[y], c.covariance[y][y] = math.NaN(), math.NaN()
		parts := marginalsOf(f.Density, k, append(make([]float64, state), 1), values)
		if parts != nil && !parts[0].Circular {
			c.set(y, parts, fields, places)
		}
		for j, other := range places[:k] { // marginals do not say how those go together
			if !fields[j].Given {
				c.covariance[y][other], c.covariance[other][y] = math.NaN(), math.NaN()
			}
		}
	}
}

// set makes y a mixture of parts, each its mean plus Σ slope·(value - its mean) plus noise of its own.
func (c cloud) set(y int, parts []Marginal, fields []field, places []int) {
	whole := mixed(parts)
	with, variance := make([]float64, len(c.mean)), whole.SD*whole.SD
	for _, part := range parts {
		for k, x := range places {
			switch {
			case !fields[k].Given || c.covariance[x][x] == 0:
			case part.Slopes == nil:
				return
			default:
				floats.AddScaled(with, part.Weight*part.Slopes[k], c.covariance[x])
				for j, other := range places {
					if fields[j].Given {
						variance += part.Weight * part.Slopes[k] * part.Slopes[j] * c.covariance[x][other]
					}
				}
			}
		}
	}
	c.mean[y], with[y] = whole.Mean, variance
	for x, covariance := range with {
		c.covariance[y][x], c.covariance[x][y] = covariance, covariance
	}
}

// of returns a column's mean and SD in the current row.
func (m *moments) of(column int) (mean, sd float64) {
	var parts []Marginal
	for node, c := range m.byNode {
		if y := len(m.origin) + column; m.probabilities[node] > 0 {
			parts = append(parts, Marginal{Weight: m.probabilities[node], Mean: c.mean[y], SD: math.Sqrt(c.covariance[y][y])})
		}
	}
	whole := mixed(parts)
	return whole.Mean, whole.SD
}
