package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

// alongPath scores the rows together with a list of states, which runs through all sequences.
func (s *scorer) alongPath(ctx context.Context, t *table.Table, list string) error {
	states, err := readStates(ctx, list, s.model.States())
	if err != nil {
		return err
	}
	if len(states) != t.Data.Rows() {
		return fmt.Errorf("--path has %s, but the data has %s", count(len(states), "state"), count(t.Data.Rows(), "row"))
	}
	paths := make([]hmm.Path, t.Data.Len())
	for k := range paths {
		start, end := t.Data.Span(k)
		paths[k].States = states[start:end]
	}
	scores, err := s.model.ScorePaths(ctx, t.Data, paths)
	for k := 0; k < len(scores) && err == nil; k++ {
		score := hmm.Score{Length: len(paths[k].States), LogLikelihood: scores[k].LogJoint, ImpossibleAt: scores[k].ImpossibleAt}
		err = s.write(t.Sequences[k].Name, score, namedLog{"log_path", scores[k].LogPath}, namedLog{"log_given_path", scores[k].LogGivenPath})
	}
	return t.Explain(err)
}

// readStates reads a list as --obs does. Where no name is a number, a state's number from 1 will do.
func readStates(ctx context.Context, list string, names []string) ([]int32, error) {
	field := hmm.Field{Column: "state", Symbolic: true, Symbols: slices.Clone(names)}
	if !slices.ContainsFunc(names, func(name string) bool { return strings.Trim(name, "0123456789") == "" }) {
		for i := range names {
			field.Symbols = append(field.Symbols, strconv.Itoa(i+1))
		}
	}
	t, err := table.Read(ctx, table.Options{Fields: []hmm.Field{field}, UnknownMissing: true}, table.List("--path", list))
	if err != nil {
		return nil, errors.New("--path is a list of states, such as " + names[0] + "," + names[len(names)-1])
	}
	_, codes := t.Data.Columns()[0].Codes()
	for position, code := range codes {
		if code < 0 {
			return nil, fmt.Errorf("--path, position %d: the model has no such state; its first are %q", position+1, names[:min(len(names), 8)])
		}
		codes[position] %= int32(len(names))
	}
	return codes, nil
}
