package report

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/internal/simplex"
)

// A chainPlot is a diagram or, for more states than that has room for, a heat map.
type chainPlot struct {
	Note   string
	Nodes  []node
	Arrows []arrow
	Box    string // the diagram's bounds
	Width  float64
	Heat   [][]heat // by the states that are shown
}

type node struct {
	state
	X, Y        float64
	Label, Stay string
}

type arrow struct {
	Path, Colour, Label, Title string
	Width, X, Y                float64
}

type heat struct {
	Title   string
	Opacity float64
}

// moves returns those among the states that are shown.
func (s *study) moves() (moves [][]float64, note string) {
	chain, n := s.chain, len(s.states)
	moves = simplex.Zeros(n, n)
	switch chain.(type) {
	case hmm.SecondOrder:
		for _, path := range s.paths {
			for t := 1; t < len(path.States); t++ {
				moves[s.shownAs[path.States[t-1]]][s.shownAs[path.States[t]]]++
			}
		}
		for i, row := range moves {
			moves[i], _ = simplex.Estimate(row, row)
		}
		return moves, "A move depends on the last two states, so these are the shares of the moves on the best path."
	case hmm.Logit:
		note = "The moves depend on covariates. Here, and for the stays, each is at its center."
	case hmm.SemiMarkov:
		note = "Stays have lengths of their own, so these say only where a stay leads."
	}
	_, chances := display.PartsOf(chain, len(s.shownAs))
	for i, st := range s.own() {
		for _, c := range chances[st.index] {
			moves[i][s.shownAs[c.Outcome]] += c.Probability
		}
	}
	return moves, note
}

func (s *study) chainPlot() (p chainPlot) {
	const mostInDiagram, decades = 5, 6
	moves, note := s.moves()
	if p.Note = note; len(moves) <= mostInDiagram {
		p.draw(s.states, moves)
		return p
	}
	for i, from := range s.own() {
		p.Heat = append(p.Heat, make([]heat, len(moves)))
		for j, x := range moves[i] {
			if x > 0 {
				p.Heat[i][j] = heat{fmt.Sprintf("%s to %s: %s", shortened(from.Name, 12), shortened(s.states[j].Name, 12), display.Probability(x)), hundredths(max(1+math.Log10(x)/decades, 0.08))}
			}
		}
	}
	return p
}

// draw sets the states in a ring, and bends each arrow to its left so that it misses the one back.
func (p *chainPlot) draw(states []state, moves [][]float64) {
	const radius, bend, least = 40, 0.16, 1e-9
	n := len(states)
	ring, places, top, bottom := []float64{0, 0, 130, 140, 160, 175}[n], make([]complex128, n), 0.0, 0.0
	for i, st := range states {
		if places[i] = cmplx.Rect(ring, math.Pi+2*math.Pi*float64(i)/float64(n)); n > 2 {
			places[i] *= cmplx.Rect(1, math.Pi/2-math.Pi/float64(n))
		}
		p.Nodes = append(p.Nodes, node{state: st, X: hundredths(real(places[i])), Y: hundredths(imag(places[i])), Label: shortened(st.Name, 9)})
		if top, bottom = min(top, imag(places[i])), max(bottom, imag(places[i])); moves[i][i] >= least {
			p.Nodes[i].Stay = display.Probability(moves[i][i])
		}
	}
	p.Width = 1.2 * (2*ring + 2.4*radius)
	p.Box = fmt.Sprintf("%.0f %.0f %.0f %.0f", -ring-1.2*radius, top-1.4*radius, 2*ring+2.4*radius, bottom-top+2.8*radius)
	unit := func(z complex128) complex128 { return z / complex(cmplx.Abs(z), 0) }
	for i, row := range moves {
		for j, x := range row {
			if i == j || x < least {
				continue
			}
			control := (places[i]+places[j])/2 + (places[j]-places[i])*complex(0, -bend)
			from, to := places[i]+(radius+3)*unit(control-places[i]), places[j]+(radius+12)*unit(control-places[j])
			label := 0.36*from + 0.48*control + 0.16*to // two fifths of the way
			p.Arrows = append(p.Arrows, arrow{
				Path:   fmt.Sprintf("M%.1f %.1fQ%.1f %.1f %.1f %.1f", real(from), imag(from), real(control), imag(control), real(to), imag(to)),
				Colour: states[i].Colour, Label: display.Probability(x), Title: states[i].Name + " to " + states[j].Name,
				Width: hundredths(1 + 4*math.Sqrt(x)), X: hundredths(real(label)), Y: hundredths(imag(label)),
			})
		}
	}
}

func hundredths(x float64) float64 { return math.Round(100*x) / 100 }
