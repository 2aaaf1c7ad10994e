package cli

import (
	"fmt"
	"path/filepath"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/table"
)

var sequenceColumn = table.Heading{Name: "sequence", Kind: table.Text}

func numberColumn(name string) table.Heading { return table.Heading{Name: name, Kind: table.Fractions} }
func wholeColumn(name string) table.Heading  { return table.Heading{Name: name, Kind: table.Wholes} }

func stateColumn(name string, m *hmm.Model) table.Heading {
	return table.Heading{Name: name, Kind: table.Text, Symbols: m.States()}
}

func decodedColumn(inputColumns []string, m *hmm.Model) table.Heading {
	return stateColumn(table.FreeName(inputColumns, "state", "decoded_state"), m)
}

// checkFormat refuses a name for the output that promises what the result will not be.
func (o *output) checkFormat(json bool) error {
	format, compressed, err := table.Format(o.path)
	if err == nil && (json && (format == ".parquet" || format == ".xlsx" || format == ".conllu") || compressed && (json || format == ".bed")) {
		return fmt.Errorf("-o cannot end in %s for this result, which is plain text and not a table", filepath.Ext(o.path))
	}
	return err
}

// checkText is checkFormat for a result that is never a table.
func (o *output) checkText() error {
	if err := o.checkFormat(true); err != nil {
		return usageError{err}
	}
	return nil
}

// newTable makes the output a table of results, beside the input's cells unless that is nil.
func (a *app) newTable(input *table.Table, results ...table.Heading) (w *table.Writer, err error) {
	o := &a.output
	if input != nil {
		w, err = input.NewWriter(o.Writer, o.path, results...)
	} else {
		w, err = table.NewWriter(o.Writer, o.path, results...)
	}
	if err != nil {
		return nil, err
	}
	a.adopt(w)
	return w, nil
}

func (a *app) adopt(w *table.Writer) {
	a.output.table, w.Threads, w.Terminal, w.Memory = w, a.threads, a.output.target == "", a.halfMemory()
	a.part.join(w)
}
