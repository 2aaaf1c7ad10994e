package table_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

func TestSpellingsOfOneTable(t *testing.T) {
	const clean = "wait,ball\n1.5,red\n-20,white\n"
	utf16, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	var readings []reading
	for name, text := range map[string]string{
		"clean":            clean,
		"gzip":             zipped(clean),
		"two gzip members": zipped(clean[:13]) + zipped(clean[13:]),
		"byte-order mark":  "\ufeff" + clean,
		"UTF-16":           utf16,
		"CR LF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"no last line end": strings.TrimSpace(clean),
		"blank lines":      "\n" + strings.ReplaceAll(clean, "\n", "\n \n"),
		"tabs":             strings.ReplaceAll(clean, ",", "\t"),
		"bars":             strings.ReplaceAll(clean, ",", "|"),
		"aligned":          " wait   ball\n  1.5   red\n  -20\twhite \n",
		"decimal comma":    "wait;ball\n1,5;red\n-20;white\n",
		"quoted":           "\"wait\",\"ball\"\n\"1,5\", \"red\"\n\"-20\",\"white\"\n",
		"padded":           "Wait , BALL\n1.5 , red\n−20, white \n",
		"empty tails":      strings.ReplaceAll(clean, "\n", ",,\n") + ",,,\n",
		"title":            "The wait for a ball,\n,\n" + clean,
		"details":          "Station,North\nYear,2024\n" + clean,
		"comments":         "# wait, ball\n# \"open\nsep=,\n" + clean,
		"numpy header":     "# wait ball\n1.5 red\n-2e1 white\n",
		"pandas index":     ",wait,ball\n0,1.5,red\n1,-20,white\n",
		"R row names":      "\"wait\" \"ball\"\n\"1\" 1.5 \"red\"\n\"2\" -20 \"white\"\n",
		"no header":        "1.5,red\n-20,white\n",
		"other columns":    "note,ball,wait\n\"two\nlines\",red,1.5\n\xe9t\xe9 5\",white,-20\n",
	} {
		readings = append(readings, reading{name, fields(wait, ball), text, "1: 1.5,red -20,white"})
	}
	checkReadings(t, source, readings)
}

func TestValues(t *testing.T) {
	lenient := table.Options{Fields: []hmm.Field{ball}, UnknownMissing: true}
	region := hmm.Field{Column: "region", Symbolic: true, Symbols: []string{"EU", "NA"}}
	checkReadings(t, source, []reading{
		{"missing", fields(wait, ball), "wait,ball\nNA,\n,NA\nnan,null\nNULL,NaN\n", "1: ?,? ?,? ?,? ?,?"},
		{"missing as pandas writes it", fields(wait), "wait\n1\n\"\"\n2\n", "1: 1 ? 2"},
		{"a listed NA", fields(region), "region\nNA\nnull\n", "1: NA ?"},
		{"unknown as missing", lenient, "ball\nred\ngreen\n", "1: red ?"},
		{"any symbols", fields(word), "word\nNew York\n a\nNA\na\n", "1: New York a ? a"},
		{"one column with decimal commas", fields(wait), "wait\n1,234\n4,5\n", "1: 1.234 4.5"},
		{"one column below a title", fields(ball), "Draws\n\"\"\nball\nred\n", "1: red"},
		{"thousands", fields(wait), "wait,n\n\"1,234\",1\n\"1,234.5\",2\n", "1: 1234 1234.5"},
		{"thousands points", fields(wait), "wait;n\n1.234;0,5\n1\u00a0234,567;2\n", "1: 1234 1234.567"},
		{"months prove no point", fields(wait), "month;wait;n\n01.2024;1,234;0,5\n", "1: 1.234"},
		{"points beside semicolons", fields(wait), "n;wait\n0.5;1.234\n1;963\n", "1: 1.234 963"},
		{"a point from another column", fields(wait), "wait,n\n\"1,234\",0.5\n", "1: 1234"},
		{"spaces for thousands", fields(wait), "wait\n1 234,5\n963\n", "1: 1234.5 963"},
		{"quoted row numbers", fields(wait), "\"wait\"\n\"1\" 234.5\n\"2\" 345.5\n", "1: 234.5 345.5"},
		{"#N/A is no comment", fields(wait), "#N/A\n1\n3\n", "1: ? 1 3"},
		{"truth values", fields(wait), "TRUE\nfalse\n True\n", "1: 1 0 1"},
		{"a year without a value", fields(wait), "year,wait\n1990,\nX,\n1992,1\n", "1: ? ? 1"},
		{"numbered columns", fields(hmm.Field{Column: "x2"}), "1,2\n3,4\n", "1: 2 4"},
		{"exact case first", fields(wait), "WAIT,wait\n1,2\n", "1: 2"},
		{"interleaved", table.Options{Fields: []hmm.Field{wait}, Sequence: "ID"}, "id,wait\nb,1\nNA,2\nb,3\n", "b: 1 3; NA: 2"},
	})
}

