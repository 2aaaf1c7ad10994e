package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/simplex"
)

// smoothed gives priors to the probabilities that must not be counted as 0, and have none yet: all of them
// if there are labels, and the emissions' in a class. The guide stands in for missing labels.
func (t *trainer) smoothed(ctx context.Context, m, guide *hmm.Model) (*hmm.Model, error) {
	if t.Labels == "" && !t.inClass {
		return m, nil
	}
	parameters := m.Parameters()
	lacksPrior := func(p hmm.Parameter) bool {
		given := slices.ContainsFunc(namesOf(p), func(name string) bool { _, ok := t.Priors[name]; return ok })
		return p.TakesPrior && p.Weight == 0 && !given && (t.Labels != "" || !ofChain(p))
	}
	var lower [][]float64
	weight := 1.0
	if slices.ContainsFunc(parameters, func(p hmm.Parameter) bool { return p.ByPair && ofChain(p) && lacksPrior(p) }) {
		paths, err := t.examplePaths(ctx, guide)
		if err != nil {
			return nil, err
		}
		lower, weight = interpolation(paths, len(m.States()))
	}
	for k, p := range parameters {
		switch own := &parameters[k]; {
		case !lacksPrior(p):
		case p.Name == "rate":
			own.Weight, own.Center = t.ratePrior(p)
		case p.Domain != hmm.Probabilities:
		case lower != nil && ofChain(p) && !isStart(p):
			own.Weight, own.Center = weight, slices.Repeat(lower, len(p.Values)/len(lower))
		default:
			own.Weight, own.Center = 1, even(p.Values)
		}
	}
	return m.WithParameters(parameters)
}

// ratePrior is none, unless a state or a class has only counts of 0. That then gets one more row, of half a count,
// and each other state one of its own mean.
func (t *trainer) ratePrior(p hmm.Parameter) (weight float64, center [][]float64) {
	column, _ := t.data.Column(hmm.Field{Column: p.Column}) // the model has read it
	sums, rows := make([]float64, len(p.Values)), make([]float64, len(p.Values))
	for row, x := range column.Numbers() {
		for i := 0; i < len(sums) && !math.IsNaN(x); i++ {
			if t.labels.known == 0 || p.Shared || t.labels.states[row] == int32(i) {
				sums[i], rows[i] = sums[i]+x, rows[i]+1
			}
		}
	}
	for i, sum := range sums {
		if center = append(center, []float64{0.5}); sum > 0 {
			center[i][0] = sum / rows[i]
		} else if rows[i] > 0 {
			weight = 1
		}
	}
	return weight, center
}

// even spreads 1 over the outcomes that each row allows.
func even(rows [][]float64) [][]float64 {
	shares := simplex.Like(rows)
	for i, row := range shares {
		share := 1 / float64(simplex.Free(rows[i])+1)
		for k := range row {
			row[k] = share
		}
	}
	return shares
}

// interpolation returns the paths' first-order transitions, and the moves that those should count as in
//
//	P(k | i, j) = (count(i, j, k) + weight · P(k | j)) / (count(i, j) + weight)
//
// That is the weight under which each move is best foretold by all others.
func interpolation(paths []hmm.Path, states int) (lower [][]float64, weight float64) {
	pairs, triples := simplex.Zeros(states, states), simplex.Zeros(states*states, states)
	for _, path := range paths {
		for t := 1; t < len(path.States); t++ {
			j, k := int(path.States[t-1]), path.States[t]
			if pairs[j][k]++; t > 1 {
				triples[int(path.States[t-2])*states+j][k]++
			}
		}
	}
	totals := make([]float64, states)
	for j, row := range pairs {
		for k := range row {
			row[k] += 1 / float64(states)
			totals[j] += row[k]
		}
		probabilities, _ := simplex.Estimate(row, nil)
		lower = append(lower, probabilities)
	}
	best := math.Inf(-1)
	for w := 1.0; w < 1e6; w *= math.Sqrt2 {
		log := 0.0
		for pair, row := range triples {
			j, total := pair%states, floats.Sum(row)
			for k, count := range row {
				if count > 0 {
					log += count * math.Log((count-1+w*(pairs[j][k]-1)/(totals[j]-1))/(total-1+w))
				}
			}
		}
		if log > best {
			best, weight = log, w
		}
	}
	return lower, weight
}
