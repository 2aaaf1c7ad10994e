package trellis

import "github.com/trellis-go/hmm/internal/kernel"

// buffers is the memory that a walker keeps from one batch, and one call, to the next.
type buffers struct {
	priorValues, latestValues, densityValues   kernel.Buffer // for any walk
	filteredValues, smoothedValues, moveValues kernel.Buffer // for smoothing
	shadowValues, shadowPriorValues            kernel.Buffer // for a slack that has grown
	stateValues                                kernel.Buffer // for results, where a state has several nodes
	termValues, betaValues                     kernel.Buffer // for careful walks

	offsets [maxSteps * kernel.Lanes]float64
	from    []int32 // Viterbi's back pointers: for each step, laid out as prior is
	trail   [(maxSteps + 1) * kernel.Lanes]int32
	fresh   vector
	places  []int
}

// resized is [kernel.Buffer.Take] for a slice of any type.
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
func (w *walker) planeIn(b *kernel.Buffer, rows int) kernel.Matrix {
	return kernel.Matrix{Values: b.Take(kernel.Plane(rows, w.lanes)), Rows: rows, Cols: w.lanes, Stride: w.lanes}
}

// tileStride leaves room for one step more than a tile has.
func (w *walker) tileStride() int {
	if w.single {
		return 1
	}
	return kernel.Stride((w.graph.tileSteps(w.lanes) + 1) * w.lanes)
}

func (w *walker) tileSize(rows int) int { return kernel.TileRows(rows, w.lanes) * w.tileStride() }

// tileMatrix views values as a matrix for the current tile.
func (w *walker) tileMatrix(values []float64, rows int) kernel.Matrix {
	return kernel.Matrix{Values: values, Rows: rows, Cols: min(kernel.Padded(w.tile.steps*w.lanes), w.tileStride()), Stride: w.tileStride()}
}

func (w *walker) tileIn(b *kernel.Buffer, rows int) kernel.Matrix {
	return w.tileMatrix(b.Take(w.tileSize(rows)), rows)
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
