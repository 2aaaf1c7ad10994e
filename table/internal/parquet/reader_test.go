package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/trellis-go/hmm/table/internal/frame"
)

const (
	plenty = 64 << 20
	null   = "(null)"
)

// A spelled is a column as text. Its type has no origin, and its kind is that of its last value.
type spelled struct {
	Name  string
	Type  frame.Type
	Kind  frame.Kind
	Cells []string
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func fixture(t *testing.T, name string) []byte {
	data, err := os.ReadFile("testdata/" + name + ".parquet")
	check(t, err)
	return data
}

func openBytes(file []byte, memory int64) (frame.Reader, error) {
	return NewReader(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))), memory)
}

// eachBatch reads the columns that are named, or all.
func eachBatch(r frame.Reader, most int, do func(*frame.Batch), names ...string) error {
	var wanted []bool
	for _, h := range r.Headings() {
		wanted = append(wanted, names == nil || slices.Contains(names, h.Name))
	}
	var b frame.Batch
	for rows := int64(0); ; rows += int64(b.Rows) {
		switch err := r.Read(&b, wanted, most); {
		case err == io.EOF && rows == r.Rows():
			return nil
		case err != nil:
			return err
		case b.Rows < 1 || b.Rows > most:
			panic(fmt.Sprint("a batch has ", b.Rows, " rows"))
		}
		do(&b)
	}
}

func (s *spelled) add(c *frame.Column, rows int) {
	var scratch []byte
	for row := range rows {
		if cell := c.Cell(row, &scratch); cell.Kind == frame.Missing {
			s.Cells = append(s.Cells, null)
		} else {
			s.Kind, s.Cells = cell.Kind, append(s.Cells, string(cell.Text))
		}
	}
}

func spell(file []byte, most int) (columns []spelled, err error) {
	r, err := openBytes(file, plenty)
	if err != nil {
		return nil, err
	}
	for _, h := range r.Headings() {
		h.Origin = nil
		columns = append(columns, spelled{Name: h.Name, Type: h.Type})
	}
	return columns, eachBatch(r, most, func(b *frame.Batch) {
		for k := range columns {
			columns[k].add(&b.Columns[k], b.Rows)
		}
	})
}

func expectColumns(t *testing.T, file []byte, want []spelled) {
	t.Helper()
	for _, most := range []int{1, 7, 1 << 20} {
		got, err := spell(file, most)
		check(t, err)
		same(t, want, got)
	}
}

var (
	doubles = frame.Type{Form: frame.Floats}
	singles = frame.Type{Form: frame.Floats, Single: true}
	wholes  = frame.Type{Form: frame.Wholes}
	bools   = frame.Type{Form: frame.Bools}
	cells   = frame.Type{Form: frame.Cells}
)

func times(tick time.Duration, utc bool) frame.Type {
	return frame.Type{Form: frame.Times, Tick: tick, UTC: utc}
}

func aroundNull(name string, t frame.Type, kind frame.Kind, first, last string) spelled {
	return spelled{name, t, kind, []string{first, null, last}}
}

