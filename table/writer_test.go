package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

// written returns the table as CSV, with each row's place in the data.
func written(t testing.TB, from *table.Table) string {
	var text strings.Builder
	w, err := from.NewWriter(&text, "place")
	if err != nil {
		t.Fatal(err)
	}
	half := from.Data.Rows() / 2
	for _, rows := range []int{half, from.Data.Rows() - half} {
		err := w.Write(rows, func(line []byte, sequence, position int) []byte {
			return fmt.Appendf(line, "%d/%d", sequence, position)
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return text.String()
}

func TestWriterKeepsTheInput(t *testing.T) {
	for _, c := range []struct {
		options table.Options
		texts   []string
		want    string
	}{
		{
			table.Options{Fields: []hmm.Field{wait}, Sequence: "id", Time: "wait"},
			[]string{"id;Wait;place\na;2,50;=1+1\nb;7;\"x\"\"\ny\"\na; 1;\n"},
			"id,Wait,place,place_2\na,\"2,50\",'=1+1,0/1\nb,7,\"x\"\"\ny\",1/0\na,\" 1\",,0/0\n",
		},
		{
			fields(wait),
			[]string{"wait,@note\n-1e3,\x1b[2J\n-2,-1.5%\n3,--\n4,-A1\n5,\xe9t\xe9\n"},
			"wait,'@note,place\n-1e3,\\x1b[2J,0/0\n-2,-1.5%,0/1\n3,--,0/2\n4,'-A1,0/3\n5,\xe9t\xe9,0/4\n",
		},
		{fields(wait), []string{"wait\n1\n", "WAIT\n2\n"}, "sequence,wait,place\n1,1,0/0\n2,2,1/0\n"},
		{fields(wait), []string{"1\n"}, "wait,place\n1,0/0\n"},
		{fields(base), []string{">=a\nAn\n>none\n>b\nt\n"}, "sequence,position,symbol,place\n'=a,1,A,0/0\n'=a,2,n,0/1\nb,1,t,2/0\n"},
	} {
		var sources []table.Source
		for _, text := range c.texts {
			sources = append(sources, source(text))
		}
		c.options.KeepCells = true
		if got := written(t, mustRead(t, c.options, sources...)); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestSourcesWithOtherColumnsMakeNoTable(t *testing.T) {
	o := table.Options{Fields: []hmm.Field{wait}, KeepCells: true}
	_, err := table.Read(t.Context(), o, source("n,wait\n1,2\n"), source("wait,n\n1,2\n"))
	checkError(t, err, `columns ("n", "wait") differ`)
}

func TestCellStaysTextAndReadsBack(t *testing.T) {
	for name, want := range map[string]string{
		"盒子": "盒子", "+": "+", "-1": "-1", "a,b": `"a,b"`, "=1+1": "'=1+1", "@x": "'@x", "\x1b[2J": `\x1b[2J`,
	} {
		if got := table.Cell(name); got != want {
			t.Errorf("Cell(%q) = %q, want %q", name, got, want)
		}
		o := fields(hmm.Field{Column: name, Symbolic: true, Symbols: []string{name}})
		if got := render(mustRead(t, o, source(want+",n\n"+want+",1\n"))); got != "1: "+name {
			t.Errorf("%q reads back as %q", name, got)
		}
	}
}
