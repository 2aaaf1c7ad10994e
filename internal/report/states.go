package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
)

// A state is one of the model's, or all those that there is no room for.
type state struct {
	Name   string `json:"name"`
	Colour string `json:"colour"`
	Rows   int    `json:"rows"` // on the best paths
	index  int    // in the model; -1 for the rest
}

// chooseStates keeps those that have the most rows.
func (s *study) chooseStates() {
	names := s.Model.States()
	rows, shown := make([]int, len(names)), kernel.Multiples(nil, len(names), 1)
	for _, path := range s.paths {
		for _, i := range path.States {
			rows[i]++
		}
	}
	if len(shown) > MaxStates {
		slices.SortStableFunc(shown, func(a, b int) int { return cmp.Compare(rows[b], rows[a]) })
		shown = slices.Sorted(slices.Values(shown[:MaxStates-1]))
	}
	s.shownAs = slices.Repeat([]uint8{uint8(len(shown))}, len(names))
	for k, i := range shown {
		s.states, s.shownAs[i] = append(s.states, state{brief(names[i]), colourOf(k, len(shown)), 0, i}), uint8(k)
	}
	if len(shown) < len(names) {
		s.states = append(s.states, state{fmt.Sprint(len(names)-len(shown), " others"), "#999999", 0, -1})
	}
	for i, count := range rows {
		s.states[s.shownAs[i]].Rows += count
	}
	s.path = make([]uint8, 0, s.Data.Rows())
	for _, path := range s.paths {
		for _, i := range path.States {
			s.path = append(s.path, s.shownAs[i])
		}
	}
}

// own returns the states that are the model's.
func (s *study) own() []state {
	return slices.DeleteFunc(slices.Clone(s.states), func(st state) bool { return st.index < 0 })
}

// Okabe and Ito's colours can be told apart with each common kind of colour blindness. More cannot, so those are
// steps along viridis, whose order is one of lightness too.
var (
	okabeIto = []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#f0e442"}
	viridis  = [][3]float64{{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {200, 200, 20}}
)

func colourOf(k, states int) string {
	if states <= len(okabeIto) {
		return okabeIto[k]
	}
	at := float64(k) / float64(states-1) * float64(len(viridis)-1)
	low := min(int(at), len(viridis)-2)
	part := func(c int) int {
		return int(math.Round(viridis[low][c] + (at-float64(low))*(viridis[low+1][c]-viridis[low][c])))
	}
	return fmt.Sprintf("#%02x%02x%02x", part(0), part(1), part(2))
}
