package table_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

// A trickle gives one piece at each read, and notes that among the events.
type trickle struct {
	pieces []string
	events *[]string
}

func (t *trickle) Read(p []byte) (int, error) {
	if len(t.pieces) == 0 {
		return 0, io.EOF
	}
	n := copy(p, t.pieces[0])
	t.pieces, *t.events = t.pieces[1:], append(*t.events, "read")
	return n, nil
}

func TestLiveRowsComeBeforeTheNextRead(t *testing.T) {
	sentence := "1\tred\t_\tX\t_\t_\t0\troot\t_\t_\n"
	form := hmm.Field{Column: "form", Symbolic: true}
	for name, c := range map[string]struct {
		options table.Options
		pieces  []string
		want    string
	}{
		"a header":           {fields(wait), []string{"n,wait\n1,5\n", "2,6\n3,", "7\n"}, "read|1: 5|read|1: 6|read|1: 7|ended 1"},
		"a header by itself": {fields(wait), []string{"# made today\nGeyser log\n", "n;wait\r\n", "1;5,5\r\n", "2;6\r\n"}, "read|read|read|1: 5.5|read|1: 6|ended 1"},
		"no header":          {fields(wait), []string{"5\n", "\n", "6\n"}, "read|1: 5|read|read|1: 6|ended 1"},
		"a byte-order mark":  {fields(ball), []string{"\xef\xbb\xbfball\nred\n", "white"}, "read|1: red|read|1: white|ended 1"},
		"a quoted line end":  {fields(wait), []string{"wait,note\n1,a\n2,\"b\n", "c\"\n"}, "read|1: 1|read|1: 2|ended 1"},
		"JSON Lines":         {fields(wait), []string{"{\"wait\":1}\n\n", "{\"wait\":2}\n"}, "read|1: 1|read|1: 2|ended 1"},
		"a late key":         {fields(wait), []string{"{\"n\":1}\n", "{\"wait\":2}\n"}, "read|read|1: ? 2|ended 1"},
		"a key as a value":   {fields(wait), []string{`{"n":"wait"}` + "\n", `{"w\u0061it":2}` + "\n", `{"wait":3}` + "\n"}, "read|read|1: ? 2|read|1: 3|ended 1"},
		"FASTA":              {fields(base), []string{">a\nAC\n", ">b\nG\n"}, "read|a: A C|read|b: G|ended 1|ended 2"},
		"CoNLL-U":            {fields(form), []string{sentence + "\n", sentence + "\n"}, "read|1: red|ended 1|read|2: red|ended 2"},
		"words":              {table.Options{Fields: []hmm.Field{ball}, Text: table.Words}, []string{"red white\n", "red "}, "read|1: red white|ended 1|read|2: red|ended 2"},
		"a fault":            {fields(wait), []string{"wait\n" + strings.Repeat("1\n", 3) + "x\n2\n"}, `read|1: 1 1 1|in, line 5, column "wait": "x" is not a number`},
	} {
		t.Run(name, func(t *testing.T) {
			var events []string
			c.options.Live = true
			finished := 0
			for load, err := range table.Loads(t.Context(), c.options, table.Stream("in", &trickle{c.pieces, &events})) {
				if err != nil {
					events = append(events, err.Error())
					break
				}
				if load.Data.Rows() > 0 {
					events = append(events, render(load))
				}
				if load.Finished > finished {
					events, finished = append(events, fmt.Sprint("ended ", load.Finished)), load.Finished
				}
			}
			if got := strings.Join(events, "|"); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestLiveLoadsStopWhenAsked(t *testing.T) {
	var events []string
	for range table.Loads(t.Context(), table.Options{Fields: []hmm.Field{wait}, Live: true}, table.Stream("in", &trickle{[]string{"1\n", "2\n"}, &events})) {
		break
	}
	if len(events) != 1 {
		t.Errorf("got %v", events)
	}
}

func TestTheRowsBeforeAFaultInABlockAreKept(t *testing.T) {
	other := hmm.Field{Column: "other"}
	o, rows := table.Options{Fields: []hmm.Field{wait, other}, Sequence: "id", Live: true}, 0
	text := "id,wait,other\n" + strings.Repeat("1,2,3\n2,2,3\n", 300) + "1,2,x\n" + strings.Repeat("1,2,3\n", 300)
	for load, err := range table.Loads(t.Context(), o, source(text)) {
		if err != nil {
			checkError(t, err, "line 602")
			break
		}
		rows += load.Data.Rows()
	}
	if rows != 600 {
		t.Errorf("got %d rows", rows)
	}
}

func TestARelayWritesAsAWriterDoes(t *testing.T) {
	result := table.Heading{Name: "wait", Kind: table.Fractions}
	for text, field := range map[string]hmm.Field{
		"n,wait,note\n1,5,\"a,\nb\"\n2,6,=1+1\n3,7,\n": wait,
		"n\twait\n1\t5\n2\t6\n":                        wait,
		`{"wait":1,"note":"=a,\"b"}` + "\n{}\n":        wait,
		">a\nAC\nGT\n>b\nT\n":                          base,
	} {
		for _, name := range []string{"out.csv", "out.tsv"} {
			var got, want bytes.Buffer
			o := table.Options{Fields: []hmm.Field{field}, KeepCells: true}
			whole := mustRead(t, o, source(text))
			w, _ := whole.NewWriter(&want, name, result)
			for range whole.Data.Rows() {
				w.Write(0.5)
			}
			w.Close()

			var relay table.Relay
			o.Live = true
			for load, err := range table.Loads(t.Context(), o, table.Stream("in", iotest.OneByteReader(strings.NewReader(text)))) {
				if err == nil && relay.Writer == nil {
					relay, err = load.NewRelay(&got, name, result)
				}
				if err != nil {
					t.Fatal(err)
				}
				lines, _ := load.Lines(name)
				for _, line := range lines {
					relay.WriteAfter(line, 0.5)
				}
				relay.Flush()
			}
			if diff := cmp.Diff(want.String(), got.String()); diff != "" || got.Len() == 0 {
				t.Errorf("%q to %s: %s", text, name, diff)
			}
		}
	}
}
