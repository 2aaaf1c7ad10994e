package table_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"unicode"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

// FuzzRead holds any input to this: it gives a printable *table.Error, or data that is written
// back as well-formed CSV with as many rows.
func FuzzRead(f *testing.F) {
	for _, text := range []string{
		"id,at,wait,ball,word\na,2024-01-31,1.5,red,x\nb,01/02/2024,NA,,\"y\nz\"\n",
		"Title\n\n# note\nid;at;wait\r\n1;3;1.234,5\r\n;;\r\n2;1;7\r\n",
		"wait word\n\"1\" 2 a\n\"2\" 3 b\n",
		">a b\nACgtn\n;c\n>\n",
		"red,white",
		"{\"id\":1,\"at\":\"2024-01-31\",\"wait\":NaN,\"word\":\"a\"}\n{\"id\":2,\"x\":[]}",
		sentence("# sent_id = a\n", "1 a X"),
	} {
		for choice := range 5 {
			f.Add(text, uint8(choice))
			f.Add(text, uint8(choice|0x30))
		}
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		o := table.Options{Fields: [][]hmm.Field{{wait}, {wait, ball}, {word}, {base}, nil}[choice&7%5], KeepCells: true, UnknownMissing: choice&8 != 0}
		o.Choose = func(columns []table.Heading) ([]hmm.Field, error) {
			return []hmm.Field{{Column: columns[0].Name, Symbolic: columns[0].Kind == table.Text}}, nil
		}
		if choice&0x10 != 0 {
			o.Sequence = "id"
		}
		if choice&0x20 != 0 {
			o.Time = "at"
		}
		from := source(text)
		if choice&0x40 != 0 {
			from = table.List("list", text)
		}
		got, err := table.Read(t.Context(), o, from)
		if err != nil {
			if _, ok := errors.AsType[*table.Error](err); !ok || strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Fatalf("got the error %q, of type %T", err, err)
			}
			return
		}
		rows, err := csv.NewReader(strings.NewReader(written(t, got))).ReadAll()
		if err != nil || len(rows)-1 != got.Data.Rows() {
			t.Fatalf("%d rows were read, and %d written: %v", got.Data.Rows(), len(rows)-1, err)
		}
		checkError(t, got.Explain(&hmm.DataError{Row: got.Data.Rows() - 1, Cause: "is the last"}), "is the last")
	})
}

// FuzzBlocks holds rows that are read in blocks to the same rows when they come a byte at a time.
func FuzzBlocks(f *testing.F) {
	for _, odd := range []string{
		"", ",,", "1,a", "1\n2,a", "1,a,2,", "1,a,2,3", "Total,a,2", "1,,x", "1,a,x\n2,,3", "=1,a, 2", "-1-2,b,+2",
		"1,\"a\nb\",2", "1,a\"b,2", "1,a,NA\r\r", "1,a,\t2",
	} {
		for choice := range 8 {
			f.Add(odd, uint8(choice))
		}
	}
	f.Fuzz(func(t *testing.T, odd string, choice uint8) {
		plain := strings.Repeat("1234567,abcdefg,-1.2345\n", 100)
		text := "n,id,wait\n" + strings.Repeat(plain, 30) + odd + "\n" + plain // past the first buffer
		text = strings.ReplaceAll(text, ",", string(",;\t "[choice&3]))
		read := func(r io.Reader) (result string) {
			o := table.Options{Fields: []hmm.Field{wait}, KeepCells: true, Warn: func(e *table.Error) { result += e.Error() }}
			if choice&4 != 0 {
				o.Sequence = "id"
			}
			got, err := table.Read(t.Context(), o, table.Stream("in", r))
			if err != nil {
				return result + err.Error()
			}
			last := got.Explain(&hmm.DataError{Row: got.Data.Rows() - 1})
			return fmt.Sprint(result, last, got.Data.Columns()[0].Numbers(), written(t, got))
		}
		if read(strings.NewReader(text)) != read(iotest.OneByteReader(strings.NewReader(text))) {
			t.Error("the results differ")
		}
	})
}

// FuzzNumbers holds the reading of plain numbers to strconv, with either decimal mark.
func FuzzNumbers(f *testing.F) {
	for _, cell := range []string{"0.1", "-0", "123456789.12345", "9007199254740993", ".5", "5.", "1e-320"} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		want, err := strconv.ParseFloat(cell, 64)
		if err != nil || math.IsInf(want, 0) || math.IsNaN(want) || strings.ContainsAny(cell, "_xX") {
			t.Skip()
		}
		for _, mark := range []string{".", ","} {
			text := strings.ReplaceAll("n;wait\n1;0.5\n2;"+cell, ".", mark)
			got := mustRead(t, fields(wait), source(text)).Data.Columns()[0].Numbers()[1]
			if math.Float64bits(got) != math.Float64bits(want) {
				t.Errorf("%q with the mark %q is %v, want %v", cell, mark, got, want)
			}
		}
	})
}

// FuzzCells holds the splitting of rows to what encoding/csv wrote.
func FuzzCells(f *testing.F) {
	f.Add("plain", "a,\"b\"\n c", uint8(0))
	f.Fuzz(func(t *testing.T, first, second string, delimiter uint8) {
		if strings.ContainsAny(first+second, "\r\x00") {
			t.Skip() // line ends are made uniform, and NUL is not text
		}
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma = rune(",;\t|"[delimiter%4])
		w.WriteAll([][]string{{"wait", "first", "second"}, {"1", first, second}, {"2", second, first}})
		got := mustRead(t, table.Options{Fields: []hmm.Field{wait}, KeepCells: true}, source(text.String()))
		rows, err := csv.NewReader(strings.NewReader(written(t, got))).ReadAll()
		if err != nil || len(rows) != 3 || rows[1][1] != first || rows[1][2] != second {
			t.Errorf("got %q and the error %v", rows, err)
		}
	})
}
