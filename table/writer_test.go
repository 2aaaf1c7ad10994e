package table_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

var formats = []string{"out.csv", "out.TSV", "out.jsonl", "out.parquet", "out.xlsx", "out.csv.gz", "out.jsonl.zst"}

// writtenAs returns the table in a format, with 10 times each row's sequence plus its position.
func writtenAs(t testing.TB, name string, from *table.Table, settings ...func(*table.Writer)) string {
	t.Helper()
	var text strings.Builder
	w, err := from.NewWriter(&text, name, table.Heading{Name: "place", Kind: table.Wholes})
	if err != nil {
		t.Fatal(err)
	}
	for _, set := range settings {
		set(w)
	}
	for sequence, position := range from.InputOrder() {
		w.Write(float64(10*sequence + position))
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func written(t testing.TB, from *table.Table) string { return writtenAs(t, "out.csv", from) }

func keeping(t testing.TB, o table.Options, texts ...string) *table.Table {
	t.Helper()
	var sources []table.Source
	for _, text := range texts {
		sources = append(sources, source(text))
	}
	o.KeepCells = true
	return mustRead(t, o, sources...)
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%q, want\n%q", got, want)
	}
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
			"id,Wait,place,place_2\na,\"2,50\",=1+1,1\nb,7,\"x\"\"\ny\",10\na,\" 1\",,0\n",
		},
		{fields(wait), []string{"wait,@note\n-1e3,\x1b[2J\n5,\xe9t\xe9\n"}, "wait,@note,place\n-1e3,\x1b[2J,0\n5,\xe9t\xe9,1\n"},
		{fields(wait), []string{"wait\tn\n1\ta,b\n"}, "wait,n,place\n1,\"a,b\",0\n"},
		{fields(wait), []string{"wait\n1\n", "WAIT\n2\n", `{"wait":3.50}`}, "sequence,wait,place\n1,1,0\n2,2,10\n3,3.50,20\n"},
		{fields(wait), []string{"1\n"}, "wait,place\n1,0\n"},
		{fields(base), []string{">=a\nAn\n>none\n>b\nt\n"}, "sequence,position,symbol,place\n'=a,1,A,0\n'=a,2,n,1\nb,1,t,20\n"},
		{table.Options{Fields: []hmm.Field{word}, Text: table.Words}, []string{"a =b\n\nc,d\n"}, "sequence,position,word,place\n1,1,a,0\n1,2,'=b,1\n2,1,\"c,d\",10\n"},
		{ // what was text in a typed format must not become a formula
			fields(wait),
			[]string{`{"wait":-1e3,"@a":"=1+1","b":"-1.5%","c":"\u001b[2J\t\u200f","d":[1,2]}`},
			"wait,'@a,b,c,d,place\n-1e3,'=1+1,-1.5%,\\x1b[2J\t\u200f,\"[1,2]\",0\n",
		},
	} {
		same(t, written(t, keeping(t, c.options, c.texts...)), c.want)
	}
}

func TestTerminalGetsNoEscape(t *testing.T) {
	from := keeping(t, fields(wait), "wait,\x1b[1mnote\n1,some text \x1b[2J and \u009b\u202e\x7f\n")
	same(t, writtenAs(t, "", from, func(w *table.Writer) { w.Terminal = true }), `wait,\x1b[1mnote,place`+"\n"+`1,some text \x1b[2J and \u009b\u202e\x7f,0`+"\n")
}

func TestCellsOfTextGetTheirTypes(t *testing.T) {
	o := table.Options{Fields: []hmm.Field{wait, word}, Missing: []string{"?"}}
	from := keeping(t, o, `;wait;word;n;x;zip;phone;id;long;mixed;n
0;1.234,5;1.0;7;0,25;007;+44;9007199254740993;123456789012345678901;1;
1;?;2.50;NA;-3;123;12;1;1;NA b;
`)
	const want = `{"Unnamed: 0":0,"wait":1234.5,"word":"1.0","n":7,"x":0.25,"zip":"007","phone":"+44","id":9007199254740993,"long":"123456789012345678901","mixed":"1","n.1":null,"place":0}
{"Unnamed: 0":1,"wait":null,"word":"2.50","n":null,"x":-3,"zip":"123","phone":"12","id":1,"long":"1","mixed":"NA b","n.1":null,"place":1}
`
	same(t, writtenAs(t, "out.jsonl", from), want)
	again := writtenAs(t, "out.jsonl", keeping(t, o, writtenAs(t, "out.parquet", from)))
	same(t, again, strings.NewReplacer(`"place":0`, `"place":0,"place_2":0`, `"place":1`, `"place":1,"place_2":1`).Replace(want))
}

