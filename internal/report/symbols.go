package report

import (
	"cmp"
	"slices"

	"github.com/trellis-go/hmm"
)

// symbols are the commonest of a column, and then one that stands for all others if there are any.
type symbols struct {
	names   []string
	inModel []int // the code of each but that last
	codes   []int32
	shownAs []int // by code, from -1 for a missing one, which is shown as -1
}

const mostSymbols = 8

func commonest(m *hmm.Model, c hmm.Column) (s symbols) {
	all, codes := c.Codes()
	rows := make([]int, 1+len(all))
	for _, code := range codes {
		rows[1+code]++
	}
	var shown []int
	for code, count := range rows[1:] {
		if count > 0 {
			shown = append(shown, code)
		}
	}
	hasOthers := len(shown) > mostSymbols
	if hasOthers {
		slices.SortStableFunc(shown, func(a, b int) int { return cmp.Compare(rows[1+b], rows[1+a]) })
		shown = shown[:mostSymbols-1]
	}
	s.codes, s.shownAs = codes, append([]int{-1}, slices.Repeat([]int{len(shown)}, len(all))...)
	for k, code := range shown {
		own, _ := m.Code(c.Name(), all[code]) // the model has scored it
		s.names, s.inModel, s.shownAs[1+code] = append(s.names, brief(all[code])), append(s.inModel, int(own)), k
	}
	if hasOthers || len(shown) == 0 {
		s.names = append(s.names, "other")
	}
	return s
}

func (s *symbols) at(row int) int { return s.shownAs[1+s.codes[row]] }
