package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

// fileWorker is the first argument with which the suite files runs this program again.
const fileWorker = "file-worker"

// workOnFile is our twin of measure in peers/files_peer.py.
func workOnFile(paths []string) error {
	o := table.Options{Choose: observedColumns, KeepCells: len(paths) > 1}
	if tokens := table.Tokens(filepath.Ext(paths[0])[1:]); tokens == table.Words || tokens == table.Characters {
		o.Text = tokens
	}
	start := time.Now()
	t, err := table.Read(context.Background(), o, table.File(paths[0]))
	if err == nil && len(paths) > 1 {
		start = time.Now()
		err = writeWithStates(t, paths[1])
	}
	if err != nil {
		return err
	}
	seconds, sum := time.Since(start).Seconds(), 0.0
	for _, column := range t.Data.Columns() {
		sum += floats.Sum(column.Numbers())
	}
	fmt.Println(seconds, t.Data.Rows(), sum)
	return nil
}

// observedColumns takes all but the times, which are checked for their order, and CoNLL-U's annotations.
func observedColumns(columns []table.Heading) (fields []hmm.Field, _ error) {
	for _, c := range columns {
		if c.Kind == table.Fractions || slices.Contains([]string{"sky", "symbol", "form", "upos"}, c.Name) {
			fields = append(fields, hmm.Field{Column: c.Name, Symbolic: c.Kind == table.Text})
		}
	}
	return fields, nil
}

func writeWithStates(t *table.Table, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w, err := t.NewWriter(file, path, table.Heading{Name: "state", Kind: table.Text, Symbols: []string{"low", "high"}})
	if err != nil {
		return errors.Join(err, file.Close())
	}
	w.Threads = runtime.GOMAXPROCS(0)
	for _, position := range t.InputOrder() {
		w.Write(float64(position % 2)) // the writer keeps its error
	}
	return errors.Join(w.Close(), file.Close())
}