func TestCarriedCellsInDoubtStayText(t *testing.T) {
	for text, want := range map[string]string{
		"x,wait\n\"1,2\",1\n":              `"1,2"`,
		"x;wait\n1,2;1\n":                  `1.2`,
		"x;wait\n1.234;1\n963;2\n":         `"1.234"`,
		"x;wait\n1.234;0,5\n963;2\n":       `1234`,
		"x,wait\n1.234,1\n963,2\n":         `1.234`,
		"x,wait\n1.234,\"0,5\"\n":          `"1.234"`,
		"x,wait\n1.0000000000000000001,1":  `"1.0000000000000000001"`,
		"x,wait\n1.100000000000000089e0,1": `1.1`,
		"x,wait\n12E3,1\n":                 `"12E3"`,
		"x,wait\n12E+3,1\n":                `12000`,
		"x,wait\n1e-400,1\n":               `"1e-400"`,
		"x,wait\n0.0e-400,1\n":             `0`,
		`{"x":12E3,"wait":1}`:              `12000`,
	} {
		stored := writtenAs(t, "out.parquet", keeping(t, fields(wait), text))
		got, _, _ := strings.Cut(writtenAs(t, "out.jsonl", keeping(t, fields(wait), stored)), `,"wait"`)
		same(t, got, `{"x":`+want)
	}
}

func TestTypedCellsKeepTheirKinds(t *testing.T) {
	const rows = `{"wait":1.5,"text":"12","flag":true,"n":3,"name":"=A1"%s}
{"wait":null,"text":"007","flag":null,"n":-4,"name":" é\n"%s}
`
	from := keeping(t, fields(wait), fmt.Sprintf(rows, "", ""))
	for _, name := range []string{"out.jsonl", "out.parquet", "out.xlsx"} {
		got := writtenAs(t, "out.jsonl", keeping(t, fields(wait), writtenAs(t, name, from)))
		same(t, got, fmt.Sprintf(rows, `,"place":0,"place_2":0`, `,"place":1,"place_2":1`))
	}
}

// Whatever formats a table goes through, it gives the same data, with any number of threads.
func TestEveryFormatReadsBack(t *testing.T) {
	o := table.Options{Fields: []hmm.Field{wait, word}, Sequence: "id", Time: "at"}
	r, text := rand.New(rand.NewPCG(1, 2)), []byte("id,at,wait,word\n")
	for range 1500 { // past the first rows, which are read ahead
		number := []string{fmt.Sprint(r.NormFloat64()), fmt.Sprint(r.IntN(9)), "", "1e-300"}[r.IntN(4)]
		symbol := []string{"a", "NA", `"b,""c"""`, "盒子", "7"}[r.IntN(5)]
		text = fmt.Appendf(text, "%d,2024-01-%02d,%s,%s\n", r.IntN(3), 1+r.IntN(31), number, symbol)
	}
	from := keeping(t, o, string(text))
	for _, first := range formats {
		between := keeping(t, o, writtenAs(t, first, from))
		for _, second := range formats[:5] {
			if render(keeping(t, o, writtenAs(t, second, between))) != render(from) {
				t.Errorf("the data differs after %s and %s", first, second)
			}
		}
	}
}

func TestPartsKeepTheirOrder(t *testing.T) {
	text, want := []byte("wait,note\n"), []byte("wait,note,place\n")
	for row := range 200_000 {
		note := []string{"x", "\"a\nb\""}[row/199_990]
		text, want = fmt.Appendf(text, "%d,%s\n", row, note), fmt.Appendf(want, "%d,%s,%[1]d\n", row, note)
	}
	from := keeping(t, fields(wait), string(text))
	for _, threads := range []int{1, 2, 16} {
		use := func(w *table.Writer) { w.Threads = threads }
		if writtenAs(t, "out.csv", from, use) != string(want) || writtenAs(t, "out.tsv", from, use) != strings.ReplaceAll(string(want), ",", "\t") {
			t.Errorf("%d threads wrote another table", threads)
		}
	}
}

