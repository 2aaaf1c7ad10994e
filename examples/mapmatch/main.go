// Mapmatch finds the roads that a car took from its noisy GPS fixes, after Newson and Krumm, "Hidden
// Markov Map Matching Through Noise and Sparseness" (2009).
//
//	go run ./examples/mapmatch
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"slices"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/emit"
)

// In meters.
const (
	noise  = 12 // the SD of a fix in each direction
	step   = 40 // the most that the car goes between fixes: no more than the shortest segment
	detour = 20 // how much the way by road typically differs from the straight line between fixes
)

func main() {
	roads := segments()
	fixes, truth := drive(roads, 60, 1)
	matched, err := match(roads, fixes)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("Driven: ", route(truth))
	fmt.Println("Matched:", route(matched))
	fmt.Printf("Fixes on the right segment: %.0f%% when matched, %.0f%% when snapped to the nearest road\n",
		100*shareRight(matched, truth), 100*shareRight(snap(roads, fixes), truth))
}

// match returns the most probable segment of each fix. The segments are the model's states.
func match(roads []segment, fixes []point) (path []segment, err error) {
	var east, south []float64
	logs := make([][]float64, len(fixes))
	for t, fix := range fixes {
		east, south = append(east, real(fix)), append(south, imag(fix))
		for _, s := range roads {
			z := s.distance(fix) / noise
			logs[t] = append(logs[t], -z*z/2)
		}
	}
	emission, columns := emit.LogLikelihoods(logs)
	model, err := hmm.New(hmm.Varying{
		Chain:  moves(roads),
		Fields: []hmm.Field{{Column: "east", Lag: 1}, {Column: "south", Lag: 1}, {Column: "east"}, {Column: "south"}},
		LogWeight: func(row []float64, from, to int) float64 {
			last, fix := complex(row[0], row[1]), complex(row[2], row[3])
			byRoad := roads[to].along(fix) - roads[from].along(last)
			if to != from {
				byRoad += roads[from].length()
			}
			return -math.Abs(byRoad-cmplx.Abs(fix-last)) / detour
		},
	}, emission)
	if err != nil {
		return nil, err
	}
	data := hmm.Sequence(append(columns, hmm.Numbers("east", east...), hmm.Numbers("south", south...))...)
	best, err := model.Viterbi(context.Background(), data)
	if err != nil {
		return nil, err
	}
	for _, state := range best[0].States {
		path = append(path, roads[state])
	}
	return path, nil
}

// moves lets the car start anywhere, and then stay on its segment or take any that it leads to.
func moves(roads []segment) hmm.Sparse {
	chain := hmm.Sparse{Start: slices.Repeat([]float64{1 / float64(len(roads))}, len(roads))}
	for from, s := range roads {
		var targets []int
		for to, next := range roads {
			if next == s || s.leadsTo(next) {
				targets = append(targets, to)
			}
		}
		for _, to := range targets {
			chain.Edges = append(chain.Edges, hmm.Edge{From: from, To: to, Probability: 1 / float64(len(targets))})
		}
	}
	return chain
}

func snap(roads []segment, fixes []point) (path []segment) {
	for _, fix := range fixes {
		path = append(path, slices.MinFunc(roads, func(a, b segment) int { return cmp.Compare(a.distance(fix), b.distance(fix)) }))
	}
	return path
}

// shareRight accepts either direction, since snapping cannot tell them apart.
func shareRight(path, truth []segment) float64 {
	right := 0
	for t, s := range path {
		if s == truth[t] || s == truth[t].reversed() {
			right++
		}
	}
	return float64(right) / float64(len(path))
}
