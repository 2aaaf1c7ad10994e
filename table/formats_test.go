package table_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/charmap"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

func with(o table.Options, change func(*table.Options)) table.Options {
	change(&o)
	return o
}

func TestJSONLines(t *testing.T) {
	flag := hmm.Field{Column: "flag", Symbolic: true, Symbols: []string{"False", "True", "1"}}
	checkReadings(t, source, []reading{
		{"any order", fields(wait, ball), "\ufeff{\"wait\": 1.5, \"ball\": \"red\"}\r\n\r\n{\"x\":{\"wait\":9},\"b\\u0061ll\":\"wh\\u0069te\",\"wait\":-2E1}", "1: 1.5,red -20,white"},
		{"missing", fields(wait, ball), "{\"wait\":null,\"ball\":\"NA\"}\n{}\n{\"wait\":NaN,\"ball\":\"NaN\"}\n", "1: ?,? ?,? ?,?"},
		{"numbers as text", fields(wait), "{\"wait\":\"1,5\"}\n{\"wait\":1.234}\n{\"wait\":\"1.234\"}\n", "1: 1.5 1.234 1234"},
		{"truth values", fields(wait), "{\"wait\":true}\n{\"wait\":\"FALSE\"}\n", "1: 1 0"},
		{"keys that are alike", fields(wait), "{\"wait\":1}\n{\"Wait\":2}\n{\" wait \":3}\n", "1: 1 2 3"},
		{"both keys in one object", fields(wait), "{\"wait\":1}\n{\"Wait\":9,\"wait\":2}\n{\"Wait\":9}\n", "1: 1 2 ?"},
		{"infinities that are not read", fields(wait), `{"a":Infinity,"b":[-Infinity],"wait":1}`, "1: 1"},
		{"symbols as others spell them", fields(flag), "{\"flag\":true}\n{\"flag\":false}\n{\"flag\":1.0}\n", "1: True False 1"},
		{"keys", table.Options{Fields: []hmm.Field{wait}, Sequence: "id", Time: "t"}, "{\"id\":7,\"t\":2,\"wait\":1}\n{\"id\":\"7\",\"t\":1,\"wait\":2}\n", "7: 2 1"},
	})
	checkRefusals(t, source, []reading{
		{"cut", fields(wait), "{\"wait\":1}\n{\"wait\":2", "in, line 2: ends inside its JSON object"},
		{"an array", fields(wait), `[{"wait":1}]`, "line 1: is not one JSON object"},
		{"two on a line", fields(wait), `{"wait":1}{"wait":2}`, "line 1: is not one JSON object"},
		{"twice", fields(wait), `{"wait":1,"wait":2}`, `has the key "wait" twice`},
		{"nested", fields(wait), `{"wait":{"0":1},"n":1}`, `line 1, column "wait": "{\"0\":1}" is a list or an object`},
		{"by columns", fields(wait), `{"wait":{"0":1}}`, "orient='records', lines=True"},
		{"split", fields(wait), `{"columns":["wait"],"index":[0],"data":[[1]]}`, "orient='records', lines=True"},
		{"by long columns", fields(wait), `{"wait":[` + strings.Repeat("1,", table.MaxLine/2) + "1]}", "orient='records', lines=True"},
		{"infinite", fields(wait), `{"wait":-Infinity}`, `"-Inf" is not a finite number`},
		{"broken", fields(wait), `{"wait":1,}`, "line 1: is not JSON from"},
		{"Latin-1", fields(wait), "{\"wait\":1,\"a\":\"\xe9t\"}", "is not UTF-8"},
	})
}

func TestALateKeyIsKept(t *testing.T) {
	text := strings.Repeat("{\"wait\":1}\n", 1500) + "{\"late\":\"x\",\"wait\":2}\n"
	if got := written(t, keeping(t, fields(wait), text)); !strings.HasPrefix(got, "wait,late,place\n1,,0\n") || !strings.HasSuffix(got, "2,x,1500\n") {
		t.Errorf("got %.30q ... %q", got, got[len(got)-20:])
	}
}

func TestEverNewKeysAreRefusedEarly(t *testing.T) {
	var text []byte
	for k := range 20_000 {
		text = fmt.Appendf(text, "{\"wait\":1,\"k%d\":2}\n", k)
	}
	_, err := table.Read(t.Context(), table.Options{Fields: []hmm.Field{wait}, KeepCells: true, Memory: 32 << 20}, source(string(text)))
	checkError(t, err, "past the limit of 1000 that the first lines lack")
}