func TestRefusals(t *testing.T) {
	grouped := table.Options{Fields: []hmm.Field{wait}, Sequence: "id"}
	checkRefusals(t, source, []reading{
		{"empty", fields(wait), "", "in: has no rows"},
		{"only a header", fields(wait), "wait\n", "in: has no rows"},
		{"absent", fields(wait), "Title\nyear;flow\n1;2,5\n", `in: has no column "wait"; its columns are "year", "flow"`},
		{"a value is no header", fields(word), "text\nthe\nword\nis\n", `its columns are "text"`},
		{"pandas without names", fields(wait), ",0\n0,1.5\n", `its columns are "Unnamed: 0", "0"`},
		{"twice", fields(wait), "wait,wait\n1,2\n", "more than one column"},
		{"typo", fields(wait), "wait\r\n1\r\n\r\n4.x\r\n", `in, line 4, column "wait": "4.x" is not a number`},
		{"infinite", fields(wait), "wait\n1e999\n", `"1e999" is not a finite number`},
		{"thousands or decimals", fields(wait), "wait;n\n1,234;1\n", `"1,234" may mark thousands or decimals`},
		{"a point for thousands", fields(wait), "wait;n\n1.125;1\n963;2\n", `"1.125" may mark thousands or decimals`},
		{"a comma beside months", fields(wait), "month;wait\n01.2024;1,234\n02.2024;2,345\n", `"1,234" may mark thousands or decimals`},
		{"a comma beside points", fields(wait), "n;wait\n0.5;1,234\n", `"1,234" may mark thousands or decimals`},
		{"columns disagree", fields(wait), "a;b;wait\n0,5;0.5;1,234\n", `"1,234" may mark thousands or decimals`},
		{"columns disagree without semicolons", fields(wait), "a|b|wait\n0.5|0,5|1,234\n", `"1,234" may mark thousands or decimals`},
		{"a point beside decimal commas", fields(wait), "wait,n\n1.234,\"0,5\"\n", `"1.234" may mark thousands or decimals`},
		{"a point beside decimal commas and tabs", fields(wait), "wait\tn\n1.234\t0,5\n2.345\t1,5\n", `"1.234" may mark thousands or decimals`},
		{"either mark", fields(wait), "wait|n\n1.234|1\n1,234|2\n", `either "1.234" or "1,234" marks thousands`},
		{"two marks", fields(wait), "wait;n\n1,5;1\n2.5;1\n", `line 3, column "wait": "2.5" does not have the decimal mark`},
		{"columns or decimals", fields(wait), "1,5\n2,25\n", "may part columns or mark decimals"},
		{"one line", fields(ball), "red white red\n", "on one line"},
		{"a name with a unit", fields(wait), "Wait (min)\n2\n", `its columns are "Wait (min)"`},
		{"too few columns", fields(wait, ball), "1\n2\n", "only 1 of the 2 columns"},
		{"short row", fields(wait), "wait,n\n1,2\n3", "line 3: has 1 of the table's 2 cells"},
		{"long row", fields(wait), "n,wait\n1,2,5\n2,3,5\n", "line 2: has 3 cells"},
		{"open quote", fields(wait), "wait,n\n1,\"a\n2,b\n", "line 2: has a quotation mark that is not closed"},
		{"totals", fields(wait), "year,wait\n1990,1\n1991,2\nTotal,3\n", "line 4: is a row of totals"},
		{"means", fields(wait), "year,wait\n1990,1\n1991,3\nMean: ,2\n", "line 4: is a row of totals"},
		{"margins", fields(wait), "day,wait\n2024-01-01,1\n2024-01-02,3\nAll,4\n", "line 4: is a row of totals"},
		{"a note", fields(wait), "year,wait\n" + strings.Repeat("1990,1\n", 99) + "1) estimated,\n", `line 101: has only the note "1) estimated"`},
		{"a label with digits", fields(wait), "wait\n1_2\n", `"1_2" is not a number`},
		{"unknown symbol", fields(ball), "ball\n\x1b[2J\n", `line 2, column "ball": "\x1b[2J" is not one of the model's symbols ("red", "white")`},
		{"Latin-1 symbol", fields(word), "word\n\xe9t\xe9\n", "is not UTF-8"},
		{"no sequence column", grouped, "wait\n1\n", `has no column "id"`},
		{"no sequence", grouped, "id,wait\na,1\n,2\n", `line 3, column "id": is empty`},
	})
}

