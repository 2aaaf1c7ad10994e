package trellis

import "github.com/trellis-go/hmm/internal/kernel"

// buffers is the memory that a walker keeps from one batch, and one call, to the next.
type buffers struct {
	priorValues, latestValues, densityValues   buffer // for any walk
	filteredValues, smoothedValues, moveValues buffer // for smoothing
	shadowValues, shadowPriorValues            buffer // for a slack that has grown
	termValues, betaValues                     buffer // for careful walks

	offsets [maxSteps * kernel.Lanes]float64
	from    []int32 // Viterbi's back pointers: for each step, laid out as prior is
	trail   [(maxSteps + 1) * kernel.Lanes]int32
	fresh   vector
	places  []int
}

type buffer []float64

// take returns n values, which hold whatever was last put there.
func (b *buffer) take(n int) []float64 {
	if len(*b) < n {
		*b = kernel.Aligned(n)
	}
	return (*b)[:n]
}

// resized is take for a slice of any type.
func resized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}

// newVector returns memory that is the caller's to keep. It allocates for a whole batch at once.
func (w *walker) newVector() vector {
	n := w.graph.nodes
	if len(w.fresh) < n {
		w.fresh = make(vector, n*len(w.batch))
	}
	v := w.fresh[:n:n]
	w.fresh = w.fresh[n:]
	return v
}

// planeIn returns a matrix for one step.
func (w *walker) planeIn(b *buffer, rows int) kernel.Matrix {
	return kernel.Matrix{Values: b.take(kernel.Plane(rows, w.lanes)), Rows: rows, Cols: w.lanes, Stride: w.lanes}
}

// tileStride leaves room for one step more than a tile has.
func (w *walker) tileStride() int { return kernel.Stride((w.graph.tileSteps(w.lanes) + 1) * w.lanes) }

func (w *walker) tileSize(rows int) int { return kernel.TileRows(rows, w.lanes) * w.tileStride() }

// tileMatrix views values as a matrix for the current tile.
func (w *walker) tileMatrix(values []float64, rows int) kernel.Matrix {
	return kernel.Matrix{Values: values, Rows: rows, Cols: kernel.Padded(w.tile.steps * w.lanes), Stride: w.tileStride()}
}

func (w *walker) tileIn(b *buffer, rows int) kernel.Matrix {
	return w.tileMatrix(b.take(w.tileSize(rows)), rows)
}

// clearPadding clears the columns of a tile's matrix that stand for no row.
func (w *walker) clearPadding(m kernel.Matrix) {
	if used := w.tile.steps * w.lanes; used < m.Cols {
		for i := range m.Rows {
			clear(m.Row(i)[used:])
		}
	}
}

// stepOf views one step of a tile's matrix.
func (w *walker) stepOf(m kernel.Matrix, step int) kernel.Matrix {
	return m.Columns(step*w.lanes, w.lanes)
}

func fill(m kernel.Matrix, x float64) {
	for k := range m.Rows * m.Stride {
		m.Values[k] = x
	}
}

// byLane is a matrix that has values[lane] for every node.
func (w *walker) byLane(values *[kernel.Lanes]float64) kernel.Matrix {
	return kernel.Repeated(values[:w.lanes], w.graph.nodes)
}