func TestInfinitiesAreCarriedAsNumbers(t *testing.T) {
	from := keeping(t, fields(wait), "{\"wait\":1,\"x\":-Infinity}\n{\"wait\":2,\"x\":0.5}\n")
	same(t, written(t, from), "wait,x,place\n1,-Inf,0\n2,0.5,1\n")
	same(t, writtenAs(t, "out.jsonl", keeping(t, fields(wait), writtenAs(t, "out.parquet", from))),
		`{"wait":1,"x":null,"place":0,"place_2":0}`+"\n"+`{"wait":2,"x":0.5,"place":1,"place_2":1}`+"\n")
}

// sentence takes words as "id form upos".
func sentence(comment string, words ...string) string {
	for _, word := range words {
		parts := strings.Fields(word)
		comment += fmt.Sprintf("%s\t%s\t_\t%s\t_\t_\t0\t_\t_\t_\n", parts[0], parts[1], parts[2])
	}
	return comment + "\n"
}

func TestCoNLLU(t *testing.T) {
	tagged := fields(hmm.Field{Column: "form", Symbolic: true}, hmm.Field{Column: "UPOS", Symbolic: true})
	text := sentence("# sent_id = s-1\n# text = a\n", "1-2 don't _", "1 do AUX", "2 n't PART", "2.1 go VERB", "3 \" _") + sentence("", "1 NA X", "2 _ SYM", "3 # SYM")
	checkReadings(t, source, []reading{
		{"words", tagged, text, `s-1: do,AUX n't,PART ",?; 2: NA,X _,SYM #,SYM`},
		{"ten numbers", fields(hmm.Field{Column: "x2"}), strings.Repeat("1\t", 9) + "1\n", "1: 1"},
	})
	checkRefusals(t, source, []reading{
		{"cut", tagged, text[:len(text)-9], "line 11: has 7 fields"},
		{"no blank line", tagged, strings.Replace(text, "\n\n", "\n", 1), `line 8: has the id "1", but is word 4`},
	})
	same(t, written(t, keeping(t, tagged, sentence("", "1 a X"))), "sequence,id,form,lemma,upos,xpos,feats,head,deprel,deps,misc,place\n1,1,a,_,X,_,_,0,_,_,_,0\n")

	var warning string
	tagged.Warn = func(e *table.Error) { warning = e.Error() }
	mustRead(t, tagged, source(strings.TrimSuffix(text, "\n")))
	same(t, warning, "in, line 11: no blank line follows the last sentence, so the file may be cut short")
}

func TestPlainText(t *testing.T) {
	as := func(tokens table.Tokens, f hmm.Field) table.Options {
		return table.Options{Fields: []hmm.Field{f}, Text: tokens}
	}
	checkReadings(t, source, []reading{
		{"words", as(table.Words, word), "> NA, null\u3000b\r\n \n\tc", "1: > NA, null b; 2: c"},
		{"characters", as(table.Characters, word), " 盒 a\n  \nb\n", "1:   盒   a; 2: b"},
		{"no space in the model", as(table.Characters, base), "AC GT \n", "1: A C G T"},
		{"numbers", as(table.Words, wait), "1.5 NA\n2\n", "1: 1.5 ?; 2: 2"},
	})
	checkRefusals(t, source, []reading{
		{"unknown", as(table.Characters, base), "AC\n\nAx\n", `line 3, position 2: "x" is not one of`},
		{"Latin-1", as(table.Words, word), "a\n\xe9t\n", "line 2: is not UTF-8"},
	})
	if rows := mustRead(t, as(table.Characters, base), source(strings.Repeat("A", table.MaxLine+1))).Data.Rows(); rows != table.MaxLine+1 {
		t.Errorf("a long line has %d rows", rows)
	}
}

