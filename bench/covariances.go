package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

// A mixture of Gaussians has full covariances. One of a single component is that Gaussian.
type mixture struct {
	Weights    [][]float64 // for each state, for each component
	Components []emit.MVGaussian
}

func covariances() error {
	const stateRows = 80_000 // hmmlearn holds a matrix for each row, state and component
	fmt.Print("Our nanoseconds a row, and our speed against hmmlearn.\n\n")
	table := jobTable{scoreJob, emJob}
	table.printHeader("Columns", "Components", "Shape", "States")
	for _, c := range []struct{ columns, components int }{{13, 1}, {1, 3}, {13, 3}} {
		for _, shape := range *shapes {
			for _, n := range states.or(modelStates...) {
				w, err := recipe{family: gaussian, shape: shape, states: n, rows: stateRows / n, columns: c.columns, alter: mixing(c.components)}.draw()
				if err != nil {
					return err
				}
				labels := []string{strconv.Itoa(c.columns), strconv.Itoa(c.components), string(shape), strconv.Itoa(n)}
				if err := table.printRow(labels, func(j job) (string, error) { return besideHmmlearn(w, w, j) }); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// mixing replaces each state's independent columns by so many components, scattered about their means.
func mixing(components int) func(*workload, *rand.Rand) {
	return func(w *workload, r *rand.Rand) {
		w.Mixture = &mixture{}
		for range w.states() {
			weights := shares(r, components, 0.5)
			floats.AddConst(0.5/float64(components), weights) // so that each has enough rows for a covariance
			w.Mixture.Weights = append(w.Mixture.Weights, weights)
		}
		for range components {
			w.Mixture.Components = append(w.Mixture.Components, drawComponent(w, r))
		}
		w.Mean, w.SD = nil, nil
	}
}

func drawComponent(w *workload, r *rand.Rand) emit.MVGaussian {
	g := emit.MVGaussian{Mean: make([][]float64, w.states())}
	for k, means := range w.Mean {
		g.Columns = append(g.Columns, columnName(k))
		for i, mean := range means {
			g.Mean[i] = append(g.Mean[i], mean+r.NormFloat64())
		}
	}
	for range w.states() {
		g.Covariance = append(g.Covariance, drawCovariance(r, len(g.Columns)))
	}
	return g
}

// drawCovariance returns that of columns which share one factor, and each have noise of their own.
func drawCovariance(r *rand.Rand, columns int) (covariance [][]float64) {
	loadings := shares(r, columns, float64(columns)/2)
	for k, loading := range loadings {
		covariance = append(covariance, floats.ScaleTo(make([]float64, columns), loading, loadings))
		covariance[k][k] += 1 + r.Float64()
	}
	return covariance
}

func (m *mixture) emission() hmm.Emission {
	var components []hmm.Emission
	for _, g := range m.Components {
		components = append(components, simplest(g))
	}
	if len(components) == 1 {
		return components[0]
	}
	return emit.Mixture{Weights: m.Weights, Components: components}
}

// simplest returns the family that a user would choose for so many columns.
func simplest(g emit.MVGaussian) hmm.Emission {
	if len(g.Columns) > 1 {
		return g
	}
	one := emit.Gaussian{Column: g.Columns[0], Mean: slices.Concat(g.Mean...)}
	for _, covariance := range g.Covariance {
		one.SD = append(one.SD, math.Sqrt(covariance[0][0]))
	}
	return one
}
