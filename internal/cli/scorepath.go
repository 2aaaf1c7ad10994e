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

// readStates reads a list as --obs does, in brackets too. Where no name is a number, a state's
// number from 1 will do.
func readStates(ctx context.Context, list string, names []string) ([]int32, error) {
	if !strings.ContainsAny(strings.Join(names, ""), "()[]") {
		list = strings.Trim(list, "()[] ")
	}
	isNumber := func(name string) bool {
		_, err := strconv.ParseFloat(name, 64)
		return err == nil
	}
	if strings.Trim(list, "0123456789,， ") == "" && !slices.ContainsFunc(names, isNumber) {
		names = slices.Clone(names)
		for i := range names {
			names[i] = strconv.Itoa(i + 1)
		}
	}
	field := hmm.Field{Column: "state", Symbolic: true, Symbols: names}
	t, err := table.Read(ctx, table.Options{Fields: []hmm.Field{field}}, table.List("--path", list))
	if err != nil {
		return nil, errors.New(err.Error()) // without its cause, whose hint is about data
	}
	_, codes := t.Data.Columns()[0].Codes()
	if position := slices.Index(codes, -1); position >= 0 {
		return nil, fmt.Errorf("--path, position %d: the state is missing", position+1)
	}
	return codes, nil
}
