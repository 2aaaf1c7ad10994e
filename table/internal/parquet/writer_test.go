package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/trellis-go/hmm/table/internal/frame"
)

func written(t *testing.T, headings []frame.Heading, batches ...*frame.Batch) []byte {
	var file bytes.Buffer
	w, err := NewWriter(&file, headings)
	check(t, err)
	for _, b := range batches {
		check(t, w.Write(b))
	}
	check(t, w.Close())
	return file.Bytes()
}

func copied(t *testing.T, file []byte) []byte {
	r, err := openBytes(file, plenty)
	check(t, err)
	var out bytes.Buffer
	w, err := NewWriter(&out, r.Headings())
	check(t, err)
	check(t, eachBatch(r, 16, func(b *frame.Batch) { check(t, w.Write(b)) }))
	check(t, w.Close())
	return out.Bytes()
}

func single(c frame.Column) *frame.Batch {
	return &frame.Batch{Rows: max(len(c.Wholes), len(c.Ends), len(c.Codes)), Columns: []frame.Column{c}}
}

func textColumn(texts ...string) (c frame.Column) {
	for _, text := range texts {
		c.Add(frame.Text, []byte(text))
	}
	return c
}

func TestCopiesKeepTheirValues(t *testing.T) {
	for name, want := range fixtures {
		want = slices.Clone(want)
		for k, c := range want {
			if c.Kind == frame.Nested {
				want[k].Kind = frame.Text
			}
		}
		t.Run(name, func(t *testing.T) { expectColumns(t, copied(t, fixture(t, name)), want) })
	}
}

func TestCopiesKeepTheirTypes(t *testing.T) {
	types := func(file []byte) map[string]string {
		opened, err := parquet.OpenFile(bytes.NewReader(file), int64(len(file)))
		check(t, err)
		described := map[string]string{}
		for _, e := range opened.Root().Columns() {
			described[e.Name()] = fmt.Sprint(e.Type().LogicalType(), e.Type().Kind(), e.Type().Length())
		}
		return described
	}
	for _, name := range []string{"types", "plain"} {
		want := types(fixture(t, name))
		want["half"], want["null"] = want["float"], want["string"]
		same(t, want, types(copied(t, fixture(t, name))))
	}
}

func TestRandomBatchesComeBack(t *testing.T) {
	headings := []frame.Heading{
		{Name: "z, last", Type: doubles}, {Name: "a.b", Type: singles}, {Name: "", Type: wholes}, {Name: "é è", Type: bools},
		{Name: "when", Type: times(time.Microsecond, true)}, {Name: "few", Type: cells}, {Name: "many", Type: cells},
	}
	random, want := rand.New(rand.NewPCG(3, 4)), make([]spelled, len(headings))
	var batches []*frame.Batch
	for round, rows := range []int{1, 150_000, 9, 0, 20_000, 5_000} {
		b := &frame.Batch{Rows: rows, Columns: make([]frame.Column, len(headings))}
		for k, h := range headings {
			c := &b.Columns[k]
			if c.Type = h.Type; c.Form == frame.Cells && round%2 == 0 {
				c.Form, c.Symbols = frame.Coded, []string{"7", fmt.Sprint("round ", round), ""}
			}
			for range rows {
				addRandom(c, random, map[bool]int{false: 3, true: 1 << 30}[h.Name == "many"])
			}
			want[k].Name, want[k].Type = h.Name, h.Type
			want[k].add(c, rows)
		}
		batches = append(batches, b)
	}
	file := written(t, headings, batches...)
	got, err := spell(file, 1000)
	check(t, err)
	for k, c := range got {
		if c.Name != want[k].Name || c.Type != want[k].Type || !slices.Equal(c.Cells, want[k].Cells) {
			t.Errorf("column %q changed", want[k].Name)
		}
	}
	if !bytes.Equal(file, written(t, headings, batches...)) {
		t.Error("the same batches gave other bytes")
	}
}

func addRandom(c *frame.Column, random *rand.Rand, texts int) {
	switch missing := random.IntN(5) == 0; {
	case c.Form == frame.Coded:
		c.Codes = append(c.Codes, random.Int32N(4)-1)
	case c.Form == frame.Cells && missing:
		c.Add(frame.Missing, nil)
	case c.Form == frame.Cells:
		c.Add(frame.Number, fmt.Append(nil, random.IntN(texts)))
	case c.Form == frame.Floats && missing:
		c.Floats = append(c.Floats, math.NaN())
	case c.Form == frame.Floats:
		c.Floats = append(c.Floats, random.NormFloat64())
	case c.Form == frame.Bools:
		c.Wholes, c.Absent = append(c.Wholes, random.Int64N(2)), append(c.Absent, missing)
	default:
		c.Wholes, c.Absent = append(c.Wholes, int64(random.Uint64())>>10), append(c.Absent, missing)
	}
}

