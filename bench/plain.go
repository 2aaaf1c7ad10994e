package main

import (
	"math"
	"slices"
)

// A plainModel runs the textbook's scaled loops on one sequence of one column, as someone would write
// them who had no library. Whatever depends only on the model is worked out beforehand.
type plainModel struct {
	n                 int
	start, logStart   []float64
	into, logInto     []float64 // [j*n+i] is for the move from i to j
	table, logTable   []float64 // symbols: [symbol*n+state]
	mean, scale, peak []float64 // gaussian: the log-density is peak - ((x-mean)·scale)²
}

type plainResult struct {
	logProbability float64
	path           []int32
	posterior      []float64
}

func (r plainResult) flat() []float64 {
	flat := append([]float64{r.logProbability}, r.posterior...)
	for _, state := range r.path {
		flat = append(flat, float64(state))
	}
	return flat
}

func newPlainModel(w *workload) *plainModel {
	m := &plainModel{n: w.states(), start: w.Start, into: transposed(w.Transitions)}
	if w.symbols != nil {
		m.table = transposed(w.Probabilities)
	} else {
		m.mean = w.Mean[0]
		for _, sd := range w.SD[0] {
			m.scale, m.peak = append(m.scale, 1/(sd*math.Sqrt2)), append(m.peak, -math.Log(sd*math.Sqrt2*math.SqrtPi))
		}
	}
	m.logStart, m.logInto, m.logTable = logs(m.start), logs(m.into), logs(m.table)
	return m
}

func transposed(rows [][]float64) (flat []float64) {
	for k := range rows[0] {
		for _, row := range rows {
			flat = append(flat, row[k])
		}
	}
	return flat
}

func logs(values []float64) (result []float64) {
	for _, x := range values {
		result = append(result, math.Log(x))
	}
	return result
}

// logDensities returns each state's at row t, in room if they must be worked out.
func (m *plainModel) logDensities(w *workload, t int, room []float64) []float64 {
	if m.table != nil {
		return m.logTable[int(w.codes[t])*m.n:][:m.n]
	}
	x := w.numbers[0][t]
	for i, mean := range m.mean {
		z := (x - mean) * m.scale[i]
		room[i] = m.peak[i] - z*z
	}
	return room[:m.n]
}

func (m *plainModel) densities(w *workload, t int, room []float64) []float64 {
	if m.table != nil {
		return m.table[int(w.codes[t])*m.n:][:m.n]
	}
	for i, log := range m.logDensities(w, t, room) {
		room[i] = math.Exp(log)
	}
	return room[:m.n]
}

// advance sets alpha from the row before, if there is one, and returns the sum that it was divided by.
func (m *plainModel) advance(alpha, before, densities []float64) (sum float64) {
	for j, density := range densities {
		prior := m.start[j]
		if before != nil {
			prior = 0
			for i, move := range m.into[j*m.n:][:len(before)] {
				prior += before[i] * move
			}
		}
		alpha[j] = prior * density
		sum += alpha[j]
	}
	inverse := 1 / sum
	for j := range alpha {
		alpha[j] *= inverse
	}
	return sum
}

func (m *plainModel) score(w *workload) (r plainResult) {
	n := m.n
	room := make([]float64, 3*n)
	var before []float64
	for t := range w.rows() {
		alpha := room[t%2*n:][:n]
		r.logProbability += math.Log(m.advance(alpha, before, m.densities(w, t, room[2*n:])))
		before = alpha
	}
	return r
}

func (m *plainModel) posterior(w *workload) (r plainResult) {
	n, rows := m.n, w.rows()
	r.posterior = make([]float64, rows*n)
	room := make([]float64, (rows+2)*n)
	beta, arrivals, scaled := room[:n], room[n:2*n], room[2*n:]
	var before []float64
	for t := range rows {
		alpha, row := r.posterior[t*n:][:n], scaled[t*n:][:n]
		densities := m.densities(w, t, row)
		sum := m.advance(alpha, before, densities)
		r.logProbability += math.Log(sum)
		for j, density := range densities {
			row[j] = density / sum
		}
		before = alpha
	}
	for j := range beta {
		beta[j] = 1
	}
	for t := rows - 2; t >= 0; t-- {
		for j, density := range scaled[(t+1)*n:][:n] {
			arrivals[j] = beta[j] * density
		}
		for i := range beta {
			sum := 0.0
			for j, arrival := range arrivals {
				sum += m.into[j*n+i] * arrival
			}
			beta[i] = sum
			r.posterior[t*n+i] *= sum
		}
	}
	return r
}

func (m *plainModel) viterbi(w *workload) (r plainResult) {
	n, rows := m.n, w.rows()
	room, from := make([]float64, 3*n), make([]int32, rows*n)
	best, before, spare := room[:n], room[n:2*n], room[2*n:]
	for j, density := range m.logDensities(w, 0, spare) {
		best[j] = m.logStart[j] + density
	}
	for t := 1; t < rows; t++ {
		best, before = before, best
		for j, density := range m.logDensities(w, t, spare) {
			top, source := math.Inf(-1), 0
			for i, move := range m.logInto[j*n:][:len(before)] {
				if log := before[i] + move; log > top {
					top, source = log, i
				}
			}
			best[j], from[t*n+j] = top+density, int32(source)
		}
	}
	r.logProbability, r.path = slices.Max(best), make([]int32, rows)
	state := int32(slices.Index(best, r.logProbability))
	for t := rows - 1; t >= 0; t-- {
		r.path[t], state = state, from[t*n+int(state)]
	}
	return r
}