func TestHeadersWithoutFields(t *testing.T) {
	for text, want := range map[string]string{
		"# c1,c2\n1.5,2\n3,4\n":         "c1|c2|",
		"# a, b\nc1,c2\n1.5,2\n":        "c1|c2|",
		"# exported 2026\n1.5 2\n3 4\n": "x1|x2|",
		"# a title,\n1.5,2\n3,4\n":      "x1|x2|",
		"sky\nlight rain\nheavy rain\n": "sky|",
		"Nile\nyear flow\n1871 1120\n":  "year|flow|",
	} {
		var got string
		mustRead(t, table.Options{Choose: func(columns []table.Heading) ([]hmm.Field, error) {
			for _, c := range columns {
				got += c.Name + "|"
			}
			return []hmm.Field{{Column: columns[0].Name, Symbolic: true}}, nil
		}}, source(text))
		same(t, got, want)
	}
}

func TestDoubtfulReadingsWarn(t *testing.T) {
	optional := table.Options{Fields: []hmm.Field{wait}, Sequence: "id", SequenceOptional: true}
	for warning, r := range map[string]reading{
		"line 3: rows of empty cells are read as missing": {"", fields(wait, ball), "wait,ball\n1,red\n,\n,\n2,red\n,\n", "1: 1,red ?,? ?,? 2,red"},
		"line 3: rows of empty cells are skipped":         {"", fields(wait), "n,wait\n1,1\n,\n2,2\n", "1: 1 2"},
		"reads the first 1 of its 2 columns":              {"", fields(wait), "1.5 7\n2.5 8\n", "1: 1.5 2.5"},
		"line 1: is read as data":                         {"", fields(wait), "0\n2.5\n", "1: 0 2.5"},
		`"1,120" in column "wait" is read as thousands`:   {"", fields(wait), "wait,n\n\"1,120\",1\n963,2\n", "1: 1120 963"},
		`"1.120" in column "wait" is read as thousands`:   {"", fields(wait), "wait;n\n1.120;1\n963;2\n", "1: 1120 963"},
		"is read as a decimal point":                      {"", fields(wait), "wait\tids\n1.234\t1,2\n", "1: 1.234"},
		"is read as one sequence":                         {"", optional, "wait\n1\n", "1: 1"},
	} {
		var warnings []string
		r.options.Warn = func(e *table.Error) { warnings = append(warnings, e.Error()) }
		got := render(mustRead(t, r.options, source(r.text)))
		if got != r.want || len(warnings) != 1 || !strings.Contains(warnings[0], warning) {
			t.Errorf("got %q and the warnings %q, want %q and %q", got, warnings, r.want, warning)
		}
	}
}

