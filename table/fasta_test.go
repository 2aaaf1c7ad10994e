package table_test

import (
	"io"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

func TestFASTA(t *testing.T) {
	open := hmm.Field{Column: "symbol", Symbolic: true}
	checkReadings(t, source, []reading{
		{"records", fields(base), "; note\n>one first\r\nACg\r\n\r\nn t\r\n>empty\n>\nA", "one: A C G ? T; empty:; 3: A"},
		{"any DNA", fields(open), ">a\nacNr\n", "a: A C ? R"},
		{"protein", fields(open), ">a\nMNef*\n", "a: M N E F *"},
		{"lower-case model", fields(hmm.Field{Column: "base", Symbolic: true, Symbols: []string{"a", "n"}}), ">a\nANa\n", "a: a n a"},
	})
	checkRefusals(t, source, []reading{
		{"unknown letter", fields(base), ">a\nAC\nGR\n", `in, line 3, sequence "a": "R" is not one of the model's symbols`},
		{"joined files", fields(open), ">a\nAC>b\nGT\n", `">" is not a letter`},
		{"numbers", fields(wait), ">a\nAC\n", "is FASTA"},
		{"no letters", fields(base), ">a\n", "has no rows"},
	})
}

func TestFASTAStreamsOneLongLine(t *testing.T) {
	const bases = table.MaxLine + 1000
	r := io.MultiReader(strings.NewReader(">a\n"), io.LimitReader(endless("G"), bases), strings.NewReader("\n>b\nT"))
	lengths := map[string]int{}
	for load, err := range table.Loads(t.Context(), table.Options{Fields: []hmm.Field{base}, Memory: 8 << 20}, table.Stream("in", r)) {
		if err != nil {
			t.Fatal(err)
		}
		for s, sequence := range load.Sequences {
			start, end := load.Data.Span(s)
			lengths[sequence.Name] += end - start
		}
	}
	if lengths["a"] != bases || lengths["b"] != 1 {
		t.Errorf("got the lengths %v, want %d and 1", lengths, bases)
	}
}
