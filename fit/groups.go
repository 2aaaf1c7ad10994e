package fit

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/simplex"
)

// group puts each of some rows in one of so many groups, in a way that it picks at random.
func (f features) group(rows []int, groups int, r *rand.Rand) []int32 {
	switch r.IntN(8) {
	case 0:
		return byStretches(len(rows), groups, r)
	case 1, 2, 3:
		return byQuantiles(f.view(rows, groups, r)[0], groups, r)
	}
	return byClusters(f.view(rows, groups, r), groups, r)
}

// cuts returns where the range from 0 to 1 is divided into parts: evenly, at random, or so that one is narrow.
func cuts(parts int, r *rand.Rand) []float64 {
	places, kind := make([]float64, parts-1), r.IntN(4)
	for k := range places {
		if places[k] = r.Float64(); kind == 0 {
			places[k] = float64(k+1) / float64(parts)
		}
	}
	if kind == 1 && parts > 1 {
		beside := 0.0
		if parts > 2 {
			beside = places[1]
		}
		places[0] = math.Mod(1+beside+logUniform(r, 0.01, 0.2)*float64(2*r.IntN(2)-1), 1)
	}
	slices.Sort(places)
	return places
}

// byStretches deals out stretches of random lengths.
func byStretches(rows, groups int, r *rand.Rand) []int32 {
	labels, places := make([]int32, rows), cuts(int(logUniform(r, 1, 8)*float64(groups)), r)
	dealt := r.Perm(len(places) + 1)
	for row := range labels {
		labels[row] = int32(dealt[sort.SearchFloat64s(places, float64(row)/float64(rows))] % groups)
	}
	return labels
}

// inTurn divides each sequence's rows into stretches, one for each group in order.
func inTurn(d *hmm.Data, rows []int, groups int, r *rand.Rand) (labels []int32) {
	places := cuts(groups, r)
	for len(rows) > 0 {
		sequence, _ := d.Locate(rows[0])
		_, end := d.Span(sequence)
		n := sort.SearchInts(rows, end)
		for k := range n {
			labels = append(labels, int32(sort.SearchFloat64s(places, (float64(k)+0.5)/float64(n))))
		}
		rows = rows[n:]
	}
	return labels
}

// byQuantiles may give one group both tails.
func byQuantiles(values []float64, groups int, r *rand.Rand) []int32 {
	sample := make([]float64, min(len(values), 512))
	for k := range sample {
		sample[k] = values[k*len(values)/len(sample)]
	}
	slices.Sort(sample)
	bounds, labels := cuts(groups+r.IntN(2), r), make([]int32, len(values))
	for k, place := range bounds {
		bounds[k] = sample[int(place*float64(len(sample)))]
	}
	for row, x := range values {
		labels[row] = int32(sort.SearchFloat64s(bounds, x) % groups)
	}
	return labels
}

// byClusters makes a few rounds of k-means. Its centers start at rows, each drawn by its squared
// distance from those before (Arthur and Vassilvitskii 2007), or only by not being one of them.
func byClusters(dimensions [][]float64, groups int, r *rand.Rand) []int32 {
	rows := len(dimensions[0])
	c := clustering{dimensions, make([]int32, rows), slices.Repeat([]float64{math.Inf(1)}, rows)}
	center, odds, farFirst := make([]float64, len(dimensions)), slices.Repeat([]float64{1}, rows), r.IntN(2) == 0
	for group := 0; group < groups && floats.Max(odds) > 0; group++ {
		row := simplex.NewLottery(odds).Draw(r)
		for k, values := range dimensions {
			center[k] = values[row]
		}
		c.attract(group, center)
		for row, distance := range c.distances {
			if farFirst || distance == 0 {
				odds[row] = distance
			}
		}
	}
	for range r.IntN(4) {
		c.recenter(groups)
	}
	return c.labels
}

type clustering struct {
	dimensions [][]float64
	labels     []int32
	distances  []float64 // squared, from each row's center
}

// attract gives a group the rows that are nearer to its center than to their own.
func (c clustering) attract(group int, center []float64) {
	for row, nearest := range c.distances {
		distance := 0.0
		for k, values := range c.dimensions {
			distance += (values[row] - center[k]) * (values[row] - center[k])
		}
		if distance < nearest {
			c.labels[row], c.distances[row] = int32(group), distance
		}
	}
}

func (c clustering) recenter(groups int) {
	sizes, centers := make([]float64, groups), simplex.Zeros(groups, len(c.dimensions))
	for row, group := range c.labels {
		sizes[group]++
		for k, values := range c.dimensions {
			centers[group][k] += values[row]
		}
		c.distances[row] = math.Inf(1)
	}
	for group, center := range centers {
		if sizes[group] > 0 {
			floats.Scale(1/sizes[group], center)
			c.attract(group, center)
		}
	}
}
