package hmm

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/trellis-go/hmm/internal/kernel"
	"github.com/trellis-go/hmm/internal/trellis"
)

// A Path is a state for each row of a sequence.
type Path struct {
	States         []int32 // indices into [Model.States]
	LogProbability float64 // log P(O, path)
}

// A PathScore says how likely a path is. A log is -Inf for a probability of 0.
type PathScore struct {
	LogPath      float64 // log P(path)
	LogGivenPath float64 // log P(O | path)
	LogJoint     float64 // log P(O, path), their sum
	ImpossibleAt int     // the first position at which that becomes -Inf, or -1
}

// ScorePaths scores the States of a path for each sequence. A path of probability 0 is no error.
func (m *Model) ScorePaths(ctx context.Context, d *Data, paths []Path) ([]PathScore, error) {
	source, err := newSource(ctx, m, d)
	if err != nil {
		return nil, err
	}
	if err := m.checkPaths(d, paths); err != nil {
		return nil, err
	}
	type tally struct {
		moves, densities trellis.Sum
		possible         int // rows
	}
	tallies, s, node := make([]tally, len(paths)), 0, 0
	var room kernel.Buffer
	width, byNode := m.alongPaths()
	err = source.eachBlock(ctx, width, func(r *reader, b block) {
		densities := room.Matrix(b.Rows, b.Cols)
		if byNode {
			r.nodeLogs(densities)
			r.chainLogs(b.Matrix)
		} else {
			r.emissionLogs(densities)
		}
		for row := b.first; row < b.first+b.rows; row++ {
			for row == d.bounds[s+1] {
				s++
			}
			t, sum, probability := row-d.bounds[s], &tallies[s], 0.0
			if t == 0 {
				node = -1
			}
			node, _, probability = m.graph.Move(node, int(paths[s].States[t]))
			move, at := kernel.LogOf(probability), int(paths[s].States[t])
			if byNode {
				move, at = move+b.Row(node)[row-b.first], node
			} else if m.ends != nil && row == d.bounds[s+1]-1 && !m.ends[node] {
				move = math.Inf(-1)
			}
			density := orImpossible(densities.Row(at)[row-b.first])
			sum.moves.Add(move)
			sum.densities.Add(density)
			if sum.possible == t && !math.IsInf(move+density, -1) {
				sum.possible++
			}
		}
	})
	if err == nil && slices.ContainsFunc(tallies, func(sum tally) bool { return math.IsInf(sum.densities.Value(), -1) }) {
		err = source.check()
	}
	if err != nil {
		return nil, err
	}
	scores := make([]PathScore, len(paths))
	for s, sum := range tallies {
		scores[s] = PathScore{sum.moves.Value(), sum.densities.Value(), sum.moves.Value() + sum.densities.Value(), -1}
		if sum.possible < d.length(s) {
			scores[s].ImpossibleAt = sum.possible
		}
	}
	return scores, nil
}

func (m *Model) checkPaths(d *Data, paths []Path) error {
	if len(paths) != d.Len() {
		return fmt.Errorf("%d paths for %d sequences", len(paths), d.Len())
	}
	for s, path := range paths {
		if len(path.States) != d.length(s) {
			return fmt.Errorf("path %d has %d states, but its sequence has %d rows", s, len(path.States), d.length(s))
		}
		if !kernel.Within(path.States, 0, int32(len(m.states)-1)) {
			return fmt.Errorf("path %d has states from %d to %d, but the model's are 0 to %d", s, slices.Min(path.States), slices.Max(path.States), len(m.states)-1)
		}
	}
	return nil
}

// A Segment is a run of one state in a path.
type Segment struct {
	State       int
	Start, End  int     // positions: from Start up to, but without, End
	Probability float64 // the state's, given all rows, as a mean over the run
}

// AppendSegments appends the path's runs within a part of its sequence's posterior, which starts at
// the given position: 0 for a whole one. It lengthens a last segment that goes on in this part.
func (p Path) AppendSegments(segments []Segment, position int, part Posterior) []Segment {
	for t := 0; t < part.Len(); {
		run, sum := Segment{State: int(p.States[position+t]), Start: position + t}, 0.0
		if last := len(segments) - 1; last >= 0 && segments[last].State == run.State && segments[last].End == run.Start {
			run, segments = segments[last], segments[:last]
			sum = run.Probability * float64(run.End-run.Start)
		}
		for ; t < part.Len() && int(p.States[position+t]) == run.State; t++ {
			sum += part.At(t)[run.State]
		}
		run.End = position + t
		run.Probability = min(sum/float64(run.End-run.Start), 1)
		segments = append(segments, run)
	}
	return segments
}