func npy(descr, shape string, values any) string {
	header := fmt.Sprintf("%-117s\n", fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", descr, shape))
	file, _ := binary.Append([]byte("\x93NUMPY\x01\x00\x76\x00"+header), binary.LittleEndian, values)
	return string(file)
}

func TestArrays(t *testing.T) {
	digit := hmm.Field{Column: "digit", Symbolic: true, Symbols: []string{"1", "2"}}
	pairs := npy("<f8", "(2, 2)", []float64{1.5, 2, math.NaN(), 1})
	checkReadings(t, source, []reading{
		{"in order", fields(wait, digit), pairs, "1: 1.5,2 ?,1"},
		{"truth values", fields(wait), npy("|b1", "(2,)", []bool{true, false}), "1: 1 0"},
		{"by number", fields(hmm.Field{Column: "x2"}), zipped(pairs), "1: 2 1"},
		{"a code in float32", with(fields(wait), func(o *table.Options) { o.Missing = []string{"-99.9"} }), npy("<f4", "(2,)", []float32{-99.9, 1}), "1: ? 1"},
		{"keys", table.Options{Fields: []hmm.Field{wait}, Sequence: "x1", Time: "x2"}, npy("<i8", "(3, 3)", []int64{7, 2, 10, 7, 1, 20, 8, 1, 30}), "7: 20 10; 8: 30"},
	})
	checkRefusals(t, source, []reading{
		{"infinite", fields(wait), npy("<f8", "(2,)", []float64{1, math.Inf(1)}), `in, row 2, column "wait": "+Inf" is not a finite number`},
		{"one row", fields(wait), npy("<f8", "(1, 3)", []float64{1, 2, 3}), "in one row"},
		{"too large", with(fields(wait), func(o *table.Options) { o.Memory = 1 << 20 }), npy("|i1", "(200000,)", make([]int8, 200000)), "is too large"},
	})
	checkError(t, mustRead(t, fields(wait, digit), source(pairs)).Explain(&hmm.DataError{Row: 1, Cause: "is odd"}), "in, row 2: is odd")
}

// workbook has sheets named A, B and so on, with each row at its first cell.
func workbook(sheets ...map[string][]any) string {
	book := excelize.NewFile()
	for k, rows := range sheets {
		name := string(rune('A' + k))
		book.NewSheet(name)
		for at, row := range rows {
			book.SetSheetRow(name, at, &row)
		}
	}
	file, _ := book.WriteToBuffer()
	return file.String()
}

func TestSheets(t *testing.T) {
	titled := map[string][]any{"B1": {"Waits"}, "B3": {"year", " Wait "}, "B4": {1990, 1.234}, "B6": {1991, "2,5"}, "B7": {1992}}
	bare := map[string][]any{"C2": {3}, "C3": {4}}
	checkReadings(t, source, []reading{
		{"titles", fields(wait), workbook(titled), "1: 1.234 2.5 ?"},
		{"by its columns", fields(wait), workbook(bare, titled), "1: 1.234 2.5 ?"},
		{"NaN as pandas writes it", fields(wait), workbook(map[string][]any{"A1": {"wait"}, "A2": {""}, "A3": {1}}), "1: ? 1"},
		{"truth values", fields(wait), workbook(map[string][]any{"A1": {"wait"}, "A2": {true}, "A3": {false}}), "1: 1 0"},
		{"by name", with(fields(wait), func(o *table.Options) { o.Sheet = "b" }), workbook(titled, bare), "1: 3 4"},
	})
	checkRefusals(t, source, []reading{
		{"several", fields(wait), workbook(titled, titled), `has several sheets with values: "A", "B"`},
		{"totals", fields(wait), workbook(map[string][]any{"A1": {"year", "wait"}, "A2": {1990, 1}, "A3": {1991, 1}, "A4": {"Total", 2}}), "in, row 4: is a row of totals"},
		{"a note", fields(wait), workbook(map[string][]any{"A1": {"year", "wait"}, "A2": {1990, 1}, "A4": {"Source: NOAA"}}), `in, row 4: has only the note "Source: NOAA"`},
		{"text", fields(wait), workbook(map[string][]any{"A1": {"wait"}, "A2": {"x"}}), `in, row 2, column "wait": "x" is not a number`},
	})
}

func TestAFormulaWithoutAResult(t *testing.T) {
	book := excelize.NewFile()
	book.SetSheetRow("Sheet1", "A1", &[]any{"wait", "word"})
	book.SetCellInt("Sheet1", "A2", 1)
	book.SetCellFormula("Sheet1", "B2", "A2+1")
	book.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)})
	file, _ := book.WriteToBuffer()
	_, err := table.Read(t.Context(), fields(word), source(file.String()))
	checkError(t, err, `row 2, column "word": the formula "=A2+1" has no stored result`)
	same(t, writtenAs(t, "out.jsonl", keeping(t, fields(wait), file.String())), `{"wait":1,"word":"=A2+1","place":0}`+"\n")
}

func TestNoTruncationGivesAShorterResult(t *testing.T) {
	from := keeping(t, fields(wait), "wait\n"+strings.Repeat("1.25\n-7\n", 20))
	packer, _ := zstd.NewWriter(nil)
	files := []string{npy("<f8", "(3,)", []float64{1, 2, 3}), string(packer.EncodeAll([]byte(written(t, from)), nil))}
	for _, name := range []string{"out.parquet", "out.xlsx", "out.csv.gz"} {
		files = append(files, writtenAs(t, name, from))
	}
	for _, file := range files {
		mustRead(t, fields(wait), source(file))
		for size := 1; size < len(file); size += 1 + len(file)/300 {
			_, err := table.Read(t.Context(), fields(wait), source(file[:size]))
			checkError(t, err, "in")
		}
	}
}

