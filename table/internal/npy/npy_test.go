package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/trellis-go/hmm/table/internal/frame"
)

// fixtures has the names and rows of the files that testdata/make_npy.py writes.
var fixtures = map[string][]string{
	"fortran": {"|", "0.1|1e+300", "|5", "-3|-Inf"},
	"rows":    {"|", "0.1|1e+300", "|5", "-3|-Inf"},
	"halves":  {"", "1.5", "-5.9604645e-08", "65504", "+Inf", ""},
	"words":   {"|", "sun|é雨", "|a b"},
	"records": {"é}|it's|雨\u00a0", "1|true|2024-01-31 14:30:00.25", "-2|false|"},
	"padded":  {"é|x|s", "-1|0.1|ab", "2|2.5|c\x00d"},
	"times": {
		"Y|M|W|D|h|15m|s|ms|us|ns",
		"1969-01-01|1969-07-01|1969-07-17|1969-07-20|1969-07-20 20:00:00|1969-07-20 20:15:00|1969-07-20 20:17:40|" +
			"1969-07-20 20:17:40.123|1969-07-20 20:17:40.123456|1969-07-20 20:17:40.123456789",
		"|||||||||",
	},
}

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	file, err := os.ReadFile("testdata/" + name + ".npy")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func withHeader(dict string, values []byte) []byte {
	start := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(dict)+1))
	return slices.Concat(start, []byte(dict+"\n"), values)
}

func array(dtype, fortran, shape string, values []byte) []byte {
	return withHeader(fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }", dtype, fortran, shape), values)
}

func open(file []byte) (frame.Reader, error) {
	return NewReader(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
}

// lines returns the names and then the rows, read so many at a time.
func lines(file []byte, most int) ([]string, error) {
	r, err := open(file)
	if err != nil {
		return nil, err
	}
	var cells []string
	for _, heading := range r.Headings() {
		cells = append(cells, heading.Name)
	}
	lines, wanted := []string{strings.Join(cells, "|")}, slices.Repeat([]bool{true}, len(cells))
	var b frame.Batch
	for err = r.Read(&b, wanted, most); err == nil; err = r.Read(&b, wanted, most) {
		for row := range b.Rows {
			for k := range cells {
				cells[k] = string(b.Columns[k].Cell(row, new([]byte)).Text)
			}
			lines = append(lines, strings.Join(cells, "|"))
		}
	}
	if err != io.EOF {
		return nil, err
	}
	return lines, nil
}

func checkLines(t *testing.T, name string, file []byte, want []string) {
	t.Helper()
	for _, most := range []int{1, 2, 1000} {
		got, err := lines(file, most)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s, %d rows at a time: %v\n%s", name, most, err, diff)
		}
	}
}

func TestFilesThatNumPyWrote(t *testing.T) {
	for name, want := range fixtures {
		checkLines(t, name, fixture(t, name), want)
	}
}

func TestNumbersInEveryOrder(t *testing.T) {
	checkOrders(t, "i1", []int8{math.MinInt8, math.MaxInt8, 1, 2, 3, 4})
	checkOrders(t, "i2", []int16{math.MinInt16, math.MaxInt16, 1, 2, 3, 4})
	checkOrders(t, "i4", []int32{math.MinInt32, math.MaxInt32, 1, 2, 3, 4})
	checkOrders(t, "i8", []int64{math.MinInt64, math.MaxInt64, 1, 2, 3, 4})
	checkOrders(t, "u1", []uint8{0, math.MaxUint8, 1, 2, 3, 4})
	checkOrders(t, "u2", []uint16{0, math.MaxUint16, 1, 2, 3, 4})
	checkOrders(t, "u4", []uint32{0, math.MaxUint32, 1, 2, 3, 4})
	checkOrders(t, "u8", []uint64{0, math.MaxInt64, 1, 2, 3, 4})
	checkOrders(t, "f4", []float32{0.1, -1e30, 1, 2, 3, 4})
	checkOrders(t, "f8", []float64{math.Pi, -1e300, 1, 2, 3, 4})
	checkOrders(t, "b1", []bool{true, false, false, false, true, true})
}

func checkOrders[T any](t *testing.T, code string, v []T) {
	t.Helper()
	pair := func(a, b int) string { return fmt.Sprintf("%v|%v", v[a], v[b]) }
	for mark, order := range map[string]binary.ByteOrder{"<": binary.LittleEndian, ">": binary.BigEndian} {
		values, _ := binary.Append(nil, order, v)
		dtype := "'" + mark + code + "'"
		checkLines(t, dtype, array(dtype, "False", "3, 2", values), []string{"|", pair(0, 1), pair(2, 3), pair(4, 5)})
		checkLines(t, dtype, array(dtype, "True", "3, 2", values), []string{"|", pair(0, 3), pair(1, 4), pair(2, 5)})
	}
}