func TestTime(t *testing.T) {
	sorted := table.Options{Fields: []hmm.Field{wait}, Time: "at"}
	dated := func(dates ...string) string {
		text := "at;wait\n"
		for k, date := range dates {
			text += date + ";" + string(rune('1'+k)) + "\n"
		}
		return text
	}
	panel := "id,at,wait\na,2024-01-02,1\nb,2024-01-01,2\na,2024-01-03,3\n"
	checkReadings(t, source, []reading{
		{"ISO", sorted, dated("2024-02-01", "2024-01-31 23:59:59.5", "2024-01-31T23:59"), "1: 3 2 1"},
		{"zones", sorted, dated("2024-01-01T00:30:00Z", "2024-01-01T01:00:00+02:00"), "1: 2 1"},
		{"day first", sorted, dated("01/02/2024", "02/01/2024", "13/01/2024"), "1: 2 3 1"},
		{"month first", sorted, dated("1/2/2024", "2/1/2024", "1/13/2024"), "1: 1 3 2"},
		{"either way", sorted, dated("01/03/2024", "01/02/2024"), "1: 2 1"},
		{"month names", sorted, dated("1 Feb 2024", "31 Jan 2024"), "1: 2 1"},
		{"quarters", sorted, dated("1955Q1", "1954Q4"), "1: 2 1"},
		{"numbers and ties", sorted, dated("10", "9,5", "10", "-1"), "1: 4 2 1 3"},
		{"nanoseconds", sorted, dated("1700000000000000002", "1700000000000000001"), "1: 2 1"},
		{"numbers that start as months do", sorted, dated("12.2023", "1.2024", "1.5"), "1: 2 3 1"},
		{"no name", table.Options{Fields: []hmm.Field{wait}, Time: "Unnamed: 0"}, ",wait\n2024-01-02,1\n2024-01-01,2\n", "1: 2 1"},
		{"the file's order", table.Options{Fields: []hmm.Field{wait}, KeepOrder: true}, panel, "1: 1 2 3"},
		{"forwards in one reading", fields(wait), dated("01/12/2024", "02/01/2024", "02/13/2024"), "1: 1 2 3"},
		{"forwards in each sequence", table.Options{Fields: []hmm.Field{wait}, Sequence: "id"}, panel, "a: 1 3; b: 2"},
	})
	checkRefusals(t, source, []reading{
		{"backwards", fields(wait), panel, `line 3, column "at": the dates run backwards at "2024-01-01"`},
		{"backwards as it turns out", fields(wait), dated("01/02/2024", "02/01/2024", "13/02/2024"), `line 3, column "at": the dates run backwards`},
		{"backwards without a name", fields(wait), ",wait\n2024-01-02,1\n2024-01-01,2\n", `column "Unnamed: 0": the dates run backwards`},
		{"backwards in months", fields(wait), dated("01.2024", "12.2023"), "run backwards"},
		{"backwards in digits", fields(wait), "date,wait\n20240102,1\n20240101,2\n", "run backwards"},
		{"ambiguous", sorted, dated("01/02/2024", "02/01/2024"), "which part is the day"},
		{"short years", sorted, dated("24/01/31", "25/01/01"), "which part is the day"},
		{"no date", fields(wait), dated("2024-01-01", "2024-01-02", "Both"), `line 4, column "at": "Both" is not a date or time in a known form, such as 2024-01-31; remove`},
		{"missing", sorted, dated("2024-01-01", ""), `line 3, column "at": is missing`},
	})
	_, err := table.Read(t.Context(), sorted, source(dated("spring", "summer")))
	same(t, err.Error(), `in, line 2, column "at": "spring" is not a date or time in a known form, such as 2024-01-31`)
}
