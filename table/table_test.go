package table_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

var (
	wait = hmm.Field{Column: "wait"}
	ball = hmm.Field{Column: "ball", Symbolic: true, Symbols: []string{"red", "white"}}
	word = hmm.Field{Column: "word", Symbolic: true}
	base = hmm.Field{Column: "symbol", Symbolic: true, Symbols: []string{"A", "C", "G", "T"}}
)

func fields(f ...hmm.Field) table.Options { return table.Options{Fields: f} }

func source(text string) table.Source { return table.Stream("in", strings.NewReader(text)) }

func mustRead(t testing.TB, o table.Options, sources ...table.Source) *table.Table {
	t.Helper()
	got, err := table.Read(t.Context(), o, sources...)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// render gives "name: row row; name: row", with commas within a row and ? for a missing value.
func render(t *table.Table) string {
	var sequences []string
	for s, sequence := range t.Sequences {
		text := sequence.Name + ":"
		for row, end := t.Data.Span(s); row < end; row++ {
			var cells []string
			for _, c := range t.Data.Columns() {
				cell := "?"
				if symbols, codes := c.Codes(); c.Symbolic() && codes[row] >= 0 {
					cell = symbols[codes[row]]
				} else if !c.Symbolic() && !math.IsNaN(c.Numbers()[row]) {
					cell = fmt.Sprint(c.Numbers()[row])
				}
				cells = append(cells, cell)
			}
			text += " " + strings.Join(cells, ",")
		}
		sequences = append(sequences, text)
	}
	return strings.Join(sequences, "; ")
}

// A reading is a text, and what it renders as or a part of its error.
type reading struct {
	name    string
	options table.Options
	text    string
	want    string
}

func checkReadings(t *testing.T, open func(string) table.Source, readings []reading) {
	for _, r := range readings {
		t.Run(r.name, func(t *testing.T) {
			r.options.Warn = func(e *table.Error) { t.Errorf("warns: %v", e) }
			if got := render(mustRead(t, r.options, open(r.text))); got != r.want {
				t.Errorf("got %q, want %q", got, r.want)
			}
		})
	}
}

func checkRefusals(t *testing.T, open func(string) table.Source, refusals []reading) {
	for _, r := range refusals {
		t.Run(r.name, func(t *testing.T) {
			_, err := table.Read(t.Context(), r.options, open(r.text))
			checkError(t, err, r.want)
		})
	}
}

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if _, ok := errors.AsType[*table.Error](err); !ok || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want a *table.Error with %q", err, want)
	}
}

func zipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	io.WriteString(w, text)
	w.Close()
	return packed.String()
}

