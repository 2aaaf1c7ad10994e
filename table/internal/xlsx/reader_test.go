package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/trellis-go/hmm/table/internal/frame"
	"github.com/xuri/excelize/v2"
)

const (
	plenty    = 1 << 30
	sheetPart = "xl/worksheets/sheet1.xml"
	namespace = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
)

// must is for steps that only prepare a test.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture returns a file that testdata/make_xlsx.py wrote.
func fixture(name string) []byte { return must(os.ReadFile("testdata/" + name + ".xlsx")) }

func zipOf(parts map[string]string) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		must(io.WriteString(must(w.Create(name)), parts[name]))
	}
	return must(&file, w.Close()).Bytes()
}

// workbookWith returns a written workbook with some parts added or replaced.
func workbookWith(changes map[string]string) []byte {
	parts := map[string]string{}
	file := must(write(0))
	for _, part := range must(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File {
		parts[part.Name] = string(must(io.ReadAll(must(part.Open()))))
	}
	maps.Copy(parts, changes)
	return zipOf(parts)
}

func sheetOf(content string) string { return "<worksheet" + namespace + ">" + content + "</worksheet>" }
func withSheet(content string) []byte {
	return workbookWith(map[string]string{sheetPart: sheetOf(content)})
}
func withRows(rows string) []byte { return withSheet("<sheetData>" + rows + "</sheetData>") }

func open(file []byte, sheet string, memory int64) (*Reader, error) {
	return NewReader(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))), sheet, func([]frame.Cell) bool { return false }, memory)
}

// lines returns each row's number and cells, which start with a mark of their kind.
func lines(file []byte) (lines []string, err error) {
	r, err := open(file, "", plenty)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	marks := map[frame.Kind]string{frame.Text: "'", frame.Bool: "?", frame.Time: "@", frame.Formula: "!"}
	for {
		cells, row, err := r.Next()
		if err == io.EOF {
			return lines, nil
		} else if err != nil {
			return nil, err
		}
		line := fmt.Sprint(row)
		for _, cell := range cells {
			line += "|" + marks[cell.Kind] + string(cell.Text)
		}
		lines = append(lines, line)
	}
}