var everyType = []spelled{
	aroundNull("double", doubles, frame.Number, "0.1", "-Inf"),
	aroundNull("float", singles, frame.Number, "0.1", "-2.5"),
	aroundNull("half", singles, frame.Number, "-1.5", "5.9604645e-08"),
	aroundNull("int8", wholes, frame.Number, "-128", "127"),
	aroundNull("int32", wholes, frame.Number, "-2147483648", "7"),
	aroundNull("int64", wholes, frame.Number, "-9223372036854775808", "9223372036854775807"),
	aroundNull("uint16", wholes, frame.Number, "0", "65535"),
	aroundNull("uint32", wholes, frame.Number, "1", "4294967295"),
	aroundNull("uint64", cells, frame.Number, "1", "9223372036854775807"),
	aroundNull("huge", cells, frame.Number, "1", "18446744073709551615"),
	aroundNull("bool", bools, frame.Bool, "true", "false"),
	aroundNull("date", times(frame.Day, false), frame.Time, "0001-01-01", "2024-02-29"),
	aroundNull("local", times(time.Millisecond, false), frame.Time, "1969-12-31 23:59:59.25", "2024-01-31 14:00:00"),
	aroundNull("instant", times(time.Nanosecond, true), frame.Time, "1969-12-31 23:59:59.25Z", "1970-01-01 00:00:00.000000001Z"),
	aroundNull("string", cells, frame.Text, "", "größe"),
	aroundNull("cents", cells, frame.Number, "-0.05", "123.40"),
	aroundNull("wide", cells, frame.Number, "-10000000000000000000000000.000", "0.001"),
	aroundNull("time", cells, frame.Text, "00:00:00", "23:59:59.005"),
	aroundNull("uuid", cells, frame.Text, "00000000-0000-0000-0000-000000000001", "ab000000-0000-0000-0000-000000000000"),
	aroundNull("binary", cells, frame.Text, "\xff\x00", ""),
	aroundNull("pair", cells, frame.Text, "ab", "\x80c"),
	aroundNull("null", cells, frame.Missing, null, null),
}

func series(rows int) []spelled {
	columns := []spelled{
		{"index", wholes, frame.Number, nil}, {"swing", wholes, frame.Number, nil}, {"level", doubles, frame.Number, nil},
		{"flag", bools, frame.Bool, nil}, {"word", cells, frame.Text, nil}, {"name", cells, frame.Text, nil},
	}
	for k := range rows {
		unlessMultiple := func(of int, value any) any { return []any{null, value}[min(k%of, 1)] }
		swing := []int{k - 1<<31, 1<<31 - 1 - k}[k%2]
		row := []any{k, swing, unlessMultiple(7, float64(k)/4), k%3 == 0, unlessMultiple(5, "abc"[k%3:][:1]), unlessMultiple(11, fmt.Sprint("name ", k))}
		for j, value := range row {
			columns[j].Cells = append(columns[j].Cells, fmt.Sprint(value))
		}
	}
	return columns
}

var fixtures = map[string][]spelled{
	"types": everyType, "plain": everyType,
	"gzip": series(40), "brotli": series(40), "zstd": series(40),
	"encodings": series(150), "groups": series(150),
	"int96": {aroundNull("local", times(time.Nanosecond, false), frame.Time, "1969-12-31 23:59:59.25", "2024-01-31 14:00:00")},
	"spark": {aroundNull("far", times(time.Microsecond, true), frame.Time, "0001-01-01 00:00:00Z", "9999-12-31 00:00:00Z")},
	"nested": {
		aroundNull("list", cells, frame.Nested, `[1,null,3]`, `[]`),
		aroundNull("lists", cells, frame.Nested, `[["a"],[],null,["b","\n"]]`, `[[]]`),
		aroundNull("map", cells, frame.Nested, `[{"key":1,"value":true},{"key":2,"value":null}]`, `[]`),
		aroundNull("struct", cells, frame.Nested, `{"\"on\"":["2024-01-31"],"x":"+Inf"}`, `{"\"on\"":null,"x":null}`),
		aroundNull("structs", cells, frame.Nested, `[{"\"on\"":["2024-01-31"],"x":"+Inf"},null,{"\"on\"":null,"x":0.5}]`, `[null]`),
		aroundNull("after", wholes, frame.Number, "1", "2"),
	},
}

func TestReadsWhatPyarrowWrote(t *testing.T) {
	for name, want := range fixtures {
		t.Run(name, func(t *testing.T) { expectColumns(t, fixture(t, name), want) })
	}
}

