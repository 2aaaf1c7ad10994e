package cli

import (
	"context"
	"fmt"
	"math"

	"github.com/trellis-go/hmm"
	"github.com/trellis-go/hmm/internal/display"
	"github.com/trellis-go/hmm/table"
)

func (a *app) writePairs(ctx context.Context, m *hmm.Model, t *table.Table, json bool) error {
	const pairsBytes = 48 // for each state at each row
	states, rows := len(m.States()), t.Data.Rows()
	if states > hmm.MaxStates || !json && states*(states+1) > table.MaxColumns {
		return fmt.Errorf("%d states have too many pairs: a table has at most %d columns, and --json takes up to %d states", states, table.MaxColumns, hmm.MaxStates)
	}
	engine := engineFor(m.Nodes(), rows, bothWays)
	engine.shared += 16 * int64(states) * int64(states) // one row's pairs, and what the collector leaves
	if err := a.afford(rows, "rows", pairsBytes*m.Nodes(), engine); err != nil {
		return err
	}
	pairs, err := m.Pairs(ctx, t.Data, hmm.Threads(a.threads))
	if err != nil {
		return err
	}
	if json {
		return writePairsJSON(newPosteriorJSON(a.output.Writer, m, t), pairs, states)
	}
	return a.writePairsTable(t, pairs, m.States())
}

func (a *app) writePairsTable(t *table.Table, pairs []hmm.Pairs, states []string) error {
	columns := display.Map(states, probabilityColumn)
	for _, from := range states {
		for _, to := range states {
			columns = append(columns, probabilityColumn(from+"_then_"+to))
		}
	}
	w, err := a.newTable(t, columns...)
	if err != nil {
		return err
	}
	var values []float64
	for sequence, position := range t.InputOrder() {
		p := pairs[sequence]
		if values = append(values[:0], p.At(position)...); position < p.Len()-1 {
			values = p.AppendPairs(values, position)
		}
		for len(values) < len(columns) {
			values = append(values, math.NaN())
		}
		if err := w.Write(values...); err != nil {
			return err
		}
	}
	return nil
}

func writePairsJSON(w posteriorJSON, pairs []hmm.Pairs, states int) error {
	var values []float64
	for s, p := range pairs {
		if err := w.write(s, 0, p.Posterior); err != nil {
			return err
		}
		w.WriteString(`],"pairs":[`)
		for t := range p.Len() - 1 {
			values = p.AppendPairs(values[:0], t)
			w.Write(append(appendComma(w.AvailableBuffer(), t), '[')) // the writer keeps its error
			for i := range states {
				w.Write(appendList(appendComma(w.AvailableBuffer(), i), values[i*states:][:states]))
			}
			if err := w.WriteByte(']'); err != nil {
				return err
			}
		}
		w.WriteString("]}\n")
	}
	return nil
}