func checkLines(t *testing.T, file []byte, want ...string) {
	t.Helper()
	got, err := lines(file)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestValuesThatOpenpyxlWrote(t *testing.T) {
	for _, name := range []string{"values", "values_1904", "values_iso"} {
		t.Run(name, func(t *testing.T) {
			checkLines(t, fixture(name),
				"1|'007|' a<b |'very bold|?true|'#N/A|!=A2+1",
				"2|1234.5678|0.12||-1e-07",
				"4|@2024-01-31|@2024-01-31 00:00:00|@2024-01-31 14:30:00.25|@1900-02-28",
				"5||'14:30:00|'36:00:01.5")
		})
	}
}

func TestMergedCells(t *testing.T) {
	checkLines(t, fixture("index"), "1|'site|'day|'rain", "2|'a|1|0.1", "3|'a|2", "4|'b|1|3", "5|'b|2|4")

	checkLines(t, withSheet(`<sheetData><row r="1"><c><v>7</v></c></row><row r="3"><c r="C3"><v>1</v></c></row>`+
		`<row r="4"><c r="C4"><v>2</v></c></row></sheetData>`+
		`<mergeCells><mergeCell ref="A1:B3"/><mergeCell ref="D3:D4"/><mergeCell ref="A9:A10"/></mergeCells>`),
		"1|7", "3|7||1", "4|||2")
}

func TestRowsWithoutValues(t *testing.T) {
	checkLines(t, fixture("nan_column"), "1|'a", "2|1", "3|", "4|3", "5|")
	checkLines(t, fixture("nan_columns"), "1|'a|'b", "2|1|'x", "3||", "4|3", "5||")
	checkLines(t, workbookWith(map[string]string{
		"xl/sharedStrings.xml": "<sst" + namespace + "><si><t/></si></sst>",
		sheetPart: sheetOf(`<sheetData><row r="1"><c><v>1</v></c></row><row r="2"/><row r="3"><c s="1"/></row>` +
			`<row r="4"><c t="s"><v>0</v></c><c s="1"/></row></sheetData>`),
	}), "1|1", "4|")
}

func TestOnlyStoredCellsCount(t *testing.T) {
	checkLines(t, withSheet(`<dimension ref="A1"/><cols><col min="1" max="2" style="1"/></cols><sheetData>`+
		`<row r="2"><c r="B2"><v>45322</v></c></row><row r="1048576"><c r="XFD1048576" s="1"/></row></sheetData>`),
		"2||45322")
}

func TestCells(t *testing.T) {
	for xml, want := range map[string]string{
		`<c><v>0.10000000000000001</v></c><c/><c><v> 1E+3 </v></c><c><v>NaN</v></c>`:                          "0.1||1000",
		`<c><f>1+1</f><v>2</v></c><c><f>0</f><v>0</v></c><c t="str"><f>""</f><v/></c>`:                        "2|0",
		`<c><f>A2</f></c><c><f t="shared" si="0"/></c>`:                                                       "!=A2|!=",
		`<c t="inlineStr"><is><t>_x000D__x005F_x0041__x12</t></is></c>`:                                       "'\r_x0041__x12",
		`<c t="inlineStr"><is><t>雨</t><rPh><t>アメ</t></rPh></is></c>`:                                          "'雨",
		`<c t="d"><v>2024-01-31T14:30:00.0006+01:00</v></c>`:                                                  "@2024-01-31 13:30:00.001Z",
		`<c s="1"><v>45322.5</v></c><c s="2"><v>45322.99999999999</v></c>`:                                    "@2024-01-31 12:00:00|@2024-02-01 00:00:00",
		`<c s="1"><v>60</v></c><c s="1"><v>61</v></c><c s="1"><v>20240131</v></c><c s="1"><v>-700000</v></c>`: "60|@1900-03-01|20240131|-700000",
	} {
		checkLines(t, withRows("<row>"+xml+"</row>"), "1|"+want)
	}
}

func TestZeroThatAwaitsRecalculation(t *testing.T) {
	checkLines(t, workbookWith(map[string]string{
		"xl/workbook.xml": `<workbook` + namespace + ` xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">` +
			`<sheets><sheet name="a" r:id="rId1"/></sheets><calcPr fullCalcOnLoad="1"/></workbook>`,
		sheetPart: sheetOf(`<sheetData><row><c><f>B1+1</f><v>0</v></c><c><v>0</v></c><c><f>1+1</f><v>2</v></c></row></sheetData>`),
	}), "1|!=B1+1|0|2")
}

func TestFormats(t *testing.T) {
	const number, date, moment = "45322", "@2024-01-31", "@2024-01-31 00:00:00"
	check := func(style excelize.Style, value float64, want string) {
		t.Helper()
		book := excelize.NewFile()
		err := errors.Join(book.SetCellValue("Sheet1", "A1", value), book.SetCellValue("Sheet1", "B1", "shared"),
			book.SetCellStyle("Sheet1", "A1", "A1", must(book.NewStyle(&style))))
		checkLines(t, must(must(book, err).WriteToBuffer()).Bytes(), "1|"+want+"|'shared")
	}
	for id, want := range map[int]string{4: number, 11: number, 14: date, 17: date, 20: moment, 22: moment, 46: "'1087728:00:00", 49: number} {
		check(excelize.Style{NumFmt: id}, 45322, want)
	}
	for code, want := range map[string]string{
		`General" days"`: number, `[Red]0.0\m`: number, `[$USD] #,##0_)`: number, `0.0 days`: number, `[Magenta]General`: number,
		`.00 "s"`: number, `General" [h]"`: number, `#,000 \d;d`: number,
		`mmm`: date, `[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`: date, `DD.MM.YYYY;@`: date, `yyyy" hs"`: date,
		`m/d/yy h:mm AM/PM`: moment, `yyyy-mm-dd hh:mm:ss.000`: moment,
	} {
		check(excelize.Style{CustomNumFmt: &code}, 45322, want)
	}
	for code, want := range map[string]string{`h:mm`: "'30:00:00", `[mm]:ss.0`: "'30:00:00", `yyyy`: "@1900-01-01 06:00:00"} {
		check(excelize.Style{CustomNumFmt: &code}, 1.25, want)
	}
	check(excelize.Style{NumFmt: 46}, -0.25, "'-06:00:00")
}

func TestChoiceOfSheet(t *testing.T) {
	file := fixture("sheets")
	for name, want := range map[string]string{"Rain ": "Rain ", " rAIN": "Rain ", "2": "Rain ", "1": "1", "old": "Old", "Empty": "Empty"} {
		if r, err := open(file, name, plenty); err != nil || r.Sheet() != want {
			t.Errorf("%q: got %v, %v", name, r, err)
		}
	}
	for name, want := range map[string]string{
		"":      `has several sheets with values: "Rain ", "1"`,
		"5":     `has no sheet "5"; its sheets are "Empty", "Old" (hidden), "Rain ", "1", "Chart"`,
		"chart": `has a chart or the like as its sheet "Chart"`,
	} {
		_, err := open(file, name, plenty)
		checkError(t, err, want)
		if errors.Is(err, ErrSeveralSheets) != (name == "") {
			t.Errorf("%q: %v wraps the wrong error", name, err)
		}
	}
	checkLines(t, fixture("one_sheet"), "1|'Rain ")
}

func TestRefusals(t *testing.T) {
	var locked bytes.Buffer
	must(excelize.NewFile().WriteTo(&locked, excelize.Options{Password: "secret"}))
	const row = `<row r="2"><c><v>1</v></c></row>`
	for want, file := range map[string][]byte{
		"is not an Excel workbook":   []byte("a,b\n1,2\n"),
		"protected by a password":    locked.Bytes(),
		"old format":                 []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
		"no .xlsx workbook in it":    zipOf(map[string]string{"rain.csv": ""}),
		".xlsb":                      zipOf(map[string]string{"xl/workbook.bin": "", "xl/_rels/workbook.bin.rels": ""}),
		"has no values":              withRows(`<row><c t="inlineStr"/></row>`),
		`"Sheet1" is lost`:           workbookWith(map[string]string{sheetPart: ""}),
		"unexpected EOF":             workbookWith(map[string]string{sheetPart: "<worksheet" + namespace + "><sheetData>" + row}),
		"closed by </row>":           withRows(row + "<row><c></row>"),
		"column number":              withRows(`<row r="1"><c r="XFE1"/></row>`),
		"lacks the style 9":          withRows(`<row><c s="9"><v>1</v></c></row>`),
		`row 3, column "B": is dam`:  withRows(row + `<row><c/><c><v>1,5</v></c></row>`),
		`"0" as a value of the type`: withRows(`<row><c t="s"><v>0</v></c></row>`),
	} {
		_, err := lines(file)
		checkError(t, err, want)
	}
	_, err := lines(workbookWith(map[string]string{"xl/sharedStrings.xml": "<sst"}))
	checkError(t, err, "is damaged")
	_, err = open(withRows(row+strings.Repeat(" ", 1<<20)), "", 8<<20)
	checkError(t, err, "unzips to more than the memory allowed")
}

func TestDamageNeverChangesValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"values", "index"} {
		file := fixture(name)
		want := must(lines(file))
		for length := len("PK"); length < len(file); length += 7 {
			_, err := lines(file[:length])
			checkError(t, err, "is cut short")
		}
		for range 500 {
			changed, at := slices.Clone(file), random.IntN(len(file))
			changed[at] ^= 1 << random.IntN(8)
			if got, err := lines(changed); errors.Is(err, io.EOF) || err == nil && !slices.Equal(got, want) {
				t.Errorf("%s, changed at byte %d: got %q, %v", name, at, got, err)
			}
		}
	}
}
