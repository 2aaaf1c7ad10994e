package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/trellis-go/hmm/table/internal/frame"
)

func cellsOf(kind frame.Kind, texts ...string) (c frame.Column) {
	for _, text := range texts {
		c.Add(kind, []byte(text))
	}
	return c
}

// write returns a workbook whose columns are named as the sheet names them.
func write(rows int, columns ...frame.Column) ([]byte, error) {
	var file bytes.Buffer
	var headings []frame.Heading
	for k, c := range columns {
		headings = append(headings, frame.Heading{Name: must(excelize.ColumnNumberToName(k + 1)), Type: c.Type})
	}
	w := must(NewWriter(&file, headings))
	w.Write(&frame.Batch{Rows: rows, Columns: columns}) // Close repeats any error
	err := w.Close()
	return file.Bytes(), err
}

func TestEveryForm(t *testing.T) {
	columns := []frame.Column{
		{Form: frame.Floats, Floats: []float64{1e18, math.Inf(-1), math.NaN()}},
		{Form: frame.Wholes, Wholes: []int64{-999_999_999_999_999, 1e15, 0}, Absent: []bool{false, false, true}},
		{Form: frame.Bools, Wholes: []int64{1, 0, 0}},
		{Form: frame.Times, Tick: frame.Day, Wholes: []int64{19753, -25508, -25509}},
		{Form: frame.Times, Tick: time.Microsecond, UTC: true, Wholes: []int64{0, 1000, 1}},
		{Form: frame.Coded, Codes: []int32{1, -1, 0}, Symbols: []string{"12", "=A1"}},
		cellsOf(frame.Number, "2.5e-3", "1e999", "+Inf"),
		cellsOf(frame.Nested, "[1]", "{}", "[]"),
	}
	file := must(write(3, columns...))
	checkLines(t, file,
		"1|'A|'B|'C|'D|'E|'F|'G|'H",
		"2|1000000000000000000|-999999999999999|?true|@2024-01-31|@1970-01-01 00:00:00|'=A1|0.0025|'[1]",
		"3|'-Inf|'1000000000000000|?false|@1900-03-01|@1970-01-01 00:00:00.001||'1e999|'{}",
		"4|||?false|'1900-02-28|'1970-01-01 00:00:00.000001Z|'12|'+Inf|'[]")
	if !bytes.Equal(file, must(write(3, columns...))) {
		t.Error("the same table gave other bytes")
	}

	book := must(excelize.OpenReader(bytes.NewReader(file)))
	defer book.Close()
	want := []string{"TRUE", "2024-01-31", "1970-01-01 00:00:00", "=A1", "0.0025", "[1]"}
	if diff := cmp.Diff(want, must(book.GetRows("Sheet1"))[1][2:]); diff != "" {
		t.Errorf("as excelize shows it:\n%s", diff)
	}
	if formula, width := must(book.GetCellFormula("Sheet1", "F2")), must(book.GetColWidth("Sheet1", "E")); formula != "" || width < 19 {
		t.Errorf("got the formula %q and the width %v", formula, width)
	}
}

func TestRandomValuesComeBack(t *testing.T) {
	const rows = 3000
	random := rand.New(rand.NewPCG(5, 6))
	pieces := []string{" ", "\t", "\r", "\n", "_", "._x0041_", "\x1b", "x", "<", "&", "]]>", "😀", "="}
	numbers, texts := frame.Column{Form: frame.Floats}, frame.Column{}
	times := frame.Column{Form: frame.Times, Tick: time.Millisecond}
	want := []string{"1|'A|'B|'C"}
	for row := range rows {
		var text []byte
		for range 1 + random.IntN(6) {
			text = append(text, pieces[random.IntN(len(pieces))]...)
		}
		x, millis := math.Ldexp(random.NormFloat64(), random.IntN(200)-100), random.Int64N(255e12)-2e12
		texts.Add(frame.Text, text)
		numbers.Floats, times.Wholes = append(numbers.Floats, x), append(times.Wholes, millis)
		moment := time.UnixMilli(millis).UTC().Format(time.DateTime + ".999")
		want = append(want, fmt.Sprintf("%d|%s|@%s|'%s", row+2, frame.AppendFloat(nil, x, 64), moment, text))
	}
	checkLines(t, must(write(rows, numbers, times, texts)), want...)
}

func TestLargeSheetNeedsNoTemporaryFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	const length = 30_000
	const rows = excelize.StreamChunkSize/length + 1
	column := cellsOf(frame.Text, slices.Repeat([]string{strings.Repeat("&", length/len("&amp;"))}, rows)...)
	var file bytes.Buffer
	w := must(NewWriter(&file, make([]frame.Heading, 1)))
	if err := w.Write(&frame.Batch{Rows: rows, Columns: []frame.Column{column}}); err != nil || len(must(os.ReadDir(folder))) > 0 {
		t.Errorf("before Close, got %v and the files %v", err, must(os.ReadDir(folder)))
	}
	if got := must(lines(must(&file, w.Close()).Bytes())); len(got) != rows || len(must(os.ReadDir(folder))) > 0 {
		t.Errorf("got %d rows and the files %v", len(got), must(os.ReadDir(folder)))
	}
}

func TestWidestSheet(t *testing.T) {
	file := must(write(0, make([]frame.Column, MaxColumns)...))
	cells, _, err := must(open(file, "", plenty)).Next()
	if err != nil || len(cells) != MaxColumns {
		t.Fatalf("got %d cells, %v", len(cells), err)
	}
	for k, cell := range cells {
		if name := must(excelize.ColumnNumberToName(k + 1)); string(cell.Text) != name {
			t.Fatalf("column %s is named %s", name, cell.Text)
		}
	}
}

func TestWhatASheetCannotHold(t *testing.T) {
	_, err := NewWriter(io.Discard, make([]frame.Heading, MaxColumns+1))
	checkError(t, err, "cannot hold 16385 columns")
	_, err = NewWriter(io.Discard, []frame.Heading{{Name: "\xe9"}})
	checkError(t, err, `row 1, column "A": is not UTF-8`)

	for text, want := range map[string]error{"\xe9": errNotUTF8, strings.Repeat("😀", 1<<14): errTooLong} {
		file, err := write(2, cellsOf(frame.Text, strings.Repeat("é", excelize.TotalCellChars), text))
		if got, ok := errors.AsType[*frame.Error](err); !ok || *got != (frame.Error{Row: 3, Column: "A", Err: want}) {
			t.Errorf("got %v, want %v", err, want)
		}
		if _, err := lines(file); err == nil {
			t.Error("the incomplete file can be read")
		}
	}

	w := must(NewWriter(io.Discard, nil))
	if got := []error{w.Write(&frame.Batch{Rows: MaxRows - 1}), w.Write(&frame.Batch{Rows: 1})}; !slices.Equal(got, []error{nil, errTooManyRows}) {
		t.Errorf("at the last row and after it, got %v", got)
	}
}

func TestFailureToWrite(t *testing.T) {
	reader, closed := io.Pipe()
	reader.Close()
	w, err := NewWriter(closed, nil)
	if err == nil {
		err = w.Close()
	}
	if err != io.ErrClosedPipe {
		t.Errorf("got %v", err)
	}
}
