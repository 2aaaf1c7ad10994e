package cli

import "github.com/trellis-go/hmm/table"

// answerAll is for data that has to be held whole: to be sorted, or to give a typed output its types.
func (w *following) answerAll(t *table.Table) error {
	results := w.results(t.Columns())
	width := len(results)
	if err := w.afford(t.Data.Rows(), "rows", 8*width+heldBytes*w.model.Nodes(), engineBytes{}); err != nil {
		return err
	}
	rowAt, err := w.model.StreamRows(t.Data)
	if err != nil {
		return t.Explain(err)
	}
	answers, names := make([]float64, 0, width*t.Data.Rows()), make([]string, t.Data.Len())
	keep := func(values []float64) { answers = append(answers, values...) }
	for s := range names {
		start, end := t.Data.Span(s)
		f := w.follower()
		for row := start; row < end; row++ {
			if err := f.update(rowAt(row), keep); err != nil {
				return explainRow(t, s, row-start, err)
			}
		}
		if names[s] = jsonString(t.Sequences[s].Name); f.finish(keep) != nil {
			return errNoEnd(names[s], end-start)
		}
	}
	if !w.json {
		_, err = w.newTable(t, results...)
	}
	for s, position := range t.InputOrder() {
		if err != nil {
			break
		}
		start, _ := t.Data.Span(s)
		if values := answers[(start+position)*width:][:width]; w.json {
			err = w.writeJSON(names[s], position, values)
		} else {
			err = w.output.table.Write(values...)
		}
	}
	return err
}
