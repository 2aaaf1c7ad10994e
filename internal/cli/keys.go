package cli

import (
	"slices"
	"strings"

	"github.com/trellis-go/hmm"
)

// withKeys adds columns of labels or classes to those that a model reads. An empty name is none.
func withKeys(fields []hmm.Field, columns ...string) ([]hmm.Field, error) {
	for _, column := range columns {
		if slices.ContainsFunc(fields, func(f hmm.Field) bool { return strings.EqualFold(f.Column, column) }) {
			return nil, usagef("the column %q cannot both have the answers and be read by the model", column)
		}
		if column != "" {
			fields = append(fields, hmm.Field{Column: column, Symbolic: true})
		}
	}
	return fields, nil
}
