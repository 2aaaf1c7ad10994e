package hmm

import (
	"context"
	"math"

	"github.com/trellis-go/hmm/internal/kernel"
)

// A block has a column for each of some consecutive rows, and a row for each node or state.
type block struct {
	kernel.Matrix
	first, rows int
}

// eachBlock calls f with a reader at each block in turn, and room for so many values at each row.
func (s *source) eachBlock(ctx context.Context, width int, f func(*reader, block)) error {
	r := s.open()
	defer r.Close()
	size := kernel.Padded(min(1+(1<<15)/width, 512, s.data.Rows()))
	values := kernel.Aligned(width * size)
	for first := 0; first < s.data.Rows() && ctx.Err() == nil; first += size {
		rows := min(size, s.data.Rows()-first)
		r.Seek([]int{first}, rows)
		f(r, block{kernel.Matrix{Values: values, Rows: width, Cols: kernel.Padded(rows), Stride: size}, first, rows})
	}
	return ctx.Err()
}

// alongPaths returns how many values a row of a known path needs. That is one for each state, which may be far fewer
// than the nodes, unless the nodes of a state have different densities.
func (m *Model) alongPaths() (width int, byNode bool) {
	if m.contextual || m.weigher.weigher != nil {
		return m.Nodes(), true
	}
	return len(m.states), false
}

// logs returns so many for each row, row by row, as a reader writes them.
func (s *source) logs(ctx context.Context, width int, write func(*reader, kernel.Matrix)) ([]float64, error) {
	all := make([]float64, 0, s.data.Rows()*width)
	err := s.eachBlock(ctx, width, func(r *reader, b block) {
		write(r, b.Matrix)
		for t := range b.rows {
			for i := range b.Rows {
				all = append(all, orImpossible(b.Row(i)[t]))
			}
		}
	})
	return all, err
}

// orImpossible makes -Inf of a log-density that the recursions take as that.
func orImpossible(log float64) float64 {
	if log >= kernel.LeastLog && !math.IsInf(log, 1) {
		return log
	}
	return math.Inf(-1)
}
