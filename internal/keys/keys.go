// Package keys reads a column of labels or classes.
package keys

import (
	"fmt"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/respell"
)

// Of returns a column's keys in order, and each row's index among them or -1. It takes 1.0 for 1, as pandas saves
// a column with gaps. Errors call the keys by the noun.
func Of(d *hmm.Data, column, noun string, limit int) (names []string, byRow []int32, _ error) {
	c, err := d.Column(hmm.Field{Column: column, Symbolic: true})
	if err != nil {
		return nil, nil, err
	}
	names, byRow = c.Sorted().Codes()
	switch names, byRow = hmm.Coded(column, respell.Unify(names), byRow).Sorted().Codes(); {
	case len(names) == 0:
		return nil, nil, &hmm.DataError{Column: column, Row: -1, Cause: "has no " + noun}
	case len(names) > limit:
		return nil, nil, &hmm.DataError{Column: column, Row: -1, Cause: fmt.Sprintf("has %d different %s, and the limit is %d", len(names), noun, limit)}
	}
	return names, byRow, nil
}