func TestNoRowsMakeAFile(t *testing.T) {
	expectColumns(t, written(t, []frame.Heading{{Name: "x", Type: doubles}}), []spelled{{Name: "x", Type: doubles}})
}

func TestSecondsBecomeMillisecondsAndOtherOriginsAreIgnored(t *testing.T) {
	seconds := frame.Type{Form: frame.Times, Tick: time.Second, Origin: "elsewhere"}
	file := written(t, []frame.Heading{{Name: "t", Type: seconds}}, single(frame.Column{Type: seconds, Wholes: []int64{-1}}))
	expectColumns(t, file, []spelled{{"t", times(time.Millisecond, false), frame.Time, []string{"1969-12-31 23:59:59"}}})
}

func TestRowGroupsAreBounded(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for columns, rows := range map[int]int{1: groupRows + 1, 2000: 5000} {
		floats := make([]float64, rows)
		for row := range floats {
			floats[row] = random.NormFloat64()
		}
		headings, b := make([]frame.Heading, columns), &frame.Batch{Rows: rows}
		for k := range headings {
			headings[k], b.Columns = frame.Heading{Name: fmt.Sprint(k), Type: doubles}, append(b.Columns, frame.Column{Type: doubles, Floats: floats})
		}
		m, _ := metadata(t, written(t, headings, b))
		same(t, int64(rows), m.NumRows)
		for _, group := range m.RowGroups {
			if group.TotalByteSize > groupBytes+8*stepValues || group.NumRows > groupRows {
				t.Errorf("a group has %d rows in %d bytes", group.NumRows, group.TotalByteSize)
			}
		}
	}
}

func TestRareTypesAreCopied(t *testing.T) {
	for _, test := range []struct {
		node parquet.Node
		kind frame.Kind
		want string
	}{
		{parquet.Decimal(2, 9, parquet.ByteArrayType), frame.Number, "-1.29"},
		{parquet.TimeAdjusted(parquet.Nanosecond, false), frame.Text, "23:59:59.999999999"},
		{parquet.IntervalNode(), frame.Text, "twelve bytes"},
		{parquet.BSON(), frame.Text, "\xff"},
	} {
		file := written(t, []frame.Heading{{Name: "x", Origin: test.node.Type()}}, single(textColumn(test.want, test.want)))
		expectColumns(t, copied(t, file), []spelled{{"x", cells, test.kind, []string{test.want, test.want}}})
	}
}

func TestValuesThatDoNotFitAreRefused(t *testing.T) {
	r, err := openBytes(fixture(t, "types"), plenty)
	check(t, err)
	seconds := frame.Heading{Name: "seconds", Type: times(time.Second, false)}
	headings := append(r.Headings(), seconds)
	for _, test := range []struct {
		name, want string
		column     frame.Column
	}{
		{"string", "not UTF-8", textColumn("a", "\xff")},
		{"string", "not UTF-8", frame.Column{Form: frame.Coded, Codes: []int32{1, 0}, Symbols: []string{"\xff", "a"}}},
		{"date", "DATE", frame.Column{Type: times(frame.Day, false), Wholes: []int64{0, 1 << 31}}},
		{"seconds", "TIMESTAMP", frame.Column{Type: seconds.Type, Wholes: []int64{0, 1 << 60}}},
		{"cents", "DECIMAL(5,2)", textColumn("-1.00", "0.001")},
		{"time", "TIME", textColumn("24:00:00", "noon")},
		{"pair", "FIXED_LEN", textColumn("ab", "abc")},
	} {
		k := slices.IndexFunc(headings, func(h frame.Heading) bool { return h.Name == test.name })
		w, err := NewWriter(io.Discard, headings[k:k+1])
		check(t, err)
		err = w.Write(single(test.column))
		if fault, ok := errors.AsType[*frame.Error](err); !ok || fault.Row != 2 || fault.Column != test.name || !strings.Contains(fault.Err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.name, err, test.want)
		}
	}
}

func TestBadHeadingsAreRefused(t *testing.T) {
	for _, headings := range [][]frame.Heading{{{Name: "a"}, {Name: "a"}}, {{Name: "\xff"}}, make([]frame.Heading, 1<<16)} {
		if _, err := NewWriter(io.Discard, headings); err == nil {
			t.Errorf("%d columns gave no error", len(headings))
		}
	}
}

func TestAFailureToWriteIsReported(t *testing.T) {
	_, out := io.Pipe()
	check(t, out.Close())
	w, err := NewWriter(out, nil)
	check(t, err)
	if err := w.Close(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