// Each refusal names an option, and that option then settles it.
func TestOptionsSettleWhatTheFileLeavesOpen(t *testing.T) {
	x1 := hmm.Field{Column: "x1", Symbolic: true}
	for _, c := range []struct {
		option, text string
		before       table.Options
		change       func(*table.Options)
		want         string
	}{
		{"Decimal", "wait;n\n1,234;1\n", fields(wait), func(o *table.Options) { o.Decimal = ',' }, "1: 1.234"},
		{"Decimal", "wait,n\n\"1,234\",1\n", fields(wait), func(o *table.Options) { o.Decimal = '.' }, "1: 1234"},
		{"Decimal", "wait;n\n1.125;1\n963;2\n", fields(wait), func(o *table.Options) { o.Decimal = ',' }, "1: 1125 963"},
		{"Decimal", "1,5\n2,25\n", fields(wait), func(o *table.Options) { o.Decimal = ',' }, "1: 1.5 2.25"},
		{"Decimal", "1,5\n2,25\n", fields(wait), func(o *table.Options) { o.Decimal = '.' }, "1: 1 2"},
		{"Delimiter", "wait\n1 234,5\n2 345,5\n", fields(wait), func(o *table.Options) { o.Delimiter = '\t' }, "1: 1234.5 2345.5"},
		{"Delimiter", "wait\n1 234,5\n2 345,5\n", fields(wait), func(o *table.Options) { o.Delimiter = ' ' }, "1: 234.5 345.5"},
		{"Missing", "wait\n?\n-999.0\n1\n", fields(wait), func(o *table.Options) { o.Missing = []string{"?", "-999"} }, "1: ? ? 1"},
		{"Missing", "wait\ninf\n1\n", fields(wait), func(o *table.Options) { o.Missing = []string{"inf"} }, "1: ? 1"},
		{"UnknownMissing", "ball\n-\n-9.0\nred\n", fields(ball), func(o *table.Options) { o.Missing = []string{"-", "-9"} }, "1: ? ? red"},
		{"Encoding", "word\n\xe9t\xe9\n", fields(word), func(o *table.Options) { o.Encoding = charmap.Windows1252 }, "1: été"},
		{"Header", "a\nb\n", fields(x1), func(o *table.Options) { o.Header = table.NoHeader }, "1: a b"},
		{"Text", "red white red\n", fields(ball), func(o *table.Options) { o.Text = table.Words }, "1: red white red"},
		{"Dates", "at,wait\n01/02/2024,1\n02/01/2024,2\n", table.Options{Fields: []hmm.Field{wait}, Time: "at"}, func(o *table.Options) { o.Dates = table.DayFirst }, "1: 2 1"},
		{"Dates", "at,wait\n01/02/2024,1\n02/01/2024,2\n", table.Options{Fields: []hmm.Field{wait}, Time: "at"}, func(o *table.Options) { o.Dates = table.MonthFirst }, "1: 1 2"},
		{"", "n:wait\n1:2\n", fields(wait), func(o *table.Options) { o.Delimiter = ':' }, "1: 2"},
	} {
		_, err := table.Read(t.Context(), c.before, source(c.text))
		if e, ok := errors.AsType[*table.Error](err); !ok || e.Option != c.option {
			t.Errorf("%q: got the error %#v, want one that names %q", c.text, err, c.option)
		}
		same(t, render(mustRead(t, with(c.before, c.change), source(c.text))), c.want)
	}
}

func TestSpellingsOfDates(t *testing.T) {
	for _, pair := range [][2]string{
		{"31JAN2024", "01FEB2024"}, {"1954q4", "1955q1"}, {"Q4 1954", "Q1 1955"}, {"2024M9", "2024M10"}, {"12/2023", "01/2024"},
		{"Wed, 31 Jan 2024 14:30:00 GMT", "Thu, 01 Feb 2024 09:00:00 GMT"}, {"31/Jan/2024:14:30:00 +0000", "01/Feb/2024:09:00:00 +0000"},
		{"1/31/2024, 11:30:00 AM", "1/31/2024, 2:30:00 PM"}, {"20240131T143000Z", "20240201T090000Z"}, {"Wed Jan 31 14:30:00 2024", "Thu Feb  1 09:00:00 2024"},
		{"2024-01-31 14:30:00+01:00", "2024-01-31 14:00:00+00:00"}, {"Jan 31 2024", "Feb 1 2024"}, {"9:30", "14:30:05"}, {"Dec-23", "Jan-24"},
		{"12.2023", "01.2024"}, {"2023-W52", "2024-W05"}, {"2024-W05", "2024-W53"}, {"20240131T1430", "20240201T0900"},
	} {
		text := fmt.Sprintf("at;wait\n%s;2\n%s;1\n", pair[1], pair[0])
		same(t, render(mustRead(t, table.Options{Fields: []hmm.Field{wait}, Time: "at"}, source(text))), "1: 1 2")
	}
}