func TestShapes(t *testing.T) {
	values := []byte{1, 2, 3, 4}
	checkLines(t, "last of 1", array("'|u1'", "False", "2, 2, 1", values), []string{"|", "1|2", "3|4"})
	checkLines(t, "middle of 1", array("'|u1'", "True", "2, 1, 2", values), []string{"|", "1|3", "2|4"})
	checkLines(t, "no rows", array("'<f8'", "False", "0, 2", nil), []string{"|"})
	checkLines(t, "padded field", array("[('', '|V1'), ('a', '|u1')]", "False", "2,", values), []string{"a", "2", "4"})
	checkLines(t, "no last comma", withHeader("{'descr': '|u1', 'fortran_order': False, 'shape': (1, 4)}", values), []string{"|||", "1|2|3|4"})
}

func TestBatchesOfAnySize(t *testing.T) {
	const rows, columns = 50_000, 3
	var values []byte
	for k := range rows * columns {
		values = binary.LittleEndian.AppendUint64(values, uint64(k))
	}
	for fortran, steps := range map[string][2]int{"False": {columns, 1}, "True": {1, rows}} {
		r, err := open(array("'<i8'", fortran, fmt.Sprint(rows, ", ", columns), values))
		if err != nil {
			t.Fatal(err)
		}
		var b frame.Batch
		for next, random := 0, rand.New(rand.NewPCG(3, 4)); next < rows; next += b.Rows {
			most := 1 + random.IntN(1<<random.IntN(15))
			if err := r.Read(&b, []bool{true, true, true}, most); err != nil || b.Rows > most {
				t.Fatalf("got %d rows of at most %d: %v", b.Rows, most, err)
			}
			for k, c := range b.Columns {
				for row := range b.Rows {
					if want := (next+row)*steps[0] + k*steps[1]; c.Wholes[row] != int64(want) {
						t.Fatalf("Fortran order %s: got %d, want %d", fortran, c.Wholes[row], want)
					}
				}
			}
		}
	}
}

func TestUnwantedColumnsAreNotDecoded(t *testing.T) {
	values, _ := binary.Append(nil, binary.LittleEndian, []uint64{math.MaxUint64, 7})
	for _, fortran := range []string{"False", "True"} {
		r, err := open(array("'<u8'", fortran, "1, 2", values))
		if err != nil {
			t.Fatal(err)
		}
		var b frame.Batch
		if err := r.Read(&b, []bool{false, true}, 5); err != nil || r.Rows() != 1 || !slices.Equal(b.Columns[1].Wholes, []int64{7}) {
			t.Errorf("Fortran order %s: got %v, %v", fortran, b, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	ones := bytes.Repeat([]byte{0xf1}, 8)
	for want, file := range map[string][]byte{
		"is not a NumPy array":        []byte("a,b\n1,2\n"),
		"is a zip archive":            []byte("PK\x03\x04"),
		"is in version 4.0":           []byte("\x93NUMPY\x04\x00\x00\x00\x00\x00"),
		"has a damaged header":        array("'<f8'", "False", "-1, -1", ones),
		"holds Python objects":        fixture(t, "objects"),
		`field "a" that holds Python`: array("[('a', '|O')]", "False", "1,", ones),
		"holds complex numbers":       array("'<c8'", "False", "1,", ones),
		"holds durations":             array("'<m8[s]'", "False", "1,", ones),
		`the type "<f16"`:             array("'<f16'", "False", "0,", nil),
		`the unit "ps"`:               array("'<M8[ps]'", "False", "1,", ones),
		"nested or titled":            array("[('a', '<f4', (2,))]", "False", "1,", ones),
		"several records":             array("[('a', '<f4')]", "False", "1, 2", ones),
		"holds a single value":        array("'<f8'", "False", "", ones),
		"has 3 dimensions":            array("'|u1'", "False", "2, 2, 2", ones),
		"has no columns":              array("'<U0'", "False", "1000000000000,", nil),
		"has 131073 columns":          array("'|u1'", "False", "0, 131073", nil),
		"is cut short":                array("'<f8'", "False", "2305843009213693953,", ones),
		"wrote to it twice":           bytes.Repeat(fixture(t, "rows"), 2),
	} {
		if _, err := open(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBadValuesHaveTheirPlace(t *testing.T) {
	values := append(make([]byte, 40), bytes.Repeat([]byte{0xf1}, 8)...)
	for dtype, want := range map[string]error{"'<u8'": errTooLarge, "'<M8[D]'": errYear, "'<M8[Y]'": errYear, "'<U2'": errNotUnicode} {
		_, err := lines(array(dtype, "True", "3, 2", values), 2)
		if got, ok := errors.AsType[*frame.Error](err); !ok || *got != (frame.Error{Row: 3, Column: "2", Err: want}) {
			t.Errorf("%s: got %v", dtype, err)
		}
	}
}

func TestDamageNeverLosesRows(t *testing.T) {
	for name, want := range fixtures {
		file, random := fixture(t, name), rand.New(rand.NewPCG(1, 2))
		for length := range file {
			if _, err := open(file[:length]); err == nil || !strings.HasPrefix(err.Error(), "is cut short") {
				t.Errorf("%s, cut to %d bytes: got %v", name, length, err)
			}
		}
		for range 1000 {
			damaged, at := slices.Clone(file), random.IntN(len(file))
			damaged[at] ^= 1 << random.IntN(8)
			if got, err := lines(damaged, 2); err == nil && len(got) != len(want) {
				t.Errorf("%s, changed at byte %d: got %q", name, at, got)
			}
		}
	}
}
