package parquet

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/format"

	"github.com/trellis-go/hmm/table/internal/frame"
)

func TestEveryTruncationIsRefused(t *testing.T) {
	file := fixture(t, "groups")
	for size := range file {
		if _, err := openBytes(file[:size], plenty); !errors.Is(err, errNoParquet) {
			t.Fatalf("%d bytes: got %v", size, err)
		}
	}
}

func TestDamageGivesAnErrorOrEveryRow(t *testing.T) {
	const trials, mostBytes = 600, 1 << 20
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range slices.Sorted(maps.Keys(fixtures)) {
		intact := fixture(t, name)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range trials {
			file, at := slices.Clone(intact), random.IntN(len(intact))
			file[at] ^= byte(1 + random.IntN(255))
			columns, err := spell(file, 64)
			if err != nil && strings.Contains(err.Error(), "runtime error") {
				t.Errorf("%s, byte %d: %v", name, at, err)
			}
			if err == nil && len(columns[0].Cells) != len(fixtures[name][0].Cells) {
				t.Errorf("%s, byte %d: got %d rows", name, at, len(columns[0].Cells))
			}
		}
		runtime.ReadMemStats(&after)
		if each := (after.TotalAlloc - before.TotalAlloc) / trials; each > mostBytes {
			t.Errorf("%s: a reading took %d bytes on average", name, each)
		}
	}
}

func TestDamageTellsOnlyInItsColumn(t *testing.T) {
	file := fixture(t, "groups")
	m, _ := metadata(t, file)
	file[m.RowGroups[2].Columns[2].MetaData.DataPageOffset-1] ^= 1 // the end of a dictionary
	_, err := spell(file, 1000)
	if fault, ok := errors.AsType[*frame.Error](err); !ok || fault.Row != 101 || fault.Column != "level" || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got %v", err)
	}
	r, err := openBytes(file, plenty)
	check(t, err)
	check(t, eachBatch(r, 1000, func(*frame.Batch) {}, "index", "name"))
}

func TestFalseFootersAreRefused(t *testing.T) {
	type meta = format.FileMetaData
	first := func(m *meta) *format.ColumnMetaData { return &m.RowGroups[0].Columns[0].MetaData }
	files := map[string][]byte{
		"fewer rows than its footer": edited(t, "plain", func(m *meta) { m.NumRows++ }),
		"more rows than its footer":  edited(t, "plain", func(m *meta) { m.NumRows-- }),
		"rows of its group":          edited(t, "plain", func(m *meta) { m.NumRows++; m.RowGroups[0].NumRows++ }),
		"outside the file":           edited(t, "plain", func(m *meta) { first(m).TotalCompressedSize = 1 << 62 }),
		"lacks fields":               edited(t, "plain", func(m *meta) { m.Schema[0].NumChildren.V = 1 << 30 }),
		"LZO":                        edited(t, "plain", func(m *meta) { first(m).Codec = format.LZO }),
		"another file":               edited(t, "plain", func(m *meta) { m.RowGroups[0].Columns[0].FilePath = "part" }),
		"days from 1970":             edited(t, "spark", func(m *meta) { m.KeyValueMetadata = nil }),
		"statistics allow":           edited(t, "plain", func(m *meta) { m.RowGroups[0].Columns[9].MetaData.Statistics.MaxValue[7] = 0 }),
		"nested column disagree":     edited(t, "nested", func(m *meta) { m.NumRows--; m.RowGroups[0].NumRows-- }),
		"list that is too long":      withFooter([]byte(magic), []byte("\x29\xfc\xff\xff\xff\xff\x07")),
		"string that is too long":    withFooter([]byte(magic), []byte("\x68\xff\xff\xff\xff\x07")),
		"nested too deeply":          withFooter([]byte(magic), bytes.Repeat([]byte{0x1c}, 1000)),
		"encryption":                 []byte("PARE\x00\x00\x00\x00PARE"),
	}
	for want, file := range files {
		if _, err := spell(file, 10); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMemoryIsAPageForEachColumn(t *testing.T) {
	const rows = 1 << 19
	file := written(t, []frame.Heading{{Name: "x", Type: doubles}}, &frame.Batch{Rows: rows, Columns: []frame.Column{{Type: doubles, Floats: make([]float64, rows)}}})
	for memory, want := range map[int64]error{100: errMemory, 10_000: errMemory, rows: nil} {
		r, err := openBytes(file, memory)
		if err == nil {
			err = eachBatch(r, rows, func(*frame.Batch) {})
		}
		if !errors.Is(err, want) {
			t.Errorf("with %d bytes: got %v, want %v", memory, err, want)
		}
	}
}
