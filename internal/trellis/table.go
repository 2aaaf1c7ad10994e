package trellis

import (
	"iter"

	"github.com/trellis-go/hmm/internal/kernel"
)

// A Table has a [Quantity] for each node at each row of a task.
type Table struct {
	graph   *Graph
	values  vector    // row by row
	offsets []float64 // the log of what each row has been divided by

	into, ending *kernel.Arcs // the moves into each node, and those from all nodes to the end
}

func newTable(g *Graph, rows int) *Table {
	ends := make([]kernel.Entry, g.nodes)
	for i := range ends {
		ends[i] = kernel.Entry{Source: i, Value: 1}
	}
	return &Table{g, make(vector, rows*g.nodes), make([]float64, rows), g.arcs(forward), kernel.NewArcs(1, ends)}
}

func (t *Table) row(row int) vector { return t.values[row*t.graph.nodes:][:t.graph.nodes] }

// join brings the pieces of a sequence to one scale.
func (t *Table) join(pieces []piece, dir direction) {
	var before Sum
	for k := range pieces {
		p, offset := &pieces[dir.nth(k, len(pieces))], before.Value()
		for row := p.first; row <= p.last; row++ {
			if p.exit(dir) != nil && row-p.first == dir.nth(p.rows()-1, p.rows()) {
				continue
			}
			if t.offsets[row] += offset; offset == logZero { // the piece has only a guess, if anything
				t.row(row).fill(kernel.Zero)
			}
		}
		before.Add(p.logProbability)
	}
}

// Logs returns the logs of all values, row by row.
func (t *Table) Logs() []float64 {
	logs := make([]float64, len(t.values))
	for k, x := range t.values {
		logs[k] = x.Normalized().Log() + t.offsets[k/t.graph.nodes]
	}
	return logs
}

// LogPosterior returns the logs of γ = α·β / Σ α·β, row by row.
func LogPosterior(alpha, beta *Table) []float64 {
	logs := make([]float64, 0, len(alpha.values))
	var products vector
	for row := range alpha.offsets {
		products = append(products[:0], alpha.row(row)...).times(beta.row(row))
		total := products.sum()
		for _, x := range products {
			logs = append(logs, logShare(x, total))
		}
	}
	return logs
}

// LogMeans returns, row by row and for each state, the log of the mean of its nodes' values under
// the weights of another table. It is -Inf where those are all 0.
func (t *Table) LogMeans(weights *Table) []float64 {
	logs := make([]float64, 0, len(t.offsets)*t.graph.States())
	var products vector
	for row, offset := range t.offsets {
		products = append(products[:0], weights.row(row)...).times(t.row(row))
		for state := range t.graph.States() {
			first, end := t.graph.NodesOf(state)
			log := logZero
			if sum := products[first:end].sum(); sum.M != 0 {
				log = sum.Times(weights.row(row)[first:end].sum().Inverse()).Normalized().Log() + offset
			}
			logs = append(logs, log)
		}
	}
	return logs
}

// logShare is the log of part/whole, and -Inf for a part of 0.
func logShare(part, whole kernel.Wide) float64 {
	if part.M == 0 {
		return logZero
	}
	return min(part.Times(whole.Inverse()).Normalized().Log(), 0)
}

// offers yields what each source at a row gives a node in the next row. For the node -1, which
// stands for the end of the sequence, that is all it has.
func (t *Table) offers(row, node int) iter.Seq2[int, kernel.Wide] {
	arcs := t.into
	if node < 0 {
		arcs, node = t.ending, 0
	}
	return arcs.Offers(node, t.row(row))
}

// best returns the source of the best offer, and that offer; or -1 if none is above 0.
func (t *Table) best(row, node int) (source int, offer kernel.Wide) {
	source, offer = -1, kernel.Zero
	for i, x := range t.offers(row, node) {
		if x = x.Normalized(); x.Exceeds(offer, Tie) {
			source, offer = i, x
		}
	}
	return source, offer
}

func (t *Table) total(row, node int) kernel.Wide {
	total := kernel.Zero
	for _, x := range t.offers(row, node) {
		total = total.Plus(x)
	}
	return total.Normalized()
}

// BestSource returns, from a table of δ, where at a row the best path into a node of the next row
// comes from; or -1 if no path does.
func (t *Table) BestSource(row, node int) int {
	source, _ := t.best(row, node)
	return source
}

// Sources yields, from a table of α, each source at a row with the log of its probability given a
// node in the next row.
func (t *Table) Sources(row, node int) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		total := t.total(row, node)
		for source, x := range t.offers(row, node) {
			if x.M != 0 && !yield(source, logShare(x, total)) {
				return
			}
		}
	}
}
