package hmm

import (
	"errors"
	"slices"

	"github.com/trellis-go/hmm/internal/simplex"
)

// equilibrium returns the stationary distribution of valid transitions, which it overwrites.
func equilibrium(p [][]float64) ([]float64, error) {
	root, ok := commonDestination(p)
	if !ok {
		return nil, errors.New("the chain has parts that never reach each other, and so no single stationary distribution")
	}
	p[0], p[root] = p[root], p[0]
	for _, row := range p {
		row[0], row[root] = row[root], row[0]
	}

	// The method of Grassmann, Taksar and Heyman takes out one state after another, and sends its
	// traffic straight on. It never subtracts, so a chain that hardly mixes loses no accuracy.
	leaving := make([]float64, len(p))
	for k := len(p) - 1; k > 0; k-- {
		onward := p[k][:k]
		for _, x := range onward {
			leaving[k] += x
		}
		if leaving[k] == 0 {
			return nil, errors.New("the chain mixes too slowly for its stationary distribution to be computed")
		}
		for j := range onward {
			onward[j] /= leaving[k]
		}
		for _, row := range p[:k] {
			if via := row[k]; via > 0 {
				for j, x := range onward {
					row[j] += via * x
				}
			}
		}
	}
	weights := make([]float64, len(p))
	weights[0] = 1
	for k := 1; k < len(p); k++ {
		entering := 0.0
		for i, w := range weights[:k] {
			entering += w * p[i][k]
		}
		// weights[k] is entering/leaving[k], and all are scaled so that none is above 1.
		top := max(entering, leaving[k])
		for i := range weights[:k] {
			weights[i] *= leaving[k] / top
		}
		weights[k] = entering / top
	}
	weights[0], weights[root] = weights[root], weights[0]
	weights, _ = simplex.Estimate(weights, nil)
	return weights, nil
}

// commonDestination returns a state that every state can reach, if there is one. Searching against
// the edges from each state not yet seen, only the last start can be such a state.
func commonDestination(p [][]float64) (root int, ok bool) {
	seen := make([]bool, len(p))
	var visit func(j int)
	visit = func(j int) {
		seen[j] = true
		for i := range p {
			if !seen[i] && p[i][j] > 0 {
				visit(i)
			}
		}
	}
	for j := range p {
		if !seen[j] {
			root = j
			visit(j)
		}
	}
	clear(seen)
	visit(root)
	return root, !slices.Contains(seen, false)
}