func TestSeekRepeatsSequencesInTheirOrder(t *testing.T) {
	o := table.Options{Fields: []hmm.Field{wait}, Sequence: "id", Time: "wait"}
	for _, text := range []string{"id,wait\na,2\nb,3\na,1\n", `{"id":"a","wait":1}` + "\n" + `{"id":"a","wait":2}` + "\n" + `{"id":"b","wait":3}`} {
		var got strings.Builder
		w, _ := keeping(t, o, text).NewWriter(&got, "", table.Heading{Name: "n", Kind: table.Wholes})
		for _, sequence := range []int{1, 0, 0} {
			w.Seek(sequence)
			for n := range 2 - sequence {
				w.Write(float64(n))
			}
		}
		same(t, fmt.Sprint(w.Close(), got.String()), "<nil>id,wait,n\nb,3,0\na,1,0\na,2,1\na,1,0\na,2,1\n")
	}
}

func TestNamesStayTextAndReadBack(t *testing.T) {
	for name, cell := range map[string]string{
		"盒子": "盒子", "+": "+", "-1": "-1", "a,b": `"a,b"`, "=1+1": "'=1+1", "@x": "'@x", "\x1b[2J": `\x1b[2J`,
	} {
		for _, format := range formats {
			var text strings.Builder
			w, _ := table.NewWriter(&text, format, table.Heading{Name: "n", Kind: table.Text}, table.Heading{Name: name, Kind: table.Text, Symbols: []string{name}})
			if err := errors.Join(w.WriteNamed(name, 0), w.WriteNamed("x", math.NaN()), w.Close()); err != nil {
				t.Fatal(err)
			}
			if format == "out.csv" {
				same(t, text.String(), fmt.Sprintf("n,%s\n%[1]s,%[1]s\nx,\n", cell))
			}
			same(t, render(mustRead(t, fields(hmm.Field{Column: name, Symbolic: true, Symbols: []string{name}}), source(text.String()))), "1: "+name+" ?")
		}
	}
}

func TestWhatCannotBeWrittenIsAnError(t *testing.T) {
	state := table.Heading{Name: "state", Kind: table.Text, Symbols: []string{"a"}}
	for _, c := range []struct {
		name, text string
		values     [][]float64
		want       string
	}{
		{"out.jsonl", "wait,note\n1,\xe9t\xe9\n", [][]float64{{0}}, `out.jsonl, column "note": "\xe9t\xe9" is not UTF-8`},
		{"out.parquet", "wait,\xe9\n1,a\n", nil, "is not UTF-8"},
		{"out.xlsx", "wait\n" + strings.Repeat("1\n", 1<<20), nil, "a sheet has room for 1048575 rows"},
		{"out.xls", "wait\n1\n", nil, "tables are written as"},
		{"out.csv", "wait\n1\n", [][]float64{{0}, {0}}, "more rows of results"},
		{"out.csv", "wait\n1\n", [][]float64{{1}}, "has no symbol 1"},
		{"out.csv", "wait\n1\n", [][]float64{{0, 0}}, "2 values for 1 results"},
	} {
		w, err := keeping(t, fields(wait), c.text).NewWriter(new(bytes.Buffer), c.name, state)
		if err == nil {
			for _, values := range c.values {
				w.Write(values...)
			}
			err = w.Close()
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got the error %v, want one with %q", err, c.want)
		}
	}
}

func TestAWorkbookKeepsWithinMemory(t *testing.T) {
	const rows = 100_000
	x := table.Heading{Name: "x", Kind: table.Wholes}
	beside, _ := keeping(t, fields(wait), "wait\n"+strings.Repeat("1\n", rows)).NewWriter(new(bytes.Buffer), "out.xlsx", x)
	alone, _ := table.NewWriter(new(bytes.Buffer), "out.xlsx", x)
	for want, w := range map[string]*table.Writer{"a workbook of 100000 rows needs more memory": beside, "than the limit of 1 MiB": alone} {
		w.Memory = 1 << 20
		var err error
		for row := 0; row < rows && err == nil; row++ {
			err = w.Write(1)
		}
		checkError(t, err, want)
	}
}

type fullDisk struct{}

var errFull = errors.New("the disk is full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAFailedWriteIsReported(t *testing.T) {
	for _, name := range formats {
		w, err := table.NewWriter(fullDisk{}, name, table.Heading{Name: "x", Kind: table.Fractions})
		if err == nil {
			w.Write(1)
			err = w.Close()
		}
		if err != errFull {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}

func TestSourcesWithOtherColumnsMakeNoTable(t *testing.T) {
	o := table.Options{Fields: []hmm.Field{wait}, KeepCells: true}
	_, err := table.Read(t.Context(), o, source("n,wait\n1,2\n"), source("wait,n\n1,2\n"))
	checkError(t, err, `columns ("n", "wait") differ; their order matters`)
}
