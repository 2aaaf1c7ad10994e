package parquet

import (
	"errors"
	"maps"
	"math/rand/v2"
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
	const trials = 600
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range slices.Sorted(maps.Keys(fixtures)) {
		intact := fixture(t, name)
		for range trials {
			file, at := slices.Clone(intact), random.IntN(len(intact))
			file[at] ^= byte(1 + random.IntN(255))
			columns, err := spell(file, 64)
			if err == nil && len(columns[0].Cells) != len(fixtures[name][0].Cells) {
				t.Errorf("%s, byte %d: got %d rows", name, at, len(columns[0].Cells))
			}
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

func TestFalseFootersAndRareFeaturesAreRefused(t *testing.T) {
	type meta = format.FileMetaData
	first := func(m *meta) *format.ColumnMetaData { return &m.RowGroups[0].Columns[0].MetaData }
	files := map[string][]byte{
		"fewer rows than its footer": edited(t, "plain", func(m *meta) { m.NumRows++ }),
		"more rows than its footer":  edited(t, "plain", func(m *meta) { m.NumRows-- }),
		"rows of its group":          edited(t, "plain", func(m *meta) { m.NumRows++; m.RowGroups[0].NumRows++ }),
		"lacks some rows":            edited(t, "plain", func(m *meta) { first(m).DataPageOffset = 1 << 40 }),
		"more than the rows":         edited(t, "nested", func(m *meta) { m.NumRows--; m.RowGroups[0].NumRows-- }),
		"nested column disagree":     edited(t, "nested", func(m *meta) { m.RowGroups[0].Columns[3].MetaData.TotalCompressedSize = 0 }),
		"no Parquet file":            edited(t, "plain", func(m *meta) { m.Schema[0].NumChildren.V = 1 << 30 }),
		"LZO":                        edited(t, "plain", func(m *meta) { first(m).Codec = format.LZO }),
		"changes its compression":    edited(t, "groups", func(m *meta) { m.RowGroups[2].Columns[0].MetaData.Codec = format.Gzip }),
		"stored as DOUBLE":           edited(t, "groups", func(m *meta) { first(m).Type = format.Double }),
		"another file":               edited(t, "plain", func(m *meta) { m.RowGroups[0].Columns[0].FilePath = "part" }),
		"days from 1970":             edited(t, "spark", func(m *meta) { m.KeyValueMetadata = nil }),
		"more memory":                edited(t, "plain", func(m *meta) { first(m).TotalUncompressedSize = plenty + 1 }),
		"Snappy or zstd":             fixture(t, "lz4"),
		"encrypted":                  []byte("PARE\x00\x00\x00\x00PARE"),
	}
	for want, file := range files {
		if _, err := spell(file, 10); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
