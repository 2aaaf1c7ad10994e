package table_test

import (
	"io"
	"strings"
	"testing"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

func BenchmarkRead(b *testing.B) {
	for _, c := range []struct {
		name        string
		field       hmm.Field
		header, row string
	}{
		{"short numbers", wait, "wait", "4.0167"},
		{"long numbers", wait, "n,wait", "17,4.0166666666666667"},
		{"dates", wait, "at,wait", "2024-01-31 12:00:00,4.0167"},
		{"quoted", ball, "n,ball", `17,"white"`},
		{"FASTA", base, ">a", "GGGCGGCGACCTCGCGGGTTTTCGCTATTTATGAAAATTTTCCGGTTTAAGGCGTTTCCG"},
	} {
		text := c.header + "\n" + strings.Repeat(c.row+"\n", 20<<20/len(c.row))
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				mustRead(b, fields(c.field), source(text))
			}
		})
	}
}

func BenchmarkReadKeepingCells(b *testing.B) {
	text := "n,wait\n" + strings.Repeat("1234567,4.016667\n", 1<<20)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		mustRead(b, table.Options{Fields: []hmm.Field{wait}, KeepCells: true}, source(text))
	}
}

func BenchmarkWrite(b *testing.B) {
	const rows = 1 << 20
	t := mustRead(b, table.Options{Fields: []hmm.Field{base}, KeepCells: true}, source(">a\n"+strings.Repeat("A", rows)))
	for b.Loop() {
		w, _ := t.NewWriter(io.Discard, "", table.Heading{Name: "state", Kind: table.Text, Symbols: []string{"rich"}})
		for range rows {
			w.Write(0)
		}
		if err := w.Close(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
}