func TestEachSourceStartsASequence(t *testing.T) {
	got := render(mustRead(t, fields(wait), source("wait\n1.5\n2\n"), source("n;WAIT\n7;3,5\n"), table.List("list", "4")))
	if want := "1: 1.5 2; 2: 3.5; 3: 4"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLoadsDoNotDependOnHowBytesArrive(t *testing.T) {
	o, header, row := table.Options{Sequence: "id"}, "id", ""
	for k := range 64 { // many fields make loads short
		o.Fields = append(o.Fields, hmm.Field{Column: fmt.Sprint("c", k)})
		header, row = fmt.Sprint(header, ",c", k), row+",1"
	}
	text := header + "\n" + strings.Repeat("a"+row+"\nb"+row+"\n", 9000) + "c" + row + "\n"
	for _, r := range []io.Reader{strings.NewReader(text), iotest.HalfReader(strings.NewReader(text))} {
		var got []string
		for load, err := range table.Loads(t.Context(), o, table.Stream("in", r)) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, fmt.Sprint(load.Data.Rows(), load.Sequences, load.Finished))
		}
		if diff := cmp.Diff([]string{"16384 [{a 0 0 true false} {b 1 0 true false}] 0", "1617 [{a 0 8192 true false} {b 1 8192 true false} {c 2 0 true false}] 3"}, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestDamagedInputIsAnError(t *testing.T) {
	packed := zipped("wait\n" + strings.Repeat("1.25\n", 50000))
	checkRefusals(t, source, []reading{
		{"cut in the header", fields(wait), packed[:5], "in: is cut short"},
		{"cut in the data", fields(wait), packed[:len(packed)/2], "in: is cut short"},
		{"cut in the checksum", fields(wait), packed[:len(packed)-1], "in: is cut short"},
		{"wrong checksum", fields(wait), packed[:len(packed)-8] + "12345678", "in: cannot be read: gzip: invalid checksum"},
		{"binary", fields(wait), "\x7fELF\x00\x00", "in: is not text, Parquet, xlsx or npy, plain or compressed with gzip or zstd"},
	})
	_, err := table.Read(t.Context(), fields(wait), table.File("absent.csv"))
	checkError(t, err, "absent.csv: ")
}

// endless repeats a text for ever.
func endless(text string) io.Reader { return &cycle{text: strings.Repeat(text, 1+4096/len(text))} }

type cycle struct {
	text string
	at   int
}

func (c *cycle) Read(p []byte) (int, error) {
	n := copy(p, c.text[c.at:])
	c.at = (c.at + n) % len(c.text)
	return n, nil
}

func TestLimitsStopEndlessInput(t *testing.T) {
	for _, c := range []struct {
		field               hmm.Field
		start, repeat, want string
	}{
		{wait, "wait\n", "1", "line 2: is longer than the limit of 4 MiB"},
		{wait, "wait,n\n1,\"", strings.Repeat("a", 1000) + "\n", "line 2: starts a quoted cell that is longer than the limit"},
		{wait, "wait,n\n" + strings.Repeat("1,", table.MaxColumns), "1\n", "line 2: has more cells than the limit"},
		{wait, "", strings.Repeat("1,", table.MaxColumns) + "1\n", "has more cells than the limit"},
		{wait, "wait\n", "1\n", "more memory than the limit of 1 MiB"},
		{base, ">a\n", "ACGT", "more memory than the limit of 1 MiB"},
		{base, "", ">a\n", "more memory than the limit of 1 MiB"},
		{base, ">", "a", "line 1: is longer than the limit"},
	} {
		r := io.MultiReader(strings.NewReader(c.start), endless(c.repeat))
		_, err := table.Read(t.Context(), table.Options{Fields: []hmm.Field{c.field}, Memory: 1 << 20}, table.Stream("in", r))
		checkError(t, err, c.want)
	}
}

func TestReadHeedsItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := table.Read(ctx, fields(wait), table.Stream("in", endless("1\n"))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want %v", err, context.Canceled)
	}
}

func TestExplainPointsIntoTheInput(t *testing.T) {
	grouped := mustRead(t, table.Options{Fields: []hmm.Field{wait}, Sequence: "id"},
		source("id,wait\nz,0\n"), table.Stream("second", strings.NewReader("# note\nid,wait\na,1\nb,2\n\na,3\n")))
	genome := mustRead(t, fields(base), source(">x\n>y\nAC\nGT\n"))
	for _, c := range []struct {
		table *table.Table
		err   error
		want  string
	}{
		{grouped, &hmm.DataError{Column: "wait", Row: 2, Cause: "3 is odd"}, `second, line 6, column "wait": 3 is odd`},
		{grouped, &hmm.DataError{Column: "wait", Row: -1, Cause: "is constant"}, `in and 1 more: column "wait" is constant`},
		{grouped, &hmm.ImpossibleError{Sequence: 2}, `second, line 4, sequence "b", position 1: no path`},
		{genome, &hmm.ImpossibleError{Sequence: 1, Position: 2}, `in, sequence "y", position 3: no path`},
	} {
		err := c.table.Explain(c.err)
		checkError(t, err, c.want)
		if !errors.Is(err, c.err) {
			t.Errorf("%v does not wrap its cause", err)
		}
	}
}

func TestChooseSeesTheColumns(t *testing.T) {
	var got []table.Heading
	o := table.Options{Sequence: "id", Choose: func(columns []table.Heading) ([]hmm.Field, error) {
		got = columns
		return []hmm.Field{wait}, nil
	}}
	mustRead(t, o, source("A title\n,id,day,wait,n,sky,gap\n0,a,2024-01-31,1.5,3,dark,\n1,a,2024-02-01,2,4.0,NA,\n"))
	want := []table.Heading{
		{Name: "day", Kind: table.Dates}, {Name: "wait", Kind: table.Fractions}, {Name: "n", Kind: table.Wholes},
		{Name: "sky", Kind: table.Text}, {Name: "gap", Kind: table.Empty},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
