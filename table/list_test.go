package table_test

import (
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

func TestList(t *testing.T) {
	list := func(text string) table.Source { return table.List("list", text) }
	colour := hmm.Field{Column: "球", Symbolic: true, Symbols: []string{"白", "黑"}}
	checkReadings(t, list, []reading{
		{"words", fields(ball), "red, white,,NA", "1: red white ? ?"},
		{"one word", fields(ball), "red", "1: red"},
		{"characters", fields(colour), "白黑 白", "1: 白 黑 白"},
		{"numbers", fields(wait), "1.5,-2", "1: 1.5 -2"},
		{"spaces are no thousands separators", fields(wait), "1 200 300", "1: 1 200 300"},
		{"new words with spaces", fields(word), "red white", "1: red white"},
		{"a symbol with a space", fields(hmm.Field{Column: "city", Symbolic: true, Symbols: []string{"New York"}}), "New York", "1: New York"},
		{"wide commas", fields(colour), "白，黑", "1: 白 黑"},
		{"quoted", fields(word), `"a,b",c`, "1: a,b c"},
	})
	checkRefusals(t, list, []reading{
		{"unknown", fields(ball), "red,green", `list, position 2: "green" is not one of`},
		{"empty", fields(ball), "", "has no rows"},
		{"two columns", fields(ball, wait), "red", "only 1 of the 2 columns"},
	})
}
