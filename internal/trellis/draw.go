package trellis

import (
	"iter"
	"math"
	"math/rand/v2"
)

// DrawPaths yields, from a table of α, k paths of the sequence that has the rows from first up to
// end. Each is drawn from the posterior, backward, and comes with the log of its probability in it.
func (t *Table) DrawPaths(first, end, k int, seed, stream uint64) iter.Seq2[[]int32, float64] {
	return func(yield func([]int32, float64) bool) {
		d := drawer{t.newTracer(first, end), rand.NewPCG(seed, stream)}
		d.judge = t.likeliest
		for range k {
			if !yield(d.draw()) {
				return
			}
		}
	}
}

// likeliest notes the best source's probability.
func (t *Table) likeliest(row, node int) choice {
	best, top := t.best(row, node)
	return choice{made: true, best: int32(best), mark: top.Over(t.total(row, node))}
}

type drawer struct {
	*tracer
	random *rand.PCG
}

func (d *drawer) draw() ([]int32, float64) {
	var log Sum
	path, product := make([]int32, d.rows), 1.0
	for position, node := d.rows-1, -1; position >= 0; position-- {
		c, u := d.choose(position, node), float64(d.random.Uint64()>>11)*0x1p-53
		source, probability := int(c.best), c.mark
		if u >= probability {
			source, probability = d.drawOther(position, node, c, u-probability)
		}
		if product *= probability; product < 0x1p-500 {
			log.Add(math.Log(product))
			product = 1
		}
		path[position], node = int32(source), source
	}
	log.Add(math.Log(product))
	return path, log.Value()
}

// drawOther returns the source at which the probabilities of all but the best add up to more than u.
// It returns the best if rounding leaves them short.
func (d *drawer) drawOther(position, node int, c *choice, u float64) (int, float64) {
	total := d.total(d.first+position, node)
	for source, x := range d.offers(d.first+position, node) {
		if source != int(c.best) {
			probability := x.Normalized().Over(total)
			if u -= probability; u < 0 {
				return source, probability
			}
		}
	}
	return int(c.best), c.mark
}
