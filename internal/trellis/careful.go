package trellis

import (
	"math"

	"github.com/trellis-go/hmm/internal/kernel"
)

// careful is the recursion in wide numbers, for one hard piece. It is many times slower than the
// lanes, and accurate for any input.
type careful struct {
	*walker
	maximizes     bool
	prior, latest vector
	factors       []kernel.Matrix // the logs of the tile's densities

	// What the vectors have been divided by.
	priorScale, latestScale wide
	alphas                  vector // latest at each row, when smoothing
}

func (a *careful) begin(w *walker, b batch, dir direction) *careful {
	w.begin(b, dir)
	a.walker, a.maximizes, a.latestScale = w, false, one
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

// load keeps the factors apart, as one column's outlier would swamp the others in a sum of logs.
func (a *careful) load() {
	size := a.tileSize()
	a.factors = resized(a.factors, a.reader.Factors())
	values := a.densityValues.take(len(a.factors) * size)
	for f := range a.factors {
		a.factors[f] = a.tileMatrix(values[f*size:])
		a.reader.LogFactor(a.factors[f], f)
	}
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
	copy(a.latest, a.prior)
	for _, logs := range a.factors {
		possible, enormous := false, false
		for i, x := range a.latest {
			log := logs.Values[i*logs.Stride+step]
			if !(log <= -leastLog) { // NaN or +Inf is no density
				log = math.Inf(-1)
			}
			density := wideExp(log)
			a.latest[i] = x.times(density).normalized()
			possible, enormous = possible || a.latest[i].m != 0, enormous || density.far != 0
		}
		if p := a.batch[0]; !possible && a.dir == forward && p.impossibleAt < 0 {
			p.impossibleAt = a.starts[0] + step
		}
		if possible && enormous { // take it out of the best node, before another is added to it
			best := a.latest[a.latest.best()]
			a.latest.divide(best)
			a.latestScale = a.latestScale.times(best).normalized()
		}
	}
}

func (a *careful) unload(low, high int) {
	if low == high {
		return
	}
	p := a.batch[0]
	left, scale := a.latest, a.latestScale
	if p.exit(a.dir) != nil {
		left, scale = a.prior, a.priorScale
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
		p.logProbability = total.times(scale).log()
	}
}
