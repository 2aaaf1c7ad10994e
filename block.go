package hmm

import (
	"context"
	"math"

	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/trellis"
)

// A block has a column for each of some consecutive rows, and a row for each state.
type block struct {
	kernel.Matrix
	first, rows int
}

// eachBlock calls f with a reader at each block in turn, and room for that block's values.
func (s *source) eachBlock(ctx context.Context, f func(trellis.Reader, block)) error {
	r, states := s.Open(), len(s.model.states)
	defer r.Close()
	size := kernel.Padded(min(1+(1<<15)/states, 512, s.data.Rows()))
	values := kernel.Aligned(states * size)
	for first := 0; first < s.data.Rows() && ctx.Err() == nil; first += size {
		rows := min(size, s.data.Rows()-first)
		r.Seek([]int{first}, rows)
		f(r, block{kernel.Matrix{Values: values, Rows: states, Cols: kernel.Padded(rows), Stride: size}, first, rows})
	}
	return ctx.Err()
}

// logDensities returns each state's, row by row.
func (s *source) logDensities(ctx context.Context) ([]float64, error) {
	all := make([]float64, 0, s.data.Rows()*len(s.model.states))
	err := s.eachBlock(ctx, func(r trellis.Reader, b block) {
		r.LogDensities(b.Matrix)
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
