package emit

import (
	"fmt"
	"math"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/kernel"
)

// A support is the values that a family, or one of its parameters, can have.
type support struct {
	least, most float64
	whole       bool
	words       string
}

// Within these bounds no product of a value and a weight overflows.
var (
	positives     = support{least: 5e-324, most: 1e140, words: "a number above 0 and up to 1e140"}
	scales        = support{least: 1e-140, most: 1e140, words: "from 1e-140 to 1e140"}
	reals         = support{least: -1e140, most: 1e140, words: "a number up to ±1e140"}
	shapes        = support{least: 1e-12, most: 1e9, words: "from 1e-12 to 1e9"}
	probabilities = support{least: 0, most: 1, words: "from 0 to 1"}
	tokenCounts   = support{least: 0, most: 1e15, words: "from 0 to 1e15"}
	// Beyond these, log Γ loses more than 1e-5 to rounding.
	counts = support{least: 0, most: 1e9, whole: true, words: "a whole number from 0 to 1e9"}
)

func (s support) asRange() kernel.Range {
	return kernel.Range{Least: s.least, Most: s.most, Whole: s.whole}
}

func (s support) has(x float64) bool { return s.asRange().Has(x) }

func (s support) clamp(x float64) float64 { return min(max(x, s.least), s.most) }

// checkEach checks a parameter's values.
func (s support) checkEach(part string, values []float64, states int) error {
	return checkEach(part, values, states, s.words, s.has)
}

// check says why a value of the data does not suit a family.
func (s support) check(family string, x float64) error {
	if s.has(x) {
		return nil
	}
	return fmt.Errorf("%v is not %s, as the family %s needs", x, s.words, family)
}

func (s support) hasAll(values []float64) bool {
	if len(values) > 0 && !s.has(values[0]) {
		return false
	}
	outside, _ := s.asRange().Outside(values)
	return outside == 0
}

// admits is hasAll for values that may be missing.
func (s support) admits(values []float64) bool {
	_, refused := s.asRange().Outside(values)
	return refused == 0
}

// refuse makes the rows impossible in which a column has a value outside the support.
func (s support) refuse(b *hmm.Block, states int, column []float64) {
	if s.admits(column) {
		return
	}
	for t, x := range column {
		if !s.has(x) && !math.IsNaN(x) {
			refuseRow(b, states, t)
		}
	}
}

func refuseRow(b *hmm.Block, states, t int) {
	for i := range states {
		b.State(i)[t] = math.Inf(-1)
	}
}
