package main

import (
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
)

// The town has blocks of 100 by 40 meters, and a park in the middle.
//
//	A---B---C---D---E
//	F---G---H---I---J
//	K---L       N---O
//	P---Q---R---S---T
var streets = []string{"ABCDE", "FGHIJ", "KL", "NO", "PQRST", "AFKP", "BGLQ", "CH", "DINS", "EJOT"}

// A point is meters east, and meters south as its imaginary part.
type point = complex128

type crossing byte

func (c crossing) place() point { return complex(100*float64((c-'A')%5), 40*float64((c-'A')/5)) }

// A segment is one direction of the road between two neighboring crossings.
type segment struct{ from, to crossing }

func segments() (all []segment) {
	for _, street := range streets {
		for k := range len(street) - 1 {
			a, b := crossing(street[k]), crossing(street[k+1])
			all = append(all, segment{a, b}, segment{b, a})
		}
	}
	return all
}

func (s segment) reversed() segment { return segment{s.to, s.from} }

// leadsTo allows no U-turn.
func (s segment) leadsTo(next segment) bool { return next.from == s.to && next != s.reversed() }

func (s segment) length() float64 { return cmplx.Abs(s.to.place() - s.from.place()) }

func (s segment) heading() point { return (s.to.place() - s.from.place()) / complex(s.length(), 0) }

func (s segment) at(meters float64) point { return s.from.place() + complex(meters, 0)*s.heading() }

// along returns how far along the segment is its nearest point to p.
func (s segment) along(p point) float64 {
	return min(max(real((p-s.from.place())/s.heading()), 0), s.length())
}

func (s segment) distance(p point) float64 { return cmplx.Abs(p - s.at(s.along(p))) }

// drive turns at random, and returns each GPS fix with the segment on which it was taken.
func drive(roads []segment, count int, seed uint64) (fixes []point, truth []segment) {
	r := rand.New(rand.NewPCG(seed, 0))
	on, meters := roads[0], 0.0
	for range count {
		if meters += step * (0.5 + r.Float64()/2); meters > on.length() {
			turns := slices.DeleteFunc(slices.Clone(roads), func(next segment) bool { return !on.leadsTo(next) })
			on, meters = turns[r.IntN(len(turns))], meters-on.length()
		}
		fixes = append(fixes, on.at(meters)+noise*complex(r.NormFloat64(), r.NormFloat64()))
		truth = append(truth, on)
	}
	return fixes, truth
}

// route names the crossings in the order in which they are passed.
func route(path []segment) string {
	names := []string{string(path[0].from)}
	for _, s := range slices.Compact(slices.Clone(path)) {
		names = append(names, string(s.to))
	}
	return strings.Join(names, " ")
}