func TestANamedRangeIndexIsAColumn(t *testing.T) {
	for index, want := range map[string][]string{
		`{"kind": "range", "name": "year", "start": 1990, "stop": 1993, "step": 1}`:  {"1990", "1991", "1992"},
		`{"kind": "range", "name": "year", "start": 2000, "stop": 1985, "step": -5}`: {"2000", "1995", "1990"},
		`{"kind": "range", "name": "year", "start": 1990, "stop": 1999, "step": 1}`:  nil,
		`{"kind": "range", "name": null, "start": 0, "stop": 3, "step": 1}`:          nil,
		`"local"`: nil,
	} {
		m, pages := metadata(t, fixture(t, "int96"))
		m.KeyValueMetadata = []format.KeyValue{{Key: "pandas", Value: `{"index_columns": [` + index + `]}`}}
		footer, err := thrift.Marshal(new(thrift.CompactProtocol), m)
		check(t, err)
		columns := fixtures["int96"]
		if want != nil {
			columns = []spelled{columns[0], {"year", wholes, frame.Number, want}}
		}
		expectColumns(t, withFooter(pages, footer), columns)
	}
}

func TestBatchesShareTheSymbolsOfADictionary(t *testing.T) {
	r, err := openBytes(fixture(t, "groups"), plenty)
	check(t, err)
	dictionaries, forms := map[*string]bool{}, map[frame.Form]bool{}
	check(t, eachBatch(r, 10, func(b *frame.Batch) {
		dictionaries[&b.Columns[4].Symbols[0]], forms[b.Columns[5].Form] = true, true
	}))
	same(t, 2, len(dictionaries))
	same(t, map[frame.Form]bool{frame.Coded: true, frame.Cells: true}, forms)
}

// metadata decodes a footer, and returns it with what comes before.
func metadata(t *testing.T, file []byte) (*format.FileMetaData, []byte) {
	end := len(file) - 8
	start, m := end-int(binary.LittleEndian.Uint32(file[end:])), new(format.FileMetaData)
	check(t, thrift.Unmarshal(new(thrift.CompactProtocol), file[start:end], m))
	return m, file[:start:start]
}

func withFooter(pages, footer []byte) []byte {
	return slices.Concat(pages, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte("PAR1"))
}

func edited(t *testing.T, name string, edit func(*format.FileMetaData)) []byte {
	m, pages := metadata(t, fixture(t, name))
	edit(m)
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), m)
	check(t, err)
	return withFooter(pages, footer)
}

func TestReadsOlderAnnotations(t *testing.T) {
	file := edited(t, "types", func(m *format.FileMetaData) {
		for k, e := range m.Schema {
			if e.ConvertedType.Valid && e.ConvertedType.V != deprecated.TimestampMillis {
				m.Schema[k].LogicalType.Value = nil
			}
		}
	})
	expectColumns(t, file, everyType)
}

func TestReadsOlderLists(t *testing.T) {
	for want, edit := range map[string]func(list, middle *format.SchemaElement){
		`[{"element":1},{"element":null},{"element":3}]`:          func(_, middle *format.SchemaElement) { middle.Name = "array" },
		`{"list":[{"element":1},{"element":null},{"element":3}]}`: func(list, _ *format.SchemaElement) { list.ConvertedType.Reset(); list.LogicalType.Value = nil },
	} {
		got, err := spell(edited(t, "nested", func(m *format.FileMetaData) { edit(&m.Schema[1], &m.Schema[2]) }), 10)
		check(t, err)
		same(t, want, got[0].Cells[0])
	}
}

func TestEqualColumnsOfTwoFilesHaveEqualTypes(t *testing.T) {
	first, err := openBytes(fixture(t, "types"), plenty)
	check(t, err)
	second, err := openBytes(fixture(t, "types"), plenty)
	check(t, err)
	same(t, true, slices.Equal(first.Headings(), second.Headings()))
}

func TestHalvesKeepTheirSpecialValues(t *testing.T) {
	for bits, want := range map[string]string{"\x00\x7c": "+Inf", "\x00\xfc": "-Inf", "\x00\x7e": "NaN", "\xff\x7b": "65504", "\x00\x80": "-0"} {
		same(t, want, fmt.Sprint(singleOf(new(parquet.FixedLenByteArrayValue([]byte(bits))))))
	}
}
