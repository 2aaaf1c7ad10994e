package hmm

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/simplex"
)

// ForecastPaths is how many paths stand behind a forecast's figures where those cannot be exact. The seed is fixed.
const ForecastPaths = 1 << 15

// A simulation draws paths on from the end of a stream, as far as it is asked to.
type simulation struct {
	*forecaster
	origin past
	first  []float64 // the nodes' probabilities at the first step

	step   int
	random *rand.Rand
	nodes  []int
	paths  [][]float64 // each has a past, and then the current row
}

func (s *simulation) reach(step int) error {
	if s.step == 0 {
		s.begin()
	}
	values := make([]float64, len(s.fields))
	for s.step < step {
		s.step++
		row := s.row(s.step)
		if s.step > 1 && !s.move(row) {
			return &ImpossibleError{Position: s.ahead.length - 1}
		}
		for k, path := range s.paths {
			own := path[len(s.origin):]
			copy(own, row)
			s.draw(own, values, path[:len(s.origin)], s.nodes[k], s.random)
		}
	}
	return nil
}

func (s *simulation) begin() {
	width, lottery := len(s.origin)+len(s.columns), simplex.NewLottery(s.first)
	s.random, s.nodes, s.paths = rand.New(rand.NewPCG(1, 0)), make([]int, ForecastPaths), simplex.Zeros(ForecastPaths, width)
	for k, path := range s.paths {
		s.nodes[k] = lottery.Draw(s.random)
		copy(path, s.origin)
	}
}

// move draws each path's next node, and reports whether any has one.
func (s *simulation) move(row []float64) bool {
	d := s.borrowDesk()
	defer d.giveBack()
	edges := s.graph.Edges()
	leaving, steered := spansByState(edges, s.Nodes()), s.looksAhead(s.weigher.place.fields, s.step)
	logs := kernel.Matrix{Values: make([]float64, s.Nodes()), Rows: s.Nodes(), Cols: 1, Stride: 1}
	lotteries, tops, totals := make([]simplex.Lottery, s.Nodes()), make([]float64, s.Nodes()), make([]float64, ForecastPaths)
	for k, node := range s.nodes {
		if k == 0 || steered {
			past(s.paths[k]).fill(d.values, s.fields, row)
			d.reader.chainLogs(logs)
		}
		moves := edges[leaving[node].start:leaving[node].end]
		if lotteries[node] == nil || steered {
			lotteries[node], tops[node] = lotteries[node][:0], kernel.LeastLog
			for _, e := range moves {
				tops[node] = max(tops[node], logs.Values[e.To])
			}
			for _, e := range moves {
				lotteries[node] = lotteries[node].With(e.Probability * math.Exp(logs.Values[e.To]-tops[node]))
			}
		}
		s.nodes[k], totals[k] = moves[lotteries[node].Draw(s.random)].To, tops[node]+math.Log(lotteries[node][len(moves)-1])
	}
	return s.resample(totals)
}

// resample makes the paths equally likely again, after moves whose weights do not sum to 1. It takes the sums' logs.
func (s *simulation) resample(totals []float64) bool {
	top := slices.Max(totals)
	if top-slices.Min(totals) < 1e-6 || math.IsInf(top, -1) {
		return !math.IsInf(top, -1)
	}
	kernel.ExpEach(totals, top, -700)
	lottery, nodes, paths := simplex.NewLottery(totals), slices.Clone(s.nodes), simplex.Clone(s.paths)
	for k := range nodes {
		drawn := lottery.Draw(s.random)
		s.nodes[k] = nodes[drawn]
		copy(s.paths[k], paths[drawn])
	}
	return true
}

func (s *simulation) probabilities() []float64 {
	shares := make([]float64, len(s.states))
	for _, node := range s.nodes {
		shares[s.graph.StateOf(node)] += 1.0 / ForecastPaths
	}
	return shares
}

// describe gives NaN if some path has no value or has outgrown the numbers, and for a quantile that few paths are beyond.
func (s *simulation) describe(column int) (mean, sd float64, quantiles []float64) {
	const largest, fewestBeyond = 1e140, 8
	values := make([]float64, ForecastPaths)
	for k, path := range s.paths {
		if values[k] = path[len(s.origin)+column]; math.Abs(values[k]) >= largest {
			values[k] = math.NaN()
		}
	}
	slices.Sort(values)
	mean, quantiles = floats.Sum(values)/ForecastPaths, kernel.Fill(make([]float64, len(s.shares)), math.NaN())
	for k, share := range s.shares {
		if min(share, 1-share)*ForecastPaths >= fewestBeyond && !math.IsNaN(mean) {
			quantiles[k] = values[int(math.Ceil(share*ForecastPaths))-1]
		}
	}
	floats.AddConst(-mean, values)
	return mean, floats.Norm(values, 2) / math.Sqrt(ForecastPaths-1), quantiles
}
