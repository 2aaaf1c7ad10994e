package trellis

import (
	"math"
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
)

// careful is the recursion in wide numbers, for one hard piece. It is many times slower than the
// lanes, and accurate for any input.
type careful struct {
	*walker
	maximizes     bool
	prior, latest vector
	terms         []term // of the tile's densities; the slice keeps spare ones past its length

	priorScale, latestScale scale  // what the vectors have been divided by
	alphas                  vector // latest at each row, when smoothing
}

// A scale is factor·e^log.
type scale struct {
	factor wide
	log    Sum
}

// A term is a factor of the densities: mantissas·e^(unit·exponents + offsets).
type term struct {
	mantissas, exponents kernel.Matrix
	offsets              [maxSteps]float64
	values               buffer
}

func (a *careful) begin(w *walker, b batch, dir direction) *careful {
	w.begin(b, dir)
	a.walker, a.maximizes, a.latestScale = w, false, scale{factor: one}
	a.prior, a.latest = resized(a.prior, w.graph.nodes), resized(a.latest, w.graph.nodes)
	clear(a.latest)
	if dir == forward {
		b[0].impossibleAt = -1
	}
	return a
}

// beginBest is begin for Viterbi.
func (a *careful) beginBest(w *walker, b batch) *careful {
	a.begin(w, b, forward).maximizes = true
	w.from = resized(w.from, b[0].rows()*w.planeSize())
	return a
}

func (a *careful) spent() bool { return false }

// load keeps the terms apart, as one column's outlier would swamp the others in a sum of logs.
func (a *careful) load() {
	a.terms = a.terms[:0]
	a.reader.LogTerms(a.nextTerm)
	for k := range a.terms {
		t := &a.terms[k]
		for i := range a.graph.nodes {
			logs, exponents := t.mantissas.Row(i), t.exponents.Row(i)
			for step, x := range logs[:a.tile.steps] {
				logs[step], exponents[step] = splitLog(x)
			}
		}
		kernel.Exp(t.mantissas, t.offsets[:], -2*unit)
	}
}

func (a *careful) nextTerm() kernel.Matrix {
	a.terms = slices.Grow(a.terms, 1)[:len(a.terms)+1]
	t, size := &a.terms[len(a.terms)-1], a.tileSize()
	values := t.values.take(2 * size)
	t.mantissas, t.exponents = a.tileMatrix(values), a.tileMatrix(values[size:])
	return t.mantissas
}

func (a *careful) mix() { a.mixInto(a.dir.nth(0, a.tile.steps)) }

func (a *careful) advance() { a.takeSteps(a.weigh) }

func (a *careful) takeSteps(weigh func(step int)) {
	for k := range a.tile.steps {
		step := a.dir.nth(k, a.tile.steps)
		if k > 0 {
			a.mixInto(step)
		}
		weigh(step)
	}
}

func (a *careful) mixInto(step int) {
	a.priorScale = a.latestScale
	if !a.maximizes {
		a.graph.mixWide(a.prior, a.latest, a.dir)
		return
	}
	from := a.from[(a.tile.step+step)*a.planeSize():][:a.graph.nodes]
	clear(from)
	clear(a.prior)
	for k, weight := range a.graph.wideWeights() {
		e := a.graph.edges[k]
		if score := a.latest[e.From].times(weight); score.exceeds(a.prior[e.To], tie) {
			a.prior[e.To], from[e.To] = score.normalized(), int32(e.From)
		}
	}
}

func (g *Graph) mixWide(prior, latest vector, dir direction) {
	clear(prior)
	for k, weight := range g.wideWeights() {
		source, target := g.edges[k].ends(dir)
		prior[target] = prior[target].plus(latest[source].times(weight))
	}
	for i, x := range prior {
		prior[i] = x.normalized()
	}
}

func (a *careful) enter(lane int) { copy(a.prior, a.entry(lane)) }

func (a *careful) rescale() {}

func (a *careful) weigh(step int) {
	from := a.prior
	for k := range a.terms {
		t := &a.terms[k]
		possible, enormous := false, false
		for i, x := range from {
			at := i*t.mantissas.Stride + step
			x.m *= t.mantissas.Values[at]
			if exponent := t.exponents.Values[at]; math.Abs(exponent) <= nearest {
				x.near += exponent
			} else {
				x, enormous = x.times(wide{m: 1, far: exponent}), true
			}
			a.latest[i], possible = x.normalized(), possible || x.m != 0
		}
		if p := a.batch[0]; !possible && a.dir == forward && p.impossibleAt < 0 {
			p.impossibleAt = a.starts[0] + step
		}
		if possible && enormous { // take it out of the best node, before another is added to it
			best := a.latest[a.latest.best()]
			a.latest.divide(best)
			a.latestScale.factor = a.latestScale.factor.times(best).normalized()
		}
		a.latestScale.log.Add(t.offsets[step])
		from = a.latest
	}
}

func (a *careful) unload(low, high int) {
	if low == high {
		return
	}
	p := a.batch[0]
	left, by := a.latest, a.latestScale
	if p.exit(a.dir) != nil {
		left, by = a.prior, a.priorScale
	}
	total := left.sum()
	if a.maximizes {
		total = left[left.best()]
	}
	if s := p.exit(a.dir); s != nil {
		if s.found[a.dir] = nil; total.m != 0 {
			s.found[a.dir] = append(vector(nil), left...)
			s.found[a.dir].divide(total)
		}
	}
	if a.dir == forward {
		p.logProbability = total.times(by.factor).log() + by.log.Value()
	}
}
